import type { Core, Exports } from "./core.js";
import { measureResolution } from "./resolution.js";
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
  private pointer: number;
  private timeline = { high: 0, low: 0, text: hex(0) + hex(0) };

  /** Use `createClient`. */
  constructor(private readonly core: Core, servers: number, options: Options) {
    const { filter = "envelope", maxDriftPpm = 0, burstInterval = 0, interval = 0 } = options;
    if (!FILTERS.includes(filter)) throw new RangeError(`shardclock: filter must be one of ${FILTERS.join(", ")}`);
    this.wasm = core.exports;
    this.localClock = options.localClock ?? performance.now.bind(performance);
    this.resolution = options.resolution ?? measureResolution(this.localClock);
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

  /** Shard time, or NaN while there is none. */
  now(local: number = this.localClock()): number {
    return this.wasm.timeAt(this.handle(), local);
  }

  /** The time with its bound, tick and state. */
  read(local: number = this.localClock()): Reading {
    const { core, wasm } = this;
    wasm.readAt(this.handle(), local);
    const n = core.numbers;
    if (n[15] !== this.timeline.high || n[16] !== this.timeline.low) {
      this.timeline = { high: n[15], low: n[16], text: hex(n[15]) + hex(n[16]) };
    }
    return {
      time: n[0],
      earliest: n[1],
      latest: n[2],
      utc: n[3],
      tick: n[4],
      tickPhase: n[5],
      tickRate: { ticks: n[6], seconds: n[7] },
      rtt: n[8],
      driftPpm: n[9],
      lastStep: n[10],
      steps: n[11],
      lastStepCause: (stepCauses[n[12] | 0] ??= core.text(wasm.stepCauseName(n[12]))),
      state: (states[n[13] | 0] ??= core.text(wasm.stateName(n[13]))),
      hinted: (n[14] & 1) !== 0,
      serversDisagree: (n[14] & 2) !== 0,
      badClockRate: (n[14] & 4) !== 0,
      sessionExpired: (n[14] & 8) !== 0,
      timeline: this.timeline.text,
    };
  }

  /** The shard time at which a tick begins, or NaN while there is no time. */
  tickTime(tick: number): number {
    const { state, tickRate } = this.read();
    return state === "unsynced" ? NaN : this.wasm.tickTime(tickRate.ticks, tickRate.seconds, tick);
  }

  server(index: number): ServerStatus {
    const standing = this.wasm.readServer(this.handle(), index);
    if (standing === 0) throw new RangeError(`shardclock: there is no server ${index}`);
    const [sent, accepted, rtt, distance] = this.core.numbers;
    return { standing: this.core.text(standing), sent, accepted, rtt, distance };
  }

  /** A ping that is due, to be sent at once. Call it until there is none. */
  poll(local: number = this.localClock()): Ping | undefined {
    const server = this.wasm.pollAt(this.handle(), local);
    return server < 0 ? undefined : { server, bytes: this.core.bytes.slice(0, PACKET_SIZE) };
  }

  /** The local time at which the next ping is due. */
  nextPoll(): number {
    return this.wasm.nextPoll(this.handle());
  }

  /** Takes any bytes, from any of the servers. */
  receive(bytes: Uint8Array, local: number = this.localClock()): Outcome {
    const head = bytes.subarray(0, this.core.bytes.length);
    this.core.bytes.set(head);
    return this.core.text(this.wasm.receiveAt(this.handle(), head.length, local));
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

  /** Starts a burst of pings. */
  resync(): void {
    this.wasm.resync(this.handle());
  }

  /** Frees its memory. Any later call but this one throws. */
  close(): void {
    this.wasm.destroy(this.pointer);
    this.pointer = 0;
  }

  private handle(): number {
    if (this.pointer === 0) throw new Error("shardclock: the client is closed");
    return this.pointer;
  }
}
