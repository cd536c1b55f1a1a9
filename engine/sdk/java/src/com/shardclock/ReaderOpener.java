package com.shardclock;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeoutException;

/** Opens a reader's handle, or throws the exception that fits errno. */
final class ReaderOpener {
    /** The library finds the run directory. */
    static final ReaderOpener DEFAULT = new ReaderOpener(new byte[0]);

    private final byte[] runDir;

    private ReaderOpener(byte[] runDir) {
        this.runDir = runDir;
    }

    static ReaderOpener in(Path runDir) {
        // To Java an empty path is the working directory, and to the C API it is the default.
        return new ReaderOpener(Native.text(runDir.toFile().getAbsolutePath(), "run directory", Native.SYSTEM_CHARSET));
    }

    long open() throws IOException {
        Scratch scratch = Scratch.get();
        long handle = Native.open(runDir, scratch.errorAddress());
        if (handle == Native.NULL) {
            throw failure(scratch.error());
        }
        return handle;
    }

    long openWithTime(Duration timeout) throws IOException, InterruptedException, TimeoutException {
        long deadline = Waits.begin(timeout);
        Scratch scratch = Scratch.get();
        while (true) {
            long handle = Native.openWithTime(runDir, scratch.errorAddress());
            if (handle != Native.NULL) {
                return handle;
            }
            if (scratch.error() != Errno.ETIMEDOUT) {
                throw failure(scratch.error());
            }
            if (Waits.left(deadline) == 0) {
                throw new TimeoutException(Native.string(Native.openError()));
            }
            Waits.nap(Waits.left(deadline));
        }
    }

    private static IOException failure(int errno) {
        String cause = Native.string(Native.openError());
        if (errno == Errno.ENOENT || errno == Errno.ESTALE) {
            return new NoSuchFileException(null, null, cause);
        }
        if (errno == Errno.EPERM || errno == Errno.EACCES) {
            return new AccessDeniedException(null, null, cause);
        }
        return new IOException(cause);
    }
}
