package com.shardclock;

import java.time.Duration;
import java.time.Instant;

/**
 * One moment, as a shard time and as UTC.
 *
 * @param shardNs the shard time
 * @param utc the same moment in UTC
 * @param error the result is within this of what readers were given then
 * @param match whether a clock jumped there
 */
public record Conversion(long shardNs, Instant utc, Duration error, Match match) {
    static final int STRUCT = Native.constant("conversion");

    private static final int SHARD_NS = Native.constant("conversion.shard_ns");
    private static final int UTC_NS = Native.constant("conversion.utc_ns");
    private static final int ERROR_NS = Native.constant("conversion.error_ns");
    private static final int MATCH = Native.constant("conversion.match");

    /** How often the time that was asked for occurred. */
    public enum Match {
        // The order is that of shardclock_match.
        /** It occurred once. */
        ONCE,
        /** UTC was set back over it. The result is the last time that it occurred. */
        REPEATED,
        /** Its clock stepped over it. The result is the moment of the step. */
        SKIPPED
    }

    static Conversion from(Scratch scratch) {
        return new Conversion(scratch.getLong(SHARD_NS), Times.instant(scratch.getLong(UTC_NS)),
                Duration.ofNanos(scratch.getLong(ERROR_NS)), Match.values()[(int) scratch.getLong(MATCH)]);
    }
}
