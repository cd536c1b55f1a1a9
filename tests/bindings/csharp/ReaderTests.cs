using System;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Shardclock;
using static Check;

static class ReaderTests
{
    public static void AReadingHoldsTheDaemonsClock()
    {
        using (var reader = new Reader(Environment.GetEnvironmentVariable("SHARDCLOCK_RUN_DIR")))
        {
            long before = reader.Now();
            Reading now = reader.Read();
            Ordered(0, before, now.ShardNs, reader.Now());
            Ordered(now.EarliestNs, now.ShardNs, now.LatestNs);
            That(now.State != State.Unsynced, "it has a time");
            Equal(new TickRate(64), now.TickRate);
            long utc = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds() * ShardTime.Millisecond;
            Ordered(utc - Patience, now.UtcNs, utc + Patience);
        }
    }

    public static void TicksAreExactBeyondWhatADoubleHolds()
    {
        var rate = new TickRate(30000, 1001);
        const long Tick = 3000000000, Start = 100100000 * ShardTime.Second;
        Equal(Start, rate.TimeOf(Tick));
        Equal(Tick, rate.TickAt(Start));
        Equal(Tick - 1, rate.TickAt(Start - 1));
    }

    public static void SleepingEndsNoEarlierThanItsDeadline()
    {
        using (var reader = new Reader())
        {
            long deadline = reader.Now() + 20 * ShardTime.Millisecond;
            Ordered(deadline, reader.SleepUntil(deadline), reader.Now());
        }
    }

    public static void ALocalTimelineOutlivesItsReader()
    {
        LocalTimeline local = null;
        RunAndCollect(() => { using (var owner = new Reader()) local = owner.OpenLocal(); });
        using (var reader = new Reader())
        {
            Ordered(reader.Now() - ShardTime.Millisecond, local.Now(), reader.Now() + ShardTime.Millisecond);
        }
        local.Dispose();
        Throws<ObjectDisposedException>(() => local.Now());
    }

    public static void ReadsMakeNoGarbage()
    {
        using (var reader = new Reader())
        using (LocalTimeline local = reader.OpenLocal())
        {
            MakesNoGarbage(() => reader.Read().TickRate.TimeOf(reader.Now() - local.Now()));
            Throws<Exception>(() => MakesNoGarbage(() => reader.Now().ToString())); // The check can fail.
        }
    }

    public static void AMissingDaemonIsToldFromOtherFaults()
    {
        string missing = Path.Combine(Environment.GetEnvironmentVariable("SHARDCLOCK_RUN_DIR"), "späť");
        That(Throws<FileNotFoundException>(() => new Reader(missing)).Contains(missing), "the directory is named");
        That(Throws<IOException>(() => new Reader("/dev/null")).Contains("Not a directory"), "the cause is given");
    }

    public static void DisposalWaitsForAThreadThatIsInACall()
    {
        var reader = new Reader();
        long deadline = reader.Now() + 500 * ShardTime.Millisecond;
        Task sleeper = Task.Run(() =>
        {
            Throws<ObjectDisposedException>(() => { while (true) Ordered(deadline, reader.SleepUntil(deadline)); });
        });
        Thread.Sleep(100); // Any order is right; this makes the one that matters likely.
        reader.Dispose();
        RunAndCollect(() => { });
        sleeper.Wait();
    }

    public static void TheCollectorUnmapsTheClock()
    {
        Func<int> mapped = () => File.ReadLines("/proc/self/maps").Count(line => line.Contains("/run/clock"));
        using (new Reader()) Ordered(1, mapped());
        RunAndCollect(() => { for (int i = 0; i < 100; ++i) new Reader().Dispose(); });
        Ordered(mapped(), 20); // Mono scans stacks conservatively, so it may keep a few.
    }
}
