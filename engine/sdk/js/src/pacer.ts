import { checkChoice, wrongType } from "./arguments.js";
import { loadedCore } from "./core.js";
import type { Exports } from "./exports.js";
import { GameClockView } from "./game_clock.js";
import { Handle } from "./handle.js";
import { likeOrNone, toNs } from "./time.js";
import type { LikeOrNone, Stream, Time } from "./types.js";

/** Says how far ahead of shard time to aim inputs, or how far behind it to draw snapshots. It takes shard times. */
export class Pacer {
  private readonly wasm: Exports;
  private readonly handle: Handle;

  constructor(stream: Stream) {
    const { exports, streams } = loadedCore();
    const pointer = exports.shardclock_pacer_create(checkChoice("a stream", stream, streams));
    this.wasm = exports;
    this.handle = new Handle("pacer", pointer, exports.shardclock_pacer_destroy);
  }

  /** The delay that it allows a packet, as of the last frame. Snapshots are drawn one interval further back. */
  get delay(): number {
    return this.wasm.toMs(this.wasm.shardclock_pacer_delay(this.handle.get()));
  }

  /** The time between packets, as measured. */
  get interval(): number {
    return this.wasm.toMs(this.wasm.shardclock_pacer_interval(this.handle.get()));
  }

  /** The mean difference between one packet's delay and the next's. */
  get jitter(): number {
    return this.wasm.toMs(this.wasm.shardclock_pacer_jitter(this.handle.get()));
  }

  /** The share of about the last 1,000 packets that took longer than it allowed, from 0 to 1. */
  get lateShare(): number {
    return this.wasm.shardclock_pacer_late_share(this.handle.get());
  }

  /** Sets the delay that is as bad as 1% of packets being late: 20 ms at first. */
  setPenalty(penalty: Time): void {
    if (this.wasm.shardclock_pacer_set_penalty(this.handle.get(), toNs(penalty)) !== 0) {
      throw new RangeError("shardclock: the penalty must be from 0.1 ms to 1 s");
    }
  }

  /**
   * Takes one packet's journey: a snapshot's when it arrives, and an input's when the server's report of it does.
   * Returns false if it was ignored, because a time is NaN or the first two are over 10 s apart.
   */
  sample(sent: Time, arrived: Time, now: Time): boolean {
    return this.wasm.shardclock_pacer_sample(this.handle.get(), toNs(sent), toNs(arrived), toNs(now)) === 0;
  }

  /** The time at which an input that leaves now should take effect, or the time to draw. Call it each frame. */
  time<Asked extends Time>(now: Asked): LikeOrNone<Asked> {
    return likeOrNone(now, this.wasm.shardclock_pacer_time(this.handle.get(), toNs(now)));
  }

  /** The same moment on a game clock, such as a holder's. It never goes back on one clock. No clock gives none. */
  gameTime<Asked extends Time>(clock: GameClockView | undefined, now: Asked): LikeOrNone<Asked> {
    if (clock !== undefined && !(clock instanceof GameClockView)) {
      throw wrongType("the clock", "a GameClock or a holder's `clock`", clock);
    }
    return likeOrNone(now, this.wasm.shardclock_pacer_game_time(this.handle.get(), clock?.pointer() ?? 0, toNs(now)));
  }

  /** Frees its memory. Any later call but this one throws. */
  close(): void {
    this.handle.close();
  }
}
