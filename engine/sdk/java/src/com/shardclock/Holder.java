package com.shardclock;

import java.nio.ByteBuffer;
import java.util.Optional;

/** Reads a game clock whose bytes may come late, twice or out of order, and never goes back. */
public final class Holder extends NativeObject {
    /** Makes one that has heard of no clock. The first bytes that it takes decide which clock it holds. */
    public Holder() {
        super(Native.holderNew(), Native::holderFree);
    }

    /**
     * Takes a clock's byte form. Returns false if it already holds a later revision.
     *
     * @throws IllegalArgumentException if the bytes are damaged, or are those of another clock
     */
    public synchronized boolean hear(ByteBuffer in) {
        Scratch scratch = Scratch.get();
        int error = Native.holderHear(address(), scratch.bytesAddress(), scratch.load(in));
        boolean outdated = error == GameError.OUTDATED.ordinal();
        if (!outdated) {
            GameError.check(error);
        }
        Scratch.consume(in);
        return !outdated;
    }

    /** As {@link #hear(ByteBuffer)}. */
    public boolean hear(byte[] bytes) {
        return hear(ByteBuffer.wrap(bytes));
    }

    /** Returns the reading at a shard time, which is never less than an earlier result, or NO_TIME. */
    public synchronized long read(long shardNs) {
        return Native.holderRead(address(), shardNs, Native.NULL);
    }

    /** Returns whether the last read stood still because it was ahead of the clock. */
    public synchronized boolean isHolding() {
        return Native.holderHolding(address()) != 0;
    }

    /** Returns a copy of the latest clock that it heard. */
    public synchronized Optional<GameClock> clock() {
        long heard = Native.holderClock(address());
        return heard == Native.NULL ? Optional.empty() : Optional.of(new GameClock(Native.clockCopy(heard)));
    }
}
