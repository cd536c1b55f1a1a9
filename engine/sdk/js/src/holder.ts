import { checkBytes } from "./arguments.js";
import { Core, loadedCore } from "./core.js";
import type { Pointer } from "./exports.js";
import { GameClockView } from "./game_clock.js";
import { succeeded } from "./game_error.js";
import { Handle } from "./handle.js";
import { likeOrNone, toNs } from "./time.js";
import type { Bytes, LikeOrNone, Time } from "./types.js";

/** Reads a game clock whose bytes may come late, twice or out of order, and never goes back. */
export class Holder {
  private readonly core: Core = loadedCore();
  private readonly wasm = this.core.exports;
  private readonly handle = new Handle("holder", this.wasm.shardclock_holder_new(), this.wasm.shardclock_holder_free);
  private readonly view = new GameClockView(() => this.heard());

  /** The latest clock that it has heard, if any. It follows the holder, and is closed with it. */
  get clock(): GameClockView | undefined {
    return this.heard() === 0 ? undefined : this.view;
  }

  /** Whether the last read stood still, because a change was heard late and the holder was ahead of the clock. */
  get holding(): boolean {
    return this.wasm.shardclock_holder_holding(this.handle.get()) !== 0;
  }

  /**
   * Takes a clock's bytes, or returns false if it has later ones. The first bytes decide which clock it holds. It
   * throws GameError for damaged bytes, and for those of another clock.
   */
  hear(bytes: Bytes): boolean {
    const size = this.core.put(checkBytes(bytes));
    return succeeded(this.wasm.shardclock_holder_hear(this.handle.get(), this.core.shared, size), "outdated");
  }

  /** The reading at a shard time, never less than an earlier one. There is none until the bytes tell of that time. */
  read<Asked extends Time>(shardTime: Asked): LikeOrNone<Asked> {
    const reading = this.wasm.shardclock_holder_read(this.handle.get(), toNs(shardTime), this.core.shared);
    if (!Number.isNaN(shardTime)) succeeded(this.core.integers[0], "unknown_time");
    return likeOrNone(shardTime, reading);
  }

  /** Frees its memory. Any later call but this one throws. */
  close(): void {
    this.handle.close();
  }

  private heard(): Pointer {
    return this.wasm.shardclock_holder_clock(this.handle.get());
  }
}
