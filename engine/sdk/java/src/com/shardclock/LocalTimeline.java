package com.shardclock;

/** One thread's timeline, which is the fastest read. Get one from {@link ClockReader#openLocal}. */
public final class LocalTimeline extends NativeObject {
    LocalTimeline(long handle) {
        super(handle, Native::localClose);
    }

    /**
     * Returns shard time, or NO_TIME. It is within 1 microsecond of {@link ClockReader#now} and never less than its own
     * last result, but it is not ordered against other threads' reads.
     */
    public synchronized long now() {
        return Native.localNow(address());
    }
}
