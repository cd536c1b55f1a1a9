package com.shardclock;

import java.nio.ByteBuffer;

/**
 * One of the operator's game clocks, from {@link ClockReader#openNamed}. Any number of threads may share one. It stays
 * with the clock that it opened: once that is removed it has no time, even if the name is used again.
 */
public final class NamedClock extends SharedObject implements TimeSource {
    /** A sleeper's reading, which it must not allocate. */
    private static final ThreadLocal<GameReading> SPARE = ThreadLocal.withInitial(GameReading::new);

    NamedClock(long handle) {
        super(handle, Native::namedClose);
    }

    public long id() {
        return leave(Native.namedId(enter()));
    }

    /** Returns its reading, or NO_TIME. It is never less than a read that finished earlier, anywhere on this host. */
    @Override
    public long now() {
        return leave(Native.namedNow(enter()));
    }

    /** Fills a reading with the same time and its details, and returns it. */
    public GameReading read(GameReading reading) {
        Scratch scratch = Scratch.get();
        int error = leave(Native.namedRead(enter(), scratch.addressOf(GameReading.STRUCT), GameReading.SIZE));
        reading.fill(error, scratch);
        return reading;
    }

    /** Returns a new reading. */
    public GameReading read() {
        return read(new GameReading());
    }

    /** Returns a number that changes when the clock is changed, and is 0 once it is removed. Ask it every frame. */
    public long revision() {
        return leave(Native.namedRevision(enter()));
    }

    /** Puts the clock's {@link GameClock#BYTES} bytes for players. Throws NoSuchElementException once it is removed. */
    public void encode(ByteBuffer out) {
        Scratch scratch = Scratch.get();
        if (leave(Native.namedEncode(enter(), scratch.bytesAddress(), Scratch.CAPACITY)) == 0) {
            throw GameError.NO_SUCH_CLOCK.exception();
        }
        scratch.copyTo(out, GameClock.BYTES);
    }

    /** As {@link #encode(ByteBuffer)}, in a new array. */
    public byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(GameClock.BYTES);
        encode(out);
        return out.array();
    }

    @Override
    public GameError check(Stamp stamp) {
        return GameError.ofCode(leave(Native.namedCheckStamp(enter(), stamp.id(), stamp.ns())));
    }

    /** Sleeps until a reading, through pauses. Returns the reading then, or NO_TIME as soon as the clock has none. */
    @Override
    public long sleepUntil(long gameNs) throws InterruptedException {
        Waits.checkInterrupt();
        GameReading now = read(SPARE.get());
        while (now.hasTime() && now.gameNs() < gameNs) {
            long due = when(gameNs);
            Waits.nap(due == Shardclock.NO_TIME ? Waits.LONGEST_NAP_NS : due - now.shardNs());
            read(now);
        }
        return now.gameNs();
    }

    /** Returns the shard time at which it is due to reach a reading, or NO_TIME if it is paused before that. */
    public long when(long gameNs) {
        return leave(Native.namedWhen(enter(), gameNs));
    }
}
