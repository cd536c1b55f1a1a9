package com.shardclock;

import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/**
 * A handle that many threads use at once, each between {@link #enter} and {@link #exit}. A caller counts itself in and
 * then reads the address; close() clears the address and then reads the counts. So one of the two sees the other.
 */
abstract class SharedObject extends NativeObject {
    /** One count would be one cache line for every core to fight over, so threads are spread over this many. */
    private static final int COUNTS = 64;
    /** Counts are 128 bytes apart, since cores fetch cache lines in pairs. The first is as far from the header. */
    private static final int SPACING = 128 / Integer.BYTES;

    private final AtomicIntegerArray calls = new AtomicIntegerArray((COUNTS + 2) * SPACING);

    SharedObject(long handle, LongConsumer free) {
        super(handle, free);
    }

    /** Returns what to give {@link #exit}, in a finally block. */
    final int enter() {
        address(); // Callers that keep trying a closed handle must not keep close() waiting.
        int call = indexOf((int) Thread.currentThread().getId() & (COUNTS - 1));
        calls.getAndIncrement(call);
        return call;
    }

    final void exit(int call) {
        calls.getAndDecrement(call);
        Reference.reachabilityFence(this);
    }

    /** Calls a function of the address. Not for a tick's calls that have arguments, whose lambdas would allocate. */
    final long call(LongUnaryOperator function) {
        int call = enter();
        try {
            return function.applyAsLong(address());
        } finally {
            exit(call);
        }
    }

    @Override
    final void awaitCalls() {
        for (int count = 0; count < COUNTS; count++) {
            while (calls.get(indexOf(count)) != 0) {
                Thread.yield();
            }
        }
    }

    private static int indexOf(int count) {
        return (count + 1) * SPACING;
    }
}
