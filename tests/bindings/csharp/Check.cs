using System;
using System.Threading.Tasks;
using Shardclock;

static class Check
{
    // The stage's daemon requires a session, and ticks 64 times a second.
    public static readonly string Server = Environment.GetEnvironmentVariable("SHARDCLOCK_SERVER");
    public static readonly string Session = Environment.GetEnvironmentVariable("SHARDCLOCK_SESSION");
    public const long Patience = 60 * ShardTime.Second;

    public static void That(bool holds, string what)
    {
        if (!holds) throw new Exception("expected that " + what);
    }

    public static void Equal<T>(T expected, T actual) => That(expected.Equals(actual), $"{actual} is {expected}");

    public static void Ordered(params long[] values)
    {
        for (int i = 1; i < values.Length; ++i) That(values[i - 1] <= values[i], string.Join(" <= ", values));
    }

    // Returns the exception's message.
    public static string Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            return exception.Message;
        }
        throw new Exception($"expected {typeof(T).Name}");
    }

    public static void MakesNoGarbage(Action frame)
    {
        frame(); // Compiles it.
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < 10000; ++i) frame();
        Equal(before, GC.GetAllocatedBytesForCurrentThread());
    }

    // On a thread of its own, so that no stale stack slot keeps what it made from the collector.
    public static void RunAndCollect(Action action)
    {
        Task.Factory.StartNew(action, TaskCreationOptions.LongRunning).Wait();
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    public static UdpSync Synced()
    {
        var sync = new UdpSync(Server);
        sync.Client.SetSession(Session);
        That(sync.Update(Patience) > 0, "the server answers");
        return sync;
    }
}
