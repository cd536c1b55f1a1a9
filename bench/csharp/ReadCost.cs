// Times each read through the binding, in turns with the same read in a C loop, and prints the medians.
using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using Shardclock;

static class ReadCost
{
    const int Calls = 200000, Rounds = 15;

    // From c_loops.cpp.
    [DllImport("c_loops")] static extern void c_loop(string read, int calls);

    static void Main()
    {
        using (var reader = new Reader())
        using (LocalTimeline local = reader.OpenLocal())
        using (var sync = new UdpSync(Environment.GetEnvironmentVariable("SHARDCLOCK_SERVER")))
        {
            if (sync.Update(10 * ShardTime.Second) == 0) throw new TimeoutException("The server did not answer.");
            Client client = sync.Client;
            long now = UdpSync.LocalNow();
            Console.WriteLine("{0,-20} {1,8} {2,8} {3,12}", "ns a read", "C", "C#", "2 x C + 10");
            Compare("Reader.Now", () => { for (int i = 0; i < Calls; ++i) reader.Now(); });
            Compare("Reader.Read", () => { for (int i = 0; i < Calls; ++i) reader.Read(); });
            Compare("LocalTimeline.Now", () => { for (int i = 0; i < Calls; ++i) local.Now(); });
            Compare("UdpSync.Now", () => { for (int i = 0; i < Calls; ++i) sync.Now(); });
            Compare("UdpSync.Read", () => { for (int i = 0; i < Calls; ++i) sync.Read(); });
            Compare("Client.Time", () => { for (int i = 0; i < Calls; ++i) client.Time(now + i); });
            Compare("Client.Read", () => { for (int i = 0; i < Calls; ++i) client.Read(now + i); });
        }
    }

    static void Compare(string read, Action loop)
    {
        double[] c = new double[Rounds], managed = new double[Rounds];
        for (int round = 0; round < Rounds; ++round)
        {
            c[round] = NanosPerCall(() => c_loop(read, Calls));
            managed[round] = NanosPerCall(loop);
        }
        Console.WriteLine("{0,-20} {1,8:F1} {2,8:F1} {3,12:F1}", read, Median(c), Median(managed), 2 * Median(c) + 10);
    }

    static double NanosPerCall(Action loop)
    {
        var watch = Stopwatch.StartNew();
        loop();
        return watch.Elapsed.TotalMilliseconds * 1e6 / Calls;
    }

    static double Median(double[] values) => values.OrderBy(value => value).ElementAt(values.Length / 2);
}
