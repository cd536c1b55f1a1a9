package com.shardclock;

import java.time.Duration;

/** What the whole package shares. */
public final class Shardclock {
    /** What a call gives in place of a time or a tick when it has none. */
    public static final long NO_TIME = Long.MIN_VALUE;

    private Shardclock() {}

    /** Returns the release of the library, such as "1.2.3". */
    public static String version() {
        return Native.string(Native.version());
    }

    /**
     * Returns the signed size of the wall clock's jump between two readings, in nanoseconds. It is 0 if the jump is not
     * above the threshold, or if the readings are not of one timeline. A threshold of zero or less means 5 s.
     */
    public static long wallJumpNs(Reading before, Reading after, Duration threshold) {
        long thresholdNs = Times.nanos(threshold);
        if (!before.hasTime() || !after.hasTime() || before.timeline() != after.timeline()) {
            return 0;
        }
        return Native.wallJump(before.utcNs() - before.shardNs(), after.utcNs() - after.shardNs(), thresholdNs);
    }
}
