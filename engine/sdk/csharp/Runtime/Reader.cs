using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;

namespace Shardclock
{
    /// <summary>
    /// The clock that `shardclock serve` publishes on this Linux host. Threads may share one. A timeout may be
    /// Timeout.InfiniteTimeSpan.
    /// </summary>
    public sealed class Reader : CollectedObject, ITimerClock
    {
        // A process may have only 65,530 mappings, and to the collector a reader is a few bytes. This prompts it.
        static readonly HandleCollector Mappings = new HandleCollector(nameof(Reader), initialThreshold: 1000);

        /// <summary>With no directory: $SHARDCLOCK_RUN_DIR, or else the system's, or else this user's.</summary>
        /// <exception cref="FileNotFoundException">The daemon has not started yet: try again later.</exception>
        /// <exception cref="IOException">The clock is stale, damaged or not to be trusted.</exception>
        public Reader(string runDir = null) : this(Open(runDir)) {}

        Reader(IntPtr opened) : base(opened) => Mappings.Add();

        /// <summary>Waits until the daemon has started and the host has time.</summary>
        /// <exception cref="TimeoutException">Its message says which of the two is missing.</exception>
        /// <exception cref="IOException">There is a fault that waiting cannot mend.</exception>
        public static Reader WaitAndOpen(TimeSpan timeout, string runDir = null,
                                         CancellationToken cancel = default(CancellationToken))
        {
            byte[] directory = NativeRunDir(runDir);
            var wait = new SlicedWait(timeout, cancel);
            while (true)
            {
                IntPtr opened = Native.shardclock_open_wait(directory, wait.NextSlice());
                if (opened != IntPtr.Zero) return new Reader(opened);
                Exception failure = OpenFailure((Errno)Marshal.GetLastWin32Error());
                if (!(failure is TimeoutException) || wait.HasRunOut) throw failure;
            }
        }

        /// <summary>Shard time, or ShardTime.None. Never less than a read that finished earlier on this host.</summary>
        public long Now() => Leave(Native.shardclock_now(Enter()));

        public Reading Read()
        {
            Leave(Native.shardclock_read(Enter(), out Reading reading));
            return reading;
        }

        /// <summary>Whether the host has time, and NTP or a majority of members has confirmed its UTC.</summary>
        public bool IsUtcConfirmed => Leave(Native.shardclock_utc_confirmed(Enter())) != 0;

        /// <summary>Whether this is a staging timeline, which an operator can advance.</summary>
        public bool IsStaging => Leave(Native.shardclock_is_staging(Enter())) != 0;

        /// <summary>Ok for this timeline's stamp, or an ancestor's up to the fork; or OtherClock or Unsynced.</summary>
        public GameError Check(Stamp stamp) => Leave(Native.shardclock_check_stamp(Enter(), stamp.Id, stamp.Ns));

        /// <summary>A past time converts by the UTC offset that it had, and a future one by today's.</summary>
        /// <exception cref="ArgumentOutOfRangeException">It is before the oldest time that is remembered.</exception>
        /// <exception cref="InvalidOperationException">The host has no time.</exception>
        public UtcConversion ToUtc(long shardNs)
        {
            Errors.Check(Leave(Native.shardclock_shard_to_utc(Enter(), shardNs, out UtcConversion result)));
            return result;
        }

        /// <summary>The inverse of ToUtc, with the same exceptions.</summary>
        public UtcConversion ToShard(long utcNs)
        {
            Errors.Check(Leave(Native.shardclock_utc_to_shard(Enter(), utcNs, out UtcConversion result)));
            return result;
        }

        public UtcConversion ToShard(DateTimeOffset utc) => ToShard(UtcTime.ToNs(utc));

        /// <exception cref="ArgumentException">Its Kind is Unspecified.</exception>
        public UtcConversion ToShard(DateTime time) => ToShard(UtcTime.ToNs(time));

        /// <summary>Returns the time then, or ShardTime.None once the host is unsynced or changes timeline.</summary>
        public long SleepUntil(long shardNs) => SleepUntil(shardNs, CancellationToken.None);

