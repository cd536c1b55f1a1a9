package com.shardclock;

/**
 * A number of ticks in a number of seconds. Tick 0 begins at time 0, in shard time or on a game clock.
 *
 * @param ticks from 1 to 1,000,000
 * @param seconds from 1 to 1,000,000
 */
public record TickRate(int ticks, int seconds) {
    /** Throws IllegalArgumentException for a rate that is out of range. */
    public TickRate {
        if (Native.tickAt(ticks, seconds, 0) == Shardclock.NO_TIME) {
            throw GameError.BAD_ARGUMENT.exception(
                    "a tick rate's terms must be from 1 to 1000000, and not " + ticks + "/" + seconds);
        }
    }

    /** Returns the tick in progress at a time, or NO_TIME for no time. */
    public long tickAt(long ns) {
        return Native.tickAt(ticks, seconds, ns);
    }

    /** Returns the first nanosecond of a tick, or NO_TIME for no tick. */
    public long timeOf(long tick) {
        return Native.tickTime(ticks, seconds, tick);
    }

    /** Returns how far a time is into its tick, from 0 up to but not including 1. It is 0 for no time. */
    public double phaseAt(long ns) {
        return Native.tickPhase(ticks, seconds, ns);
    }
}
