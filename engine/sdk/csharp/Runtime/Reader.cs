using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Shardclock
{
    /// <summary>One snapshot. While the state is Unsynced, every time in it is ShardTime.None.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Reading
    {
        public readonly long ShardNs;
        /// <summary>The authority's time lies from EarliestNs to LatestNs.</summary>
        public readonly long EarliestNs, LatestNs;
        /// <summary>Since 1970. It may jump.</summary>
        public readonly long UtcNs;
        public readonly long HostNs;
        /// <summary>No reboot can take time back to or below this.</summary>
        public readonly long DurableUntilNs;
        public readonly ulong Timeline;
        public readonly TickRate TickRate;
        public readonly State State;
    }

    /// <summary>The clock that `shardclock serve` publishes on this Linux host. Threads may share one.</summary>
    public sealed class Reader : IDisposable
    {
        const int NoSuchFile = 2; // ENOENT

        readonly Handle handle;

        /// <summary>With no directory: $SHARDCLOCK_RUN_DIR, or else the system's, or else this user's.</summary>
        /// <exception cref="FileNotFoundException">The daemon has not started yet: try again later.</exception>
        /// <exception cref="IOException">The clock is stale, damaged or not to be trusted.</exception>
        public Reader(string runDir = null)
        {
            if (!RuntimeInformation.IsOSPlatform(OSPlatform.Linux))
            {
                throw new PlatformNotSupportedException("The server publishes its clock on Linux only; use UdpSync.");
            }
            IntPtr opened = Native.shardclock_open(runDir == null ? null : Native.Utf8(runDir, nameof(runDir)));
            if (opened == IntPtr.Zero)
            {
                bool absent = Marshal.GetLastWin32Error() == NoSuchFile;
                string cause = Marshal.PtrToStringUTF8(Native.shardclock_open_error());
                throw absent ? new FileNotFoundException(cause) : new IOException(cause);
            }
            handle = new Handle(opened, Native.shardclock_close);
        }

        /// <summary>Shard time, or ShardTime.None. Never less than a read that finished earlier on this host.</summary>
        public long Now() => handle.Held(Native.shardclock_now(handle.Pointer));

        public Reading Read()
        {
            handle.Held(Native.shardclock_read(handle.Pointer, out Reading reading));
            return reading;
        }

        /// <summary>Returns the time then, or ShardTime.None once the host is unsynced.</summary>
        public long SleepUntil(long shardNs) => handle.Held(Native.shardclock_sleep_until(handle.Pointer, shardNs));

        /// <summary>A timeline for one thread. It may outlive this reader.</summary>
        public LocalTimeline OpenLocal() =>
            new LocalTimeline(handle.Held(Native.shardclock_local_open(handle.Pointer)));

        /// <summary>Safe while other threads read, because the clock is unmapped only when this is collected.</summary>
        public void Dispose() => handle.Retire();
    }

    /// <summary>The fastest read, for one thread at a time. It is not ordered against other threads.</summary>
    public sealed class LocalTimeline : IDisposable
    {
        readonly Handle handle;

        internal LocalTimeline(IntPtr opened)
        {
            if (opened == IntPtr.Zero) throw new OutOfMemoryException();
            handle = new Handle(opened, Native.shardclock_local_close);
        }

        /// <summary>Within 1 microsecond of Reader.Now and never below its last result; or ShardTime.None.</summary>
        public long Now() => handle.Held(Native.shardclock_local_now(handle.Pointer));

        public void Dispose() => handle.Dispose();
    }
}
