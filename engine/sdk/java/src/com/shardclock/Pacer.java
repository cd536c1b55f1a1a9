package com.shardclock;

import java.time.Duration;

/**
 * Says how far ahead of shard time to aim inputs, or how far behind it to draw snapshots. Every time is a shard time,
 * and any values are safe. A pacer is for one stream of packets on one timeline.
 */
public final class Pacer extends NativeObject {
    /** Which way the packets go. */
    public enum Stream {
        // The order is that of shardclock_stream.
        INPUTS, SNAPSHOTS
    }

    /** Makes a pacer with a penalty of 20 ms. */
    public Pacer(Stream stream) {
        super(Native.pacerCreate(stream.ordinal()), Native::pacerDestroy);
    }

    /** Sets the delay that is as bad as 1% of packets being late, from 0.1 ms to 1 s. */
    public synchronized void setPenalty(Duration penalty) {
        if (Native.pacerSetPenalty(address(), Times.nanos(penalty)) != 0) {
            throw new IllegalArgumentException("a pacer's penalty must be from 0.1 ms to 1 s, and not " + penalty);
        }
    }

    /** Takes one packet's journey. Returns false if a time is missing, or the first two are over 10 s apart. */
    public synchronized boolean sample(long sentNs, long arrivedNs, long nowNs) {
        return Native.pacerSample(address(), sentNs, arrivedNs, nowNs) == 0;
    }

    /** Returns the shard time at which an input that leaves now should take effect, or the one to draw, or NO_TIME. */
    public synchronized long time(long nowNs) {
        return Native.pacerTime(address(), nowNs);
    }

    /** Returns the same moment on a game clock, or NO_TIME. It never goes back on one clock. */
    public synchronized long gameTime(GameClock clock, long nowNs) {
        synchronized (clock) {
            return Native.pacerGameTime(address(), clock.address(), nowNs);
        }
    }

    /** Returns the delay that it allows a packet, as of the last frame. */
    public synchronized long delayNs() {
        return Native.pacerDelay(address());
    }

    /** Returns the time between packets, as measured. */
    public synchronized long intervalNs() {
        return Native.pacerInterval(address());
    }

    /** Returns the mean difference between one packet's delay and the next's. */
    public synchronized long jitterNs() {
        return Native.pacerJitter(address());
    }

    /** Returns the share of about the last 1,000 packets that took longer than it allowed, from 0 to 1. */
    public synchronized double lateShare() {
        return Native.pacerLateShare(address());
    }
}
