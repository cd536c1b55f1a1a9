package com.shardclock;

import static com.shardclock.Shardclock.NO_TIME;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.DatagramChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class ResponderTest extends WithDaemon {
    /** With the session below, the test values of docs/contributing/protocol.md. */
    private static final String KEY = "token-key:1:a776d38c8b2b3813110238e2be4d289a";
    private static final int ARRIVAL_OFFSET = 16;

    @Test
    void aSessionIsTheProtocols() {
        assertEquals("session1-010000000000000007000000003b9aca00fecf60a03a50b3613e03f84000e806af",
                TokenKey.parse(" " + KEY + "\r\n").mint(7, 1_000_000_000));
        assertThrows(IllegalArgumentException.class, () -> TokenKey.parse(KEY).mint(7, NO_TIME));
    }

    @Test
    void aWrongKeyIsRefusedWithoutBeingShown() {
        for (String text : List.of("", KEY + "0", KEY + "\0", KEY.replace("token", "cluster"), KEY.repeat(1000))) {
            String cause = assertThrows(IllegalArgumentException.class, () -> TokenKey.parse(text)).getMessage();
            assertTrue(cause.contains("token key") && !cause.contains("a776"), cause);
        }
        assertFalse(TokenKey.parse(KEY).toString().contains("a776"));
    }

    @Test
    void theRealClientTakesItsSignedReply() throws Exception {
        TokenKey key = TokenKey.parse(KEY);
        try (DatagramChannel channel = DatagramChannel.open().bind(new InetSocketAddress("127.0.0.1", 0));
                Responder responder = new Responder(reader, key);
                Responder stranger = new Responder(reader, TokenKey.parse(KEY.replace("a776", "0000")))) {
            String session = key.mint(-2, reader, Duration.ofHours(1));
            FutureTask<String> ping = new FutureTask<>(() -> daemon.run("ping",
                    "127.0.0.1:" + channel.socket().getLocalPort(), "--count", "1", "--session", session));
            new Thread(ping).start();

            ByteBuffer request = ByteBuffer.allocateDirect(1500);
            ByteBuffer reply = ByteBuffer.allocateDirect(1500);
            SocketAddress player = channel.receive(request);
            assertEquals(Responder.Outcome.BAD_MAC, stranger.respond(request.flip(), NO_TIME, reply));
            assertEquals(Responder.Outcome.ANSWERED, responder.respond(request.rewind(), reader.now(), reply));
            assertEquals(-2, responder.sessionId());
            assertEquals(Responder.PACKET_BYTES, channel.send(reply.flip(), player));
            ping.get();

            assertEquals(Responder.Outcome.TOKEN_REQUIRED,
                    responder.respond(ByteBuffer.wrap(request()), NO_TIME, reply.clear()));
            assertEquals(0, responder.sessionId());
        }
    }

    @Test
    void aReplyMayOverwriteItsRequestInPartOfAnArray() {
        byte[] packet = new byte[100];
        System.arraycopy(request(), 0, packet, 20, Responder.PACKET_BYTES);
        try (Responder responder = new Responder(reader)) {
            long before = reader.now();
            long arrived = responder.arrival(0);
            assertTrue(before <= arrived && arrived <= reader.now());
            assertEquals(Responder.Outcome.ANSWERED, responder.respond(packet, 20, 80, arrived, packet, 10));
            assertEquals(arrived, ByteBuffer.wrap(packet).order(ByteOrder.LITTLE_ENDIAN).getLong(10 + ARRIVAL_OFFSET));
            assertArrayEquals(new byte[10], Arrays.copyOf(packet, 10));
        }
    }

    @Test
    void aRequestOfAnotherSizeGetsNoReply() {
        ByteBuffer reply = ByteBuffer.allocate(Responder.PACKET_BYTES);
        try (Responder responder = new Responder(reader)) {
            for (int size : List.of(0, 47, 79, 81, Scratch.CAPACITY, 65_536)) {
                ByteBuffer request = ByteBuffer.wrap(Arrays.copyOf(request(), size));
                assertEquals(size < 48 ? Responder.Outcome.TOO_SHORT : Responder.Outcome.BAD_LENGTH,
                        responder.respond(request, NO_TIME, reply));
                assertEquals(List.of(size, 0), List.of(request.position(), reply.position()));
            }
        }
    }

    @Test
    void aFifthKeyIsRefused() {
        try (Responder responder = new Responder(reader, TokenKey.parse(KEY))) {
            for (int id = 1; id <= 4; id++) {
                responder.addKey(TokenKey.parse(KEY.replace(":1:", ":" + id + ":")));
            }
            assertThrows(IllegalStateException.class,
                    () -> responder.addKey(TokenKey.parse(KEY.replace(":1:", ":5:"))));
        }
    }

    @Test
    void badOffsetsAndBuffersAreRefusedBeforeTheRequestIsTaken() {
        byte[] bytes = request();
        ByteBuffer request = ByteBuffer.wrap(bytes);
        try (Responder responder = new Responder(reader)) {
            int[][] places = {{-1, 80, 0}, {1, 80, 0}, {0, -1, 0}, {0, 81, 0}, {Integer.MAX_VALUE, 80, 0},
                {1, Integer.MAX_VALUE, 0}, {0, 80, -1}, {0, 80, 1}, {0, 80, Integer.MAX_VALUE}};
            for (int[] place : places) {
                assertThrows(IndexOutOfBoundsException.class,
                        () -> responder.respond(bytes, place[0], place[1], NO_TIME, bytes, place[2]));
            }
            assertThrows(BufferOverflowException.class, () -> responder.respond(request, 0, ByteBuffer.allocate(79)));
            assertThrows(ReadOnlyBufferException.class,
                    () -> responder.respond(request, 0, request.asReadOnlyBuffer()));
            assertThrows(IllegalArgumentException.class, () -> responder.respond(request, 0, request));
            assertEquals(ByteBuffer.wrap(request()), request);
        }
    }
}
