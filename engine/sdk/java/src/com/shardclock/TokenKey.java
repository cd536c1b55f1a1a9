package com.shardclock;

import java.time.Duration;

/** The key that mints and checks players' sessions. Any number of threads may share one. */
public final class TokenKey {
    private final byte[] text;

    private TokenKey(byte[] text) {
        this.text = text;
    }

    /**
     * Reads what {@code shardclock token --token-key} prints. White space around it is ignored.
     *
     * @throws IllegalArgumentException if the text is no token key
     */
    public static TokenKey parse(String text) {
        TokenKey key = new TokenKey(Native.text(text, "token key"));
        key.mint(0, Long.MAX_VALUE); // The C API checks a key only by using it.
        return key;
    }

    /**
     * Returns a session, which is the player's secret: send it over the game's encrypted login channel. Give every
     * player a different id, such as the account's. Servers refuse the session from the shard time of its expiry on.
     */
    public String mint(long id, long expiryNs) {
        Scratch scratch = Scratch.get();
        int errno = Native.sessionMint(text, id, expiryNs, scratch.bytesAddress());
        if (errno == Errno.ERANGE) {
            throw new IllegalArgumentException("a session's expiry must be a positive shard time, and not " + expiryNs);
        }
        if (errno == Errno.ENOMEM) {
            throw new OutOfMemoryError("no native memory for a session");
        }
        if (errno != 0) {
            throw new IllegalArgumentException("that is no token key; `shardclock token --token-key` prints one");
        }
        return scratch.text();
    }

    /** Returns a session that lasts this long from now. Throws IllegalStateException while the host is unsynced. */
    public String mint(long id, ClockReader reader, Duration lifetime) {
        long now = reader.now();
        if (now == Shardclock.NO_TIME) {
            throw GameError.UNSYNCED.exception();
        }
        return mint(id, Times.after(now, lifetime));
    }

    byte[] text() {
        return text;
    }
}
