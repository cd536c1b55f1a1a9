// The imports of shardclock/game_clock.h.
using System;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.CallingConvention;

namespace Shardclock
{
    static partial class Native
    {
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_game_error_text(GameError error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_game_clock_new(ulong id, long shardNs, long gameNs, uint numerator,
                                                              uint denominator, out GameError error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_game_clock_decode(ref byte bytes, UIntPtr size, out GameError error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_game_clock_copy(IntPtr clock);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_game_clock_free(IntPtr clock);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern UIntPtr shardclock_game_clock_encode(IntPtr clock, ref byte bytes, UIntPtr capacity);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern ulong shardclock_game_clock_id(IntPtr clock);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern ulong shardclock_game_clock_revision(IntPtr clock);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern GameError shardclock_game_clock_change(IntPtr clock, long nowShardNs, long atShardNs,
                                                                    uint numerator, uint denominator);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_game_clock_at(IntPtr clock, long shardNs, out GameError error);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_game_clock_when(IntPtr clock, long gameNs, out GameError error);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern GameError shardclock_game_clock_rate_at(IntPtr clock, long shardNs, out uint numerator,
                                                                     out uint denominator);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_holder_new();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_holder_free(IntPtr holder);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern GameError shardclock_holder_hear(IntPtr holder, ref byte bytes, UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_holder_read(IntPtr holder, long shardNs, out GameError error);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern int shardclock_holder_holding(IntPtr holder);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern IntPtr shardclock_holder_clock(IntPtr holder);

        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern void shardclock_stamp_encode(ulong id, long ns, ref byte bytes);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern GameError shardclock_stamp_decode(ref byte bytes, UIntPtr size, out Stamp stamp);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_stamp_format(ulong id, long ns, ref byte text);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern GameError shardclock_stamp_parse(ref byte text, UIntPtr size, out Stamp stamp);
    }
}
