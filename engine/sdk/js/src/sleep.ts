// On most systems performance.now() stands still while the device sleeps, and the wall clock runs on. The wall clock
// can also be set, so what it gains is only the most that the device may have slept.

/** A smaller gain may be a slew, or a wait between reading the two clocks. */
const LEAST_GAIN = 100;
/** A system may time its sleep by a clock that counts whole seconds, at each end. */
const COUNT_ERROR = 2000;

export class SleepWatch {
  /** The wall clock less the local one. */
  private lead: number;

  constructor(private readonly localClock: () => number, private readonly resolution: number) {
    this.lead = Date.now() - localClock();
  }

  /** The most that the device may have slept since the last call, or 0. `local` is usually the present. */
  check(local: number): number {
    const wall = Date.now();
    const least = LEAST_GAIN + 2 * this.resolution;
    // This saves reading the local clock again, and still takes in a slew long before it adds up to a sleep.
    if (Math.abs(wall - local - this.lead) < least / 4) return 0;
    const gain = wall - this.localClock() - this.lead;
    this.lead += gain;
    return gain < least ? 0 : gain + COUNT_ERROR;
  }
}
