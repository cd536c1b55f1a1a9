package com.shardclock;

import java.lang.ref.Reference;
import java.util.function.LongConsumer;

/**
 * A handle that many threads use at once, with no lock. Closing frees it at once if only the thread that opened it has
 * touched it, and otherwise leaves that to the collector. Counting the calls in progress would cost half a read.
 */
public abstract class SharedObject extends NativeObject {
    private final Thread opener = Thread.currentThread();
    private volatile boolean shared;

    SharedObject(long handle, LongConsumer free) {
        super(handle, free);
    }

    /**
     * A native call has the form leave(call(enter(), ...)). Another thread sets the flag and then reads the address;
     * close() clears the address and then reads the flag. So one of the two sees the other.
     */
    final long enter() {
        if (!shared && Thread.currentThread() != opener) {
            shared = true;
        }
        return address();
    }

    final long leave(long result) {
        Reference.reachabilityFence(this);
        return result;
    }

    final int leave(int result) {
        Reference.reachabilityFence(this);
        return result;
    }

    @Override
    final boolean mayBeInUse() {
        return shared || Thread.currentThread() != opener;
    }
}
