// The C API. Whatever is called each frame takes only blittable arguments, so nothing is copied or allocated.
using System;
using System.Runtime.InteropServices;
using System.Security;
using System.Text;
using static System.Runtime.InteropServices.CallingConvention;

#if !NET5_0_OR_GREATER
namespace System.Runtime.InteropServices
{
    // For calls that never block. Runtimes that know it go by its name, and .NET Standard 2.1 does not define it.
    [AttributeUsage(AttributeTargets.Method)]
    sealed class SuppressGCTransitionAttribute : Attribute { }
}
#endif

namespace Shardclock
{
    [SuppressUnmanagedCodeSecurity]
    static class Native
    {
#if (UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS) && !UNITY_EDITOR
        const string Library = "__Internal"; // There the library is linked into the app.
#else
        const string Library = "shardclock";
#endif

        // A zero would end the text early, and the library would take the rest for something that it was not given.
        public static string Checked(string text, string parameter)
        {
            if (text == null) throw new ArgumentNullException(parameter);
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("The text holds a zero character.", parameter);
            return text;
        }

        public static byte[] Utf8(string text, string parameter) =>
            Encoding.UTF8.GetBytes(Checked(text, parameter) + '\0');

        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_tick_at(TickRate rate, long shardNs);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_tick_time(TickRate rate, long tick);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern double shardclock_tick_phase(TickRate rate, long shardNs);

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
        public static extern IntPtr shardclock_udp_open(string[] servers, uint count, ref ClientConfig config,
                                                        [Out] byte[] error, UIntPtr errorSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_udp_close(IntPtr udp);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_udp_replace_servers(IntPtr udp, string[] servers, uint count,
                                                                [Out] byte[] error, UIntPtr errorSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int shardclock_udp_check_server(IntPtr udp, uint server, [Out] byte[] error,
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

        [DllImport(Library, CallingConvention = Cdecl, SetLastError = true)]
        public static extern IntPtr shardclock_open(byte[] runDir);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_open_error();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_close(IntPtr reader);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_now(IntPtr reader);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern State shardclock_read(IntPtr reader, out Reading reading);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long shardclock_sleep_until(IntPtr reader, long shardNs);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr shardclock_local_open(IntPtr reader);
        [DllImport(Library, CallingConvention = Cdecl), SuppressGCTransition]
        public static extern long shardclock_local_now(IntPtr local);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void shardclock_local_close(IntPtr local);
    }
}
