package com.shardclock;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Gives a class of tests a staging daemon with 64 ticks a second and a clock named "world", and a reader of it. */
abstract class WithDaemon {
    static Daemon daemon;
    static ClockReader reader;

    @BeforeAll
    static void start(@TempDir Path home) throws Exception {
        daemon = new Daemon(home, "--staging", "--tick-rate", "64");
        reader = daemon.open();
        daemon.run("clock", "create", "world");
    }

    @AfterAll
    static void stop() {
        reader.close();
        daemon.close();
    }

    /** A clock request without a session, as docs/contributing/protocol.md gives it. */
    static byte[] request() {
        return Arrays.copyOf(HexFormat.of().parseHex("f8530101"), Responder.PACKET_BYTES);
    }
}
