using System;
using System.Runtime.InteropServices;

namespace Shardclock
{
    /// <summary>
    /// The client as a state machine, for a game that carries the pings itself. `nowNs` is any monotonic local clock,
    /// such as UdpSync.LocalNow, and the same one in every call. It is for one thread at a time.
    /// </summary>
    public sealed class Client : IDisposable
    {
        public const int PacketSize = 80;

        readonly Handle handle;

        public Client(ClientConfig config = default(ClientConfig))
        {
            handle = new Handle(Native.shardclock_client_create(ref config), Native.shardclock_client_destroy);
            if (handle.IsInvalid) throw new ArgumentOutOfRangeException(nameof(config), "A field is out of range.");
        }

        internal Client(Handle handle) => this.handle = handle;

        /// <summary>
        /// If a request is due, writes its PacketSize bytes and returns the index of the server to send it to, at once.
        /// Otherwise returns -1. Call it until it does.
        /// </summary>
        public int Poll(long nowNs, Span<byte> packet)
        {
            if (packet.Length < PacketSize) throw new ArgumentException("Shorter than PacketSize.", nameof(packet));
            return handle.Held(Native.shardclock_client_poll(handle.Pointer, nowNs, ref packet[0]));
        }

        /// <summary>The local time at which the next request is due.</summary>
        public long NextPoll => handle.Held(Native.shardclock_client_next_poll(handle.Pointer));

        /// <summary>Takes any bytes. `arrivedNs` should be near their arrival, and must not be earlier.</summary>
        public Outcome Receive(ReadOnlySpan<byte> bytes, long arrivedNs) =>
            handle.Held(Native.shardclock_client_receive(handle.Pointer, ref MemoryMarshal.GetReference(bytes),
                                                         (UIntPtr)bytes.Length, arrivedNs));

        /// <summary>For a reply known only to have come between two times, such as since the last frame.</summary>
        public Outcome ReceiveBetween(ReadOnlySpan<byte> bytes, long earliestNs, long latestNs) =>
            handle.Held(Native.shardclock_client_receive_between(handle.Pointer, ref MemoryMarshal.GetReference(bytes),
                                                                 (UIntPtr)bytes.Length, earliestNs, latestNs));

        /// <summary>The shard time of a past or future local time, or ShardTime.None.</summary>
        public long TimeAt(long localNs) => handle.Held(Native.shardclock_client_time_at(handle.Pointer, localNs));

        /// <summary>Shard time, or ShardTime.None. It goes back only in a step, even if `nowNs` does.</summary>
        public long Time(long nowNs) => handle.Held(Native.shardclock_client_time(handle.Pointer, nowNs));

        public ClientReading Read(long nowNs)
        {
            handle.Held(Native.shardclock_client_read(handle.Pointer, nowNs, out ClientReading reading));
            return reading;
        }

        public ServerStatus Server(int index)
        {
            int result = Native.shardclock_client_server(handle.Pointer, (uint)index, out ServerStatus status);
            if (handle.Held(result) != 0) throw new ArgumentOutOfRangeException(nameof(index), "No such server.");
            return status;
        }

        /// <summary>How many replies have ended so.</summary>
        public ulong Count(Outcome outcome) => handle.Held(Native.shardclock_client_count(handle.Pointer, outcome));

        /// <summary>Gives a time at once, from a stamp in the login reply, unless there is one already.</summary>
        public void Hint(long shardNs, TickRate rate, long nowNs)
        {
            int result = Native.shardclock_client_hint(handle.Pointer, shardNs, rate.Ticks, rate.Seconds, nowNs);
            if (handle.Held(result) != 0) throw new ArgumentException("The hint's time or tick rate is out of range.");
        }

        /// <summary>Signs requests from now on, with the text that the login server minted.</summary>
        public void SetSession(string session)
        {
            int result = Native.shardclock_client_set_session(handle.Pointer, Native.Utf8(session, nameof(session)));
            if (handle.Held(result) != 0) throw new ArgumentException("The text is not a session.", nameof(session));
        }

        /// <summary>The time to claim for an input, or ShardTime.None. It goes back only on a new timeline.</summary>
        public long InputStamp(long nowNs) => handle.Held(Native.shardclock_client_input_stamp(handle.Pointer, nowNs));

        /// <summary>Reports the time of a snapshot that has come. No later input stamp is before it.</summary>
        public void SawServerTime(long shardNs)
        {
            Native.shardclock_client_saw_server_time(handle.Pointer, shardNs);
            GC.KeepAlive(handle);
        }

        /// <summary>Starts again with so many other servers, and keeps the time.</summary>
        public void ReplaceServers(int count)
        {
            int result = Native.shardclock_client_replace_servers(handle.Pointer, (uint)count);
            if (handle.Held(result) != 0) throw new ArgumentOutOfRangeException(nameof(count), "From 1 to 16.");
        }

        /// <summary>
        /// Call it when the device wakes or changes network. Until the next reply, the bound has no upper limit.
        /// </summary>
        public void Resync()
        {
            Native.shardclock_client_resync(handle.Pointer);
            GC.KeepAlive(handle);
        }

        public void Dispose() => handle.Dispose();
    }
}
