package com.shardclock;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;

/**
 * Turns the time that a player claims for an input into the time that the server grants. Every time is a shard time,
 * and any values are safe. A referee is for one player on one timeline.
 */
public final class Referee extends NativeObject {
    /** The size of a saved state. */
    public static final int STATE_BYTES = 172;

    static final int SHOT = 1;

    /** Makes a referee with a cap of 250 ms. */
    public Referee() {
        super(Native.refereeCreate(), Native::refereeDestroy);
    }

    /** Sets the most by which a grant may precede its arrival, from 0 to 10 s. */
    public synchronized void setCap(Duration cap) {
        if (Native.refereeSetCap(address(), Times.nanos(cap)) != 0) {
            throw new IllegalArgumentException("a referee's cap must be from 0 to 10 s, and not " + cap);
        }
    }

    /**
     * Returns the time granted, which never goes back, and lies from the arrival less the cap to the arrival. Give it
     * each input once, in the order in which the player made them.
     *
     * @param claimedNs when the player says that it made the input, or NO_TIME
     * @param arrivedNs when the input reached the server; for NO_TIME, the result is NO_TIME too
     * @param echoNs when the server sent the newest packet that the player had when it made the input, or NO_TIME
     * @param shot whether the input is worth cheating on, as most should not be
     */
    public synchronized long judge(long claimedNs, long arrivedNs, long echoNs, boolean shot) {
        return Native.refereeJudge(address(), claimedNs, arrivedNs, echoNs, shot ? SHOT : 0);
    }

    /** Returns the findings of the last judgement, as a set that cannot be changed. They never change a grant. */
    public synchronized Set<Finding> findings() {
        return Finding.ofBits(Native.refereeFindings(address()));
    }

    /** Returns how far before its arrival the next input may be granted: the cap, or less on a good link. */
    public synchronized long allowanceNs() {
        return Native.refereeAllowance(address());
    }

    /** Puts the state, which holds all but the cap. Send it from server to server, and never through the player. */
    public synchronized void save(ByteBuffer out) {
        Scratch scratch = Scratch.get();
        Native.refereeSave(address(), scratch.bytesAddress(), Scratch.CAPACITY);
        scratch.copyTo(out, STATE_BYTES);
    }

    /** As {@link #save(ByteBuffer)}, in a new array. */
    public byte[] save() {
        ByteBuffer out = ByteBuffer.allocate(STATE_BYTES);
        save(out);
        return out.array();
    }

    /** Carries on from a saved state. Damaged bytes throw IllegalArgumentException, and change nothing. */
    public synchronized void restore(ByteBuffer in) {
        Scratch scratch = Scratch.get();
        if (Native.refereeRestore(address(), scratch.bytesAddress(), scratch.load(in)) != 0) {
            throw GameError.DAMAGED.exception("these " + in.remaining() + " bytes are damaged, or are not the "
                    + STATE_BYTES + " of a referee's state that this release can read");
        }
        Scratch.consume(in);
    }

    /** As {@link #restore(ByteBuffer)}. */
    public void restore(byte[] state) {
        restore(ByteBuffer.wrap(state));
    }
}
