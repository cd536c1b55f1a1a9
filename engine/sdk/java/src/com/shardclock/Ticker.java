package com.shardclock;

import java.util.Objects;

/** Sleeps from tick to tick. Its deadlines are absolute, so a late wake-up never delays the next. For one thread. */
public final class Ticker {
    private final TimeSource clock;
    /** Null unless the ticks are the timeline's own. */
    private final ClockReader reader;
    private final Reading reading = new Reading();
    private TickRate rate;
    private long timeline;
    private long last = Shardclock.NO_TIME;
    private long missed;

    /** Ticks in shard time, at the timeline's rate. */
    public Ticker(ClockReader reader) {
        this.clock = Objects.requireNonNull(reader, "reader");
        this.reader = reader;
    }

    /** Ticks at a rate of your own. On a game clock, the ticks slow down and stop with the clock. */
    public Ticker(TimeSource clock, TickRate rate) {
        this.clock = Objects.requireNonNull(clock, "clock");
        this.reader = null;
        this.rate = Objects.requireNonNull(rate, "rate");
    }

    /**
     * Sleeps until the tick after the last one returned, and returns its number. A caller that is behind gets the
     * current tick at once. While the clock has no time, it returns NO_TIME at once.
     */
    public long await() throws InterruptedException {
        Waits.checkInterrupt();
        long now = reader == null ? clock.now() : followTimeline();
        if (now == Shardclock.NO_TIME) {
            return Shardclock.NO_TIME;
        }
        long current = rate.tickAt(now);
        if (last == Shardclock.NO_TIME || current < last) {
            last = current;
        }
        long tick = rate.tickAt(clock.sleepUntil(rate.timeOf(last + 1)));
        if (tick != Shardclock.NO_TIME) {
            missed = tick - last - 1;
            last = tick;
        }
        return tick;
    }

    /** Returns how many ticks went by unseen before the one that {@link #await} last returned. */
    public long missed() {
        return missed;
    }

    /** Returns the time, and takes up the timeline's rate. Another timeline's ticks are nothing to count on from. */
    private long followTimeline() {
        if (reader.read(reading).hasTime() && (rate == null || reading.timeline() != timeline)) {
            timeline = reading.timeline();
            rate = reading.tickRate();
            last = Shardclock.NO_TIME;
        }
        return reading.shardNs();
    }
}