        public long SleepUntil(long shardNs, CancellationToken cancel)
        {
            Reading now = Read();
            for (ulong timeline = now.Timeline; now.Timeline == timeline; now = Read())
            {
                cancel.ThrowIfCancellationRequested();
                long woke = Leave(Native.shardclock_sleep_until(Enter(), SlicedWait.SliceEnd(now.ShardNs, shardNs)));
                if (woke == ShardTime.None || woke >= shardNs) return woke;
            }
            return ShardTime.None;
        }

        /// <summary>Sleeps until the host has time, and returns it.</summary>
        /// <exception cref="TimeoutException"/>
        public long WaitForTime(TimeSpan timeout, CancellationToken cancel = default(CancellationToken))
        {
            var wait = new SlicedWait(timeout, cancel);
            while (true)
            {
                long now = Leave(Native.shardclock_wait_for_time(Enter(), wait.NextSlice()));
                if (now != ShardTime.None) return now;
                if (wait.HasRunOut) throw new TimeoutException(GameError.Unsynced.Describe());
            }
        }

        /// <summary>
        /// Gives a stamp that is after whatever was done before the call, and before whatever any host does after it.
        /// It takes twice the host's error, and no longer.
        /// </summary>
        /// <exception cref="TimeoutException"/>
        /// <exception cref="InvalidOperationException">The host has no time.</exception>
        public Stamp WaitOutBound(TimeSpan timeout, CancellationToken cancel = default(CancellationToken))
        {
            // Every slice must wait for the same stamp, which shardclock_wait_out_bound would choose anew.
            Reading now = Read();
            Stamp latest = Stamp.OfReading(now.Timeline, now.LatestNs);
            WaitPast(latest, timeout, cancel);
            return latest;
        }

        /// <summary>Waits until this host's whole bound is past a stamp, such as another host's.</summary>
        /// <exception cref="TimeoutException"/>
        /// <exception cref="ArgumentException">The stamp is of another timeline.</exception>
        /// <exception cref="InvalidOperationException">The host has no time.</exception>
        public void WaitPast(Stamp stamp, TimeSpan timeout, CancellationToken cancel = default(CancellationToken))
        {
            var wait = new SlicedWait(timeout, cancel);
            GameError error;
            do
            {
                error = Leave(Native.shardclock_wait_past(Enter(), stamp.Id, stamp.Ns, wait.NextSlice()));
            } while (error == GameError.TimedOut && !wait.HasRunOut);
            Errors.Check(error);
        }

        /// <summary>One of the operator's game clocks. It may outlive this reader.</summary>
        /// <exception cref="System.Collections.Generic.KeyNotFoundException">No clock has that name.</exception>
        /// <exception cref="InvalidOperationException">The host has no time, and may not have heard of it.</exception>
        public NamedClock OpenNamed(string name)
        {
            byte[] text = Arguments.Utf8(name, nameof(name));
            IntPtr opened = Leave(Native.shardclock_named_open(Enter(), text, out GameError error));
            if (opened == IntPtr.Zero) throw Errors.ToException(error, $"{name}: {error.Describe()}");
            return new NamedClock(opened, this);
        }

        /// <summary>A timeline for one thread. It may outlive this reader.</summary>
        public LocalTimeline OpenLocal() => new LocalTimeline(Leave(Native.shardclock_local_open(Enter())));

        internal override void Free(IntPtr pointer)
        {
            Native.shardclock_close(pointer);
            Mappings.Remove();
        }

        static IntPtr Open(string runDir)
        {
            IntPtr opened = Native.shardclock_open(NativeRunDir(runDir));
            if (opened == IntPtr.Zero) throw OpenFailure((Errno)Marshal.GetLastWin32Error());
            return opened;
        }

        static byte[] NativeRunDir(string runDir)
        {
            if (!RuntimeInformation.IsOSPlatform(OSPlatform.Linux))
            {
                throw new PlatformNotSupportedException("The server publishes its clock on Linux only; use UdpSync.");
            }
            return runDir == null ? null : Arguments.Utf8(runDir, nameof(runDir));
        }

        static Exception OpenFailure(Errno code)
        {
            string cause = LibraryText.From(Native.shardclock_open_error());
            switch (code)
            {
                case Errno.ENOENT: return new FileNotFoundException(cause);
                case Errno.ETIMEDOUT: return new TimeoutException(cause);
                default: return new IOException(cause);
            }
        }
    }
}
