package com.shardclock;

import java.time.Duration;
import java.util.Objects;

/**
 * A deadline in shard time or on a game clock, such as the end of a cooldown. To have it outlive the process, store its
 * start and its length: a fork accepts its parent's stamps only up to the fork, and the deadline may lie beyond that.
 *
 * <p>It checks the stamp at every use. If that {@link #isForeign is foreign}, the calls that read the clock throw
 * IllegalArgumentException, and once a named clock is removed they throw NoSuchElementException.
 */
public final class ClockTimer {
    private final TimeSource clock;
    private final Stamp start;
    private final long deadlineNs;

    /** Makes a timer that ends {@code length} after {@code start}. */
    public ClockTimer(TimeSource clock, Stamp start, Duration length) {
        this.clock = Objects.requireNonNull(clock, "clock");
        this.start = start;
        deadlineNs = Times.after(start.ns(), length);
    }

    public long deadlineNs() {
        return deadlineNs;
    }

    /** Returns whether the stamp is of another timeline or game clock, so that the deadline means nothing here. */
    public boolean isForeign() {
        return clock.check(start) == GameError.OTHER_CLOCK;
    }

    /** Returns the nanoseconds that are left: 0 once it has expired, and NO_TIME while the host is unsynced. */
    public long remainingNs() {
        long now = clock.now();
        if (!isUsable() || now == Shardclock.NO_TIME) {
            return Shardclock.NO_TIME;
        }
        return now < deadlineNs ? deadlineNs - now : 0;
    }

    public boolean isExpired() {
        return remainingNs() == 0;
    }

    /** Sleeps until the deadline. Returns false if the host is unsynced before then. */
    public boolean await() throws InterruptedException {
        boolean reached = isUsable() && clock.sleepUntil(deadlineNs) != Shardclock.NO_TIME;
        return isUsable() && reached;
    }

    private boolean isUsable() {
        GameError error = clock.check(start);
        if (error != GameError.OK && error != GameError.UNSYNCED) {
            throw error.exception();
        }
        return error == GameError.OK;
    }
}
