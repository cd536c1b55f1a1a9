package com.shardclock;

/** Shard time or a running game clock. Game code that depends on this can be given a fake in its tests. */
public interface TimeSource {
    /** Returns the time, which never goes back, or NO_TIME. */
    long now();

    /** Sleeps until a time. Returns the time on waking, or NO_TIME as soon as the clock has none. */
    long sleepUntil(long ns) throws InterruptedException;

    /** Returns OK for a stamp that means something on this clock, and otherwise why not, such as OTHER_CLOCK. */
    GameError check(Stamp stamp);
}
