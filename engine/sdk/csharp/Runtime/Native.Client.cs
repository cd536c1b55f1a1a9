// The imports of shardclock/client.h and shardclock/udp.h.
using System;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.CallingConvention;

namespace Shardclock
{
    static partial class Native
    {
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_client_create(ref ClientConfig config);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_client_destroy(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_client_poll(IntPtr client, long nowNs, ref byte packet);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long shardclock_client_next_poll(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Outcome shardclock_client_receive(IntPtr client, ref byte bytes, UIntPtr size,
                                                               long arrivedNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_client_time(IntPtr client, long nowNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern State shardclock_client_read(IntPtr client, long nowNs, out ClientReading reading);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_client_server(IntPtr client, uint server, out ServerStatus status);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ulong shardclock_client_count(IntPtr client, Outcome outcome);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_client_hint(IntPtr client, long shardNs, uint ticks, uint seconds,
                                                        long nowNs);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_client_set_session(IntPtr client, byte[] session);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_client_resync(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Outcome shardclock_client_receive_between(IntPtr client, ref byte bytes, UIntPtr size,
                                                                       long earliestNs, long latestNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_client_time_at(IntPtr client, long localNs);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_client_replace_servers(IntPtr client, uint servers);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_client_input_stamp(IntPtr client, long localNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern void shardclock_client_saw_server_time(IntPtr client, long shardNs);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_outcome_name(Outcome outcome);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_step_cause_name(StepCause cause);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_standing_name(Standing standing);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_udp_open(string[] servers, uint count, ref ClientConfig config,
                                                        [Out] byte[] error, UIntPtr errorSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_udp_close(IntPtr udp);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_udp_replace_servers(IntPtr udp, string[] servers, uint count,
                                                                [Out] byte[] error, UIntPtr errorSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_udp_check_server(IntPtr udp, uint server, ref byte error,
                                                             UIntPtr errorSize);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_udp_input_stamp(IntPtr udp);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_udp_update(IntPtr udp, long waitNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_udp_now(IntPtr udp);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern State shardclock_udp_read(IntPtr udp, out ClientReading reading);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_udp_client(IntPtr udp);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_udp_clock();
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern void shardclock_udp_saw_server_time(IntPtr udp, long shardNs);
    }
}
