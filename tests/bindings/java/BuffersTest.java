package com.shardclock;

import static com.shardclock.Shardclock.NO_TIME;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Every call that takes or gives a ByteBuffer treats it alike. */
class BuffersTest {
    private static final int MARGIN = 3;

    @Test
    void aStamp() {
        Stamp stamp = new Stamp(-2, 5);
        check(stamp.encode(), stamp::encode, in -> assertEquals(stamp, Stamp.decode(in)));
        assertThrows(IllegalArgumentException.class, () -> new Stamp(0, 5));
        assertThrows(IllegalArgumentException.class, () -> new Stamp(1, NO_TIME));
    }

    @Test
    void aGameClock() {
        try (GameClock clock = GameClock.create(7, 100); Holder holder = new Holder(); GameClock old = clock.copy()) {
            clock.change(100, GameRate.PAUSED);
            assertEquals(GameClock.LEAD.toNanos(), clock.at(Long.MAX_VALUE));
            assertEquals(GameRate.NORMAL, old.rateAt(Long.MAX_VALUE));
            check(clock.encode(), clock::encode, in -> assertEquals(clock.revision(), GameClock.decode(in).revision()));
            check(clock.encode(), clock::encode, in -> assertTrue(holder.hear(in)));
        }
    }

    @Test
    void aRefereesState() {
        try (Referee from = new Referee(); Referee to = new Referee()) {
            from.judge(90, 100, 80, false);
            check(from.save(), from::save, to::restore);
            assertArrayEquals(from.save(), to.save());
        }
    }

    private static void check(byte[] bytes, Consumer<ByteBuffer> put, Consumer<ByteBuffer> take) {
        int end = MARGIN + bytes.length;
        for (ByteBuffer whole : List.of(ByteBuffer.allocate(10_000), ByteBuffer.allocateDirect(10_000))) {
            ByteBuffer buffer = whole.position(1).slice().order(ByteOrder.LITTLE_ENDIAN);
            assertThrows(BufferOverflowException.class, () -> put.accept(buffer.limit(end - 1).position(MARGIN)));
            assertThrows(ReadOnlyBufferException.class, () -> put.accept(buffer.limit(end).asReadOnlyBuffer()));
            put.accept(buffer);
            assertEquals(end, buffer.position());
            assertEquals(ByteBuffer.wrap(bytes), buffer.position(MARGIN));

            for (int wrongEnd : List.of(MARGIN, end - 1, end + 1, buffer.capacity())) {
                Exception damaged =
                        assertThrows(IllegalArgumentException.class, () -> take.accept(buffer.limit(wrongEnd)));
                assertEquals(Optional.of(GameError.DAMAGED), GameError.of(damaged));
                assertEquals(MARGIN, buffer.position());
            }
            ByteBuffer readOnly = buffer.limit(end).asReadOnlyBuffer();
            take.accept(readOnly);
            assertEquals(end, readOnly.position());
        }
    }
}
