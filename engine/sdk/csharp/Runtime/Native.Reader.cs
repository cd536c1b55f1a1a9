// The imports of shardclock/reader.h and shardclock/responder.h.
using System;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.CallingConvention;

namespace Shardclock
{
    static partial class Native
    {
        [DllImport(LinuxLibrary, CallingConvention = Cdecl, SetLastError = true)]
        public static extern IntPtr shardclock_open(byte[] runDir);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl, SetLastError = true)]
        public static extern IntPtr shardclock_open_wait(byte[] runDir, long timeoutNs);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_open_error();
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern void shardclock_close(IntPtr reader);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_now(IntPtr reader);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern State shardclock_read(IntPtr reader, out Reading reading);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern long shardclock_sleep_until(IntPtr reader, long shardNs);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern long shardclock_wait_for_time(IntPtr reader, long timeoutNs);
        // Reader.WaitOutBound says why it cannot use this one.
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern GameError shardclock_wait_out_bound(IntPtr reader, long timeoutNs, out Stamp stamp);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern GameError shardclock_wait_past(IntPtr reader, ulong timeline, long shardNs,
                                                            long timeoutNs);

        // These may block, because they take a lock and open a file until they have found the daemon's game segment.
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern GameError shardclock_check_stamp(IntPtr reader, ulong id, long ns);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern int shardclock_utc_confirmed(IntPtr reader);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern int shardclock_is_staging(IntPtr reader);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern GameError shardclock_shard_to_utc(IntPtr reader, long shardNs, out UtcConversion result);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern GameError shardclock_utc_to_shard(IntPtr reader, long utcNs, out UtcConversion result);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_named_open(IntPtr reader, byte[] name, out GameError error);

        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern void shardclock_named_close(IntPtr named);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern ulong shardclock_named_id(IntPtr named);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_named_now(IntPtr named);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern GameError shardclock_named_read(IntPtr named, out NamedReading reading, UIntPtr size);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern ulong shardclock_named_revision(IntPtr named);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern UIntPtr shardclock_named_encode(IntPtr named, ref byte bytes, UIntPtr capacity);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern GameError shardclock_named_check_stamp(IntPtr named, ulong id, long ns);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_named_when(IntPtr named, long gameNs);
        // NamedClock.SleepUntil says why it cannot use this one.
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern long shardclock_named_sleep_until(IntPtr named, long gameNs);

        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_local_open(IntPtr reader);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_local_now(IntPtr local);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern void shardclock_local_close(IntPtr local);

        [DllImport(LinuxLibrary, CallingConvention = Cdecl, SetLastError = true)]
        public static extern IntPtr shardclock_responder_open(IntPtr reader, byte[] tokenKey);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl, SetLastError = true)]
        public static extern int shardclock_responder_add_key(IntPtr responder, byte[] tokenKey);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern void shardclock_responder_close(IntPtr responder);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern long shardclock_responder_arrival(IntPtr responder, long kernelStampNs);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern Refusal shardclock_respond(IntPtr responder, ref byte request, UIntPtr size,
                                                        long arrivedShardNs, ref byte reply, out ulong sessionId);
        [DllImport(LinuxLibrary, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_refusal_name(Refusal refusal);
    }
}
