package com.shardclock;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Closing, while other threads use the object. A handle that was freed too soon would crash the JVM here. */
class CloseTest extends WithDaemon {
    private static final int ROUNDS = 10;
    private static final int THREADS = 3;

    @Test
    void closeFreesOnceAndOnlyAfterTheCallsInProgress() throws InterruptedException {
        AtomicInteger freed = new AtomicInteger();
        SharedObject object = new Counted(freed);
        int call = object.enter();
        Thread closer = new Thread(object::close);
        closer.start();
        while (closer.isAlive() && Stream.of(closer.getStackTrace())
                .noneMatch(frame -> "awaitCalls".equals(frame.getMethodName()))) {
            Thread.sleep(1);
        }
        closer.join(20);
        assertThrows(IllegalStateException.class, object::enter);
        assertEquals(0, freed.get());

        object.exit(call);
        closer.join();
        object.close();
        assertEquals(1, freed.get());
    }

    @Test
    void theCollectorFreesWhatIsNotClosed() throws InterruptedException {
        AtomicInteger freed = new AtomicInteger();
        new Counted(freed).address();
        while (freed.get() == 0) {
            System.gc();
            Thread.sleep(1);
        }
        assertEquals(1, freed.get());
    }

    @Test
    void closeUnmapsTheClockAtOnce() throws Exception {
        long before = mappings();
        try (ClockReader own = daemon.open(); NamedClock world = own.openNamed("world")) {
            assertTrue(world.now() >= 0 && mappings() > before);
        }
        assertEquals(before, mappings());
    }

    @Test
    void closeEndsEveryWait() throws Exception {
        ClockReader own = daemon.open();
        NamedClock world = reader.openNamed("world");
        Stamp never = new Stamp(own.read().timeline(), Long.MAX_VALUE);
        List<Sleeper<?>> sleepers = List.of(
                new Sleeper<>(() -> own.sleepUntil(Long.MAX_VALUE)),
                new Sleeper<>(() -> world.sleepUntil(Long.MAX_VALUE)),
                new Sleeper<>(() -> {
                    own.waitPast(never, Duration.ofDays(1));
                    return null;
                }));
        own.close();
        world.close();
        for (Sleeper<?> sleeper : sleepers) {
            assertInstanceOf(IllegalStateException.class, sleeper.failure());
        }
    }

    @Test
    void closeEndsCallsInOtherThreads() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            race(daemon.open(), ClockReader::read);
            // Each of these is the last holder of its mapping.
            race(openAlone(own -> own.openNamed("world")), NamedClock::now);
            race(openAlone(ClockReader::openLocal), LocalTimeline::now);
            race(openAlone(Responder::new), responder -> responder.arrival(0));
        }
    }

    private static <T> T openAlone(Function<ClockReader, T> open) throws Exception {
        try (ClockReader own = daemon.open()) {
            return open.apply(own);
        }
    }

    private static <T extends NativeObject> void race(T object, Consumer<T> call) throws Exception {
        CountDownLatch calling = new CountDownLatch(THREADS);
        List<FutureTask<?>> callers = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            callers.add(new FutureTask<>(() -> {
                calling.countDown();
                while (true) {
                    call.accept(object);
                }
            }));
            new Thread(callers.get(i)).start();
        }
        calling.await();
        object.close();
        for (FutureTask<?> caller : callers) {
            assertInstanceOf(IllegalStateException.class,
                    assertThrows(ExecutionException.class, caller::get).getCause());
        }
    }

    private static long mappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(daemon.runDir().toString())).count();
    }

    private static final class Counted extends SharedObject {
        Counted(AtomicInteger freed) {
            super(1, handle -> freed.incrementAndGet());
        }
    }
}
