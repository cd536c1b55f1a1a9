package com.shardclock;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Answers a client's clock requests inside the game's own connection. Open one for each thread that receives packets.
 * It may outlive its reader.
 */
public final class Responder extends NativeObject {
    /** The size of a request, and of a reply. */
    public static final int PACKET_BYTES = 80;

    private static final int SESSION_ID = Native.constant("session_id");

    private long sessionId;

    /** What became of a request. Players may send anything, so a refusal is no exception. */
    public enum Outcome {
        ANSWERED(0), TOO_SHORT(1), UNKNOWN_FORMAT(2), BAD_VERSION(3), NOT_A_REQUEST(4), BAD_LENGTH(5),
        TOKEN_REQUIRED(7), UNKNOWN_KEY(8), BAD_MAC(9), EXPIRED(10);

        private static final Outcome[] ALL = values();

        private final int code;

        Outcome(int code) {
            this.code = code;
        }

        static Outcome ofCode(int code) {
            for (Outcome outcome : ALL) {
                if (outcome.code == code) {
                    return outcome;
                }
            }
            throw new AssertionError("an unknown refusal: " + code);
        }
    }

    /** Makes one that answers only players without a session, which suits a connection that is already encrypted. */
    public Responder(ClockReader reader) {
        super(open(reader, null), Native::responderClose);
    }

    /** Makes one that answers only players with a live session from this key. */
    public Responder(ClockReader reader, TokenKey key) {
        super(open(reader, key.text()), Native::responderClose);
    }

    private static long open(ClockReader reader, byte[] key) {
        return reader.leave(Native.responderOpen(reader.enter(), key));
    }

    /**
     * Accepts the sessions of one more key, for a rotation. It replaces a key with the same id.
     *
     * @throws IllegalStateException if it already has four others
     */
    public synchronized void addKey(TokenKey key) {
        if (Native.responderAddKey(address(), key.text()) == Errno.ENOSPC) {
            throw new IllegalStateException("a responder holds at most four keys; open a new one to retire some");
        }
    }

    /**
     * Returns the shard time at which a packet arrived, from its kernel stamp in nanoseconds since 1970. For a stamp
     * that is 0, in the future or over 1 s old, it is the time now. It is NO_TIME while the host is unsynced.
     */
    public synchronized long arrival(long kernelStampNs) {
        return Native.responderArrival(address(), kernelStampNs);
    }

    /**
     * Consumes a request, which may be any bytes. If it is ANSWERED, this puts {@link #PACKET_BYTES} bytes in another
     * buffer, to be sent at once. {@code arrivedNs} must not be before the real arrival, and NO_TIME means now.
     */
    public synchronized Outcome respond(ByteBuffer request, long arrivedNs, ByteBuffer reply) {
        Scratch.checkRoom(reply, PACKET_BYTES);
        if (request == reply) {
            throw new IllegalArgumentException("the request and the reply must be different buffers");
        }
        Scratch scratch = Scratch.get();
        Outcome outcome = answer(scratch, scratch.load(request), arrivedNs);
        Scratch.consume(request);
        if (outcome == Outcome.ANSWERED) {
            scratch.copyTo(reply, PACKET_BYTES);
        }
        return outcome;
    }

    /** As {@link #respond(ByteBuffer, long, ByteBuffer)}, for parts of arrays. The reply may overwrite the request. */
    public synchronized Outcome respond(byte[] request, int offset, int length, long arrivedNs, byte[] reply,
            int replyOffset) {
        Objects.checkFromIndexSize(replyOffset, PACKET_BYTES, reply.length);
        Scratch scratch = Scratch.get();
        Outcome outcome = answer(scratch, scratch.load(request, offset, length), arrivedNs);
        if (outcome == Outcome.ANSWERED) {
            scratch.copyTo(reply, replyOffset, PACKET_BYTES);
        }
        return outcome;
    }

    /** Returns the verified session id of the last request, or 0 if it had none. */
    public synchronized long sessionId() {
        address();
        return sessionId;
    }

    private Outcome answer(Scratch scratch, int size, long arrivedNs) {
        long packet = scratch.bytesAddress();
        int code = Native.respond(address(), packet, size, arrivedNs, packet, scratch.addressOf(SESSION_ID));
        sessionId = scratch.getLong(SESSION_ID);
        return Outcome.ofCode(code);
    }
}
