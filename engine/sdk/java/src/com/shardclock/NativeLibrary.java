package com.shardclock;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads the library that the jar carries. */
final class NativeLibrary {
    private NativeLibrary() {}

    /** The system's loader needs a file, so it gets a private copy, which is deleted at once. */
    static void load() {
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        try (InputStream library = NativeLibrary.class.getResourceAsStream("libshardclock-" + platform + ".so")) {
            if (library == null) {
                throw new UnsatisfiedLinkError("this shardclock jar has no library for " + platform
                        + "; build the jar on Linux, on the architecture that will run it");
            }
            loadCopy(library);
        } catch (IOException cause) {
            throw failure(cause);
        }
    }

    private static void loadCopy(InputStream library) throws IOException {
        Path copy = Files.createTempFile("libshardclock", ".so").toAbsolutePath();
        try {
            try (OutputStream out = Files.newOutputStream(copy)) {
                library.transferTo(out);
            }
            System.load(copy.toString());
        } catch (UnsatisfiedLinkError cause) {
            throw failure(cause);
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    private static UnsatisfiedLinkError failure(Throwable cause) {
        UnsatisfiedLinkError error = new UnsatisfiedLinkError("cannot load shardclock's library (" + cause
                + "); java.io.tmpdir must be a directory that is writable, and not mounted noexec");
        error.initCause(cause);
        return error;
    }
}
