using System;
using System.IO;
using System.Text;

namespace Shardclock
{
    /// <summary>The client over UDP sockets and the system's clock. It is for one thread at a time.</summary>
    public sealed class UdpSync : IDisposable
    {
        readonly Handle handle;

        /// <summary>Each server is "HOST:PORT" or "[IPV6]:PORT". Looking names up may block.</summary>
        /// <exception cref="IOException">A server is mistyped or unknown, or a field is out of range.</exception>
        public UdpSync(params string[] servers) : this(default(ClientConfig), servers) { }

        public UdpSync(ClientConfig config, params string[] servers)
        {
            if (servers == null) throw new ArgumentNullException(nameof(servers));
            foreach (string server in servers) Native.Checked(server, nameof(servers));
            var error = new byte[512];
            IntPtr opened = Native.shardclock_udp_open(servers, (uint)servers.Length, ref config, error,
                                                       (UIntPtr)error.Length);
            if (opened == IntPtr.Zero) throw new IOException(Encoding.UTF8.GetString(error).TrimEnd('\0'));
            handle = new Handle(opened, Native.shardclock_udp_close);
            // The client's handle holds this one, so the client stays valid for as long as anyone holds it.
            Client = new Client(new Handle(Native.shardclock_udp_client(opened), _ => handle.Dispose()));
        }

        /// <summary>The client inside, for the hint and the session. Disposing of either ends both.</summary>
        public Client Client { get; }

        /// <summary>The `nowNs` for that client.</summary>
        public static long LocalNow() => Native.shardclock_udp_clock();

        /// <summary>
        /// Sends what is due and takes the replies that have come; returns how many it accepted. Call it every frame.
        /// With `waitNs` above 0 it goes on for up to that long, until it has accepted one.
        /// </summary>
        public int Update(long waitNs = 0) => handle.Held(Native.shardclock_udp_update(handle.Pointer, waitNs));

        /// <summary>Shard time, or ShardTime.None.</summary>
        public long Now() => handle.Held(Native.shardclock_udp_now(handle.Pointer));

        public ClientReading Read()
        {
            handle.Held(Native.shardclock_udp_read(handle.Pointer, out ClientReading reading));
            return reading;
        }

        public void Dispose() => Client.Dispose();
    }
}
