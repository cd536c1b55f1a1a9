const LEAST = 0.001;
const MOST = 1000;
const MOST_READS = 1e8;

/**
 * The most by which a difference of two readings may be off. Browsers round their clock, by 5 µs to 100 ms, and move
 * the edges at random, so each reading may be a step off. Watching it takes ten steps, or two long ones.
 */
export function measureResolution(clock: () => number): number {
  const start = clock();
  let [last, step, changes] = [start, Infinity, 0];
  for (let reads = 0; changes < (last - start < 5 ? 10 : 2); ++reads) {
    if (reads === MOST_READS) throw new Error("shardclock: the local clock stands still; give its `resolution`");
    const now = clock();
    if (now > last) [last, step, changes] = [now, Math.min(step, now - last), changes + 1];
  }
  return Math.min(Math.max(2 * step, LEAST), MOST);
}
