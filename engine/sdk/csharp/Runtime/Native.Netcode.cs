// The imports of shardclock/pacer.h, shardclock/referee.h and shardclock/session.h.
using System;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.CallingConvention;

namespace Shardclock
{
    static partial class Native
    {
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_pacer_create(PacedStream stream);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_pacer_destroy(IntPtr pacer);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_pacer_set_penalty(IntPtr pacer, long penaltyNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern int shardclock_pacer_sample(IntPtr pacer, long sentNs, long arrivedNs, long nowNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_pacer_time(IntPtr pacer, long nowNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_pacer_game_time(IntPtr pacer, IntPtr clock, long nowNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_pacer_delay(IntPtr pacer);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_pacer_interval(IntPtr pacer);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_pacer_jitter(IntPtr pacer);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern double shardclock_pacer_late_share(IntPtr pacer);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_referee_create();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_referee_destroy(IntPtr referee);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern int shardclock_referee_set_cap(IntPtr referee, long capNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_referee_judge(IntPtr referee, long claimedNs, long arrivedNs, long echoNs,
                                                           InputTraits traits);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern Findings shardclock_referee_findings(IntPtr referee);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_referee_allowance(IntPtr referee);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_finding_name(Findings finding);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern UIntPtr shardclock_referee_save(IntPtr referee, ref byte bytes, UIntPtr capacity);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern int shardclock_referee_restore(IntPtr referee, ref byte bytes, UIntPtr size);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_session_mint(byte[] tokenKey, ulong id, long expiryShardNs,
                                                         [Out] byte[] session);
    }
}
