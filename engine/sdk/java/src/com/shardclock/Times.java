package com.shardclock;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** Converts between java.time and the C API's nanoseconds. */
final class Times {
    private Times() {}

    /** A duration of over 292 years saturates. */
    static long nanos(Duration duration) {
        return TimeUnit.NANOSECONDS.convert(duration);
    }

    static long utcNs(Instant instant) {
        try {
            return Duration.ofSeconds(instant.getEpochSecond(), instant.getNano()).toNanos();
        } catch (ArithmeticException overflow) {
            throw GameError.OVERFLOW.exception();
        }
    }

    static Instant instant(long utcNs) {
        return Instant.ofEpochSecond(0, utcNs);
    }

    /** The time that is `length` after `ns`. */
    static long after(long ns, Duration length) {
        if (length.isNegative()) {
            throw new IllegalArgumentException("the duration is negative: " + length);
        }
        try {
            return Math.addExact(ns, length.toNanos());
        } catch (ArithmeticException overflow) {
            throw GameError.OVERFLOW.exception();
        }
    }
}
