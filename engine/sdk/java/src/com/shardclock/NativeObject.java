package com.shardclock;

import java.lang.ref.Cleaner;
import java.util.function.LongConsumer;

/**
 * Owns one of the C API's handles, and frees it when it is closed or collected. A method that uses the address is
 * synchronized, which keeps both from happening during the call. {@link SharedObject} does that without a lock.
 */
abstract class NativeObject implements AutoCloseable {
    private static final Cleaner CLEANER = Cleaner.create();

    private final Cleaner.Cleanable cleanable;
    private volatile long address;

    /** The caller has dealt with every cause of a null handle but a lack of memory. */
    NativeObject(long handle, LongConsumer free) {
        if (handle == Native.NULL) {
            throw new OutOfMemoryError("no native memory for a " + getClass().getSimpleName());
        }
        address = handle;
        cleanable = CLEANER.register(this, () -> free.accept(handle));
    }

    final long address() {
        long handle = address;
        if (handle == Native.NULL) {
            throw new IllegalStateException("this " + getClass().getSimpleName() + " is closed");
        }
        return handle;
    }

    /** Returns once the calls that hold no lock have ended. */
    void awaitCalls() {}

    /** Frees the native object, once calls in other threads have left it. Closing it again does nothing. */
    @Override
    public synchronized void close() {
        address = Native.NULL;
        awaitCalls();
        cleanable.clean();
    }
}
