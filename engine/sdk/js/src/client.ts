import type { Core, Exports } from "./core.js";
import { measureResolution } from "./resolution.js";
import { SleepWatch } from "./sleep.js";
import type { Filter, Options, Outcome, Ping, Reading, ServerStatus, State, StepCause, TickRate } from "./types.js";

const PACKET_SIZE = 80;
const FILTERS: Filter[] = ["envelope", "lowest-rtt", "median"];
// The core's names, by number, as they are met.
const states: State[] = [];
const stepCauses: StepCause[] = [];

const hex = (word: number): string => word.toString(16).padStart(8, "0");

/** The client's state machine, with no socket or timer. Each `local` is a reading of its local clock. */
export class Client {
  /** As given, or as measured. */
  readonly resolution: number;
  readonly localClock: () => number;
  private readonly wasm: Exports;
  private readonly sleepWatch?: SleepWatch;
  private pointer: number;
  private timeline = { high: 0, low: 0, text: hex(0) + hex(0) };

  /** Use `createClient`. */
  constructor(private readonly core: Core, servers: number, options: Options) {
    const { filter = "envelope", maxDriftPpm = 0, burstInterval = 0, interval = 0 } = options;
    if (!FILTERS.includes(filter)) throw new RangeError(`shardclock: filter must be one of ${FILTERS.join(", ")}`);
    this.wasm = core.exports;
    this.localClock = options.localClock ?? performance.now.bind(performance);
    this.resolution = options.resolution ?? measureResolution(this.localClock);
    // A clock of the game's own need not keep step with the wall clock.
    if (options.localClock === undefined) this.sleepWatch = new SleepWatch(this.localClock, this.resolution);
    core.bytes.fill(0).set(options.seed ?? core.platform.randomBytes(16));
    const ppm = Math.ceil(maxDriftPpm);
    this.pointer = this.wasm.create(servers, FILTERS.indexOf(filter), ppm, this.resolution, burstInterval, interval);
    if (this.pointer === 0) {
      throw new RangeError(
        "shardclock: the limits are 16 servers, a maxDriftPpm of 100000, a resolution of 1000 ms, " +
          "and intervals from 1 ms to an hour",
      );
    }
    try {
      if (options.session !== undefined) this.setSession(options.session);
    } catch (error) {
      this.wasm.destroy(this.pointer);
      throw error;
    }
  }

  /** Shard time, or NaN while there is none. It goes back only in a step, even if `local` does. */
  now(local: number = this.localClock()): number {
    return this.wasm.timeNow(this.handle(), local);
  }

  /** The shard time of a past or future reading of the local clock, or NaN while there is none. */
  timeAt(local: number): number {
    return this.wasm.timeAt(this.handle(), local);
  }

  /** The time with its bound, tick and state. */
  read(local: number = this.localClock()): Reading {
    const { core, wasm } = this;
    this.watchForSleep(local);
    wasm.readAt(this.handle(), local);
    const { numbers, readingLayout: at } = core;
    const high = numbers[at.timelineHigh];
    const low = numbers[at.timelineLow];
    const state = numbers[at.state] | 0;
    const cause = numbers[at.stepCause] | 0;
    if (high !== this.timeline.high || low !== this.timeline.low) {
      this.timeline = { high, low, text: hex(high) + hex(low) };
    }
    return {
      time: numbers[at.time],
      earliest: numbers[at.earliest],
      latest: numbers[at.latest],
      utc: numbers[at.utc],
      tick: numbers[at.tick],
      tickPhase: numbers[at.tickPhase],
      tickRate: { ticks: numbers[at.ticks], seconds: numbers[at.seconds] },
      rtt: numbers[at.rtt],
      driftPpm: numbers[at.driftPpm],
      lastStep: numbers[at.lastStep],
      steps: numbers[at.steps],
      lastStepCause: (stepCauses[cause] ??= core.text(wasm.stepCauseName(cause))),
      state: (states[state] ??= core.text(wasm.stateName(state))),
      hinted: numbers[at.hinted] !== 0,
      serversDisagree: numbers[at.serversDisagree] !== 0,
      badClockRate: numbers[at.badClockRate] !== 0,
      sessionExpired: numbers[at.sessionExpired] !== 0,
      timeline: this.timeline.text,
    };
  }

