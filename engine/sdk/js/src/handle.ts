import type { Pointer } from "./exports.js";

type Free = (pointer: Pointer) => void;

const abandoned = new FinalizationRegistry<[Free, Pointer]>(([free, pointer]) => free(pointer));

/** Owns an object in the module's memory, and frees it when it is closed, or else when it is collected. */
export class Handle {
  constructor(private readonly what: string, private pointer: Pointer, private readonly free: Free) {
    if (pointer === 0) throw new RangeError(`shardclock: there is no memory for another ${what}`);
    abandoned.register(this, [free, pointer], this);
  }

  get(): Pointer {
    if (this.pointer === 0) throw new Error(`shardclock: the ${this.what} is closed`);
    return this.pointer;
  }

  close(): void {
    if (this.pointer === 0) return;
    abandoned.unregister(this);
    this.free(this.pointer);
    this.pointer = 0;
  }
}