  /** The time to claim for an input, or NaN while no server's time is known. It goes back only on a new timeline. */
  inputStamp(local: number = this.localClock()): number {
    return this.wasm.inputStamp(this.handle(), local);
  }

  /** Reports the time of a snapshot that has come. No later input stamp is before it. */
  sawServerTime(time: number): void {
    this.wasm.sawServerTime(this.handle(), time);
  }

  /** The shard time at which a tick begins, or NaN while there is no time. */
  tickTime(tick: number): number {
    const { state, tickRate } = this.read();
    return state === "unsynced" ? NaN : this.wasm.tickTime(tickRate.ticks, tickRate.seconds, tick);
  }

  server(index: number): ServerStatus {
    const standing = this.wasm.readServer(this.handle(), index);
    if (standing === 0) throw new RangeError(`shardclock: there is no server ${index}`);
    const { numbers, serverLayout: at } = this.core;
    return {
      standing: this.core.text(standing),
      sent: numbers[at.sent],
      accepted: numbers[at.accepted],
      rtt: numbers[at.rtt],
      distance: numbers[at.distance],
    };
  }

  /** A ping that is due, to be sent at once. Call it until there is none. */
  poll(local: number = this.localClock()): Ping | undefined {
    this.watchForSleep(local);
    const server = this.wasm.pollAt(this.handle(), local);
    return server < 0 ? undefined : { server, bytes: this.core.bytes.slice(0, PACKET_SIZE) };
  }

  /** The local time at which the next ping is due. */
  nextPoll(): number {
    return this.wasm.nextPoll(this.handle());
  }

  /** Takes any bytes, from any of the servers. */
  receive(bytes: Uint8Array, local: number = this.localClock()): Outcome {
    return this.receiveBetween(bytes, local, local);
  }

  /** For a reply that is known only to have come between two local times, such as since the last frame. */
  receiveBetween(bytes: Uint8Array, earliest: number, latest: number = this.localClock()): Outcome {
    this.watchForSleep(latest);
    const head = bytes.subarray(0, this.core.bytes.length);
    this.core.bytes.set(head);
    return this.core.text(this.wasm.receiveBetween(this.handle(), head.length, earliest, latest));
  }

  /** Gives a time at once, from a stamp in the game's login reply. The first real reply replaces it. */
  hint(time: number, tickRate: TickRate = { ticks: 60, seconds: 1 }, local: number = this.localClock()): void {
    if (this.wasm.hintAt(this.handle(), time, tickRate.ticks, tickRate.seconds, local) !== 0) {
      throw new RangeError("shardclock: the hint's time or tick rate is out of range");
    }
  }

  /** Signs pings from now on, and takes only signed replies. A new session may replace it at any moment. */
  setSession(session: string): void {
    new TextEncoder().encodeInto(session.trim(), this.core.bytes.fill(0).subarray(0, -1));
    if (this.wasm.setSession(this.handle()) !== 0) {
      throw new TypeError("shardclock: this is not a session, as `shardclock token` prints one");
    }
  }

  /** For when the device has woken. It starts a burst of pings, and until a reply the bound has no upper limit. */
  resync(): void {
    this.wasm.resync(this.handle());
  }

  /** Starts again with so many other servers, and keeps the time: on the same timeline there is no step. */
  replaceServerCount(count: number): void {
    if (this.wasm.replaceServers(this.handle(), count) !== 0) {
      throw new RangeError("shardclock: a client needs from 1 to 16 servers");
    }
  }

  /** Frees its memory. Any later call but this one throws. */
  close(): void {
    this.wasm.destroy(this.pointer);
    this.pointer = 0;
  }

  protected startBurst(): void {
    this.wasm.startBurst(this.handle());
  }

  /** Called when a ping has become due before its time. */
  protected pingsAreDue(): void {}

  private watchForSleep(local: number): void {
    const slept = this.sleepWatch?.check(local) ?? 0;
    if (slept === 0) return;
    this.wasm.mayHaveSlept(this.handle(), slept);
    this.pingsAreDue();
  }

  private handle(): number {
    if (this.pointer === 0) throw new Error("shardclock: the client is closed");
    return this.pointer;
  }
}
