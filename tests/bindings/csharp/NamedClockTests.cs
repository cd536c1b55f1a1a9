using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Shardclock;
using static Check;

static class NamedClockTests
{
    public static void APlayerReadsTheSameTimeFromItsBytes()
    {
        var bytes = new byte[GameClock.Size];
        NamedClock world = Create("bytes");
        NamedReading now = world.Read();
        Equal(GameClock.Size, world.Encode(bytes));
        GameClock players = GameClock.Decode(bytes);
        Equal(now.GameNs, players.At(now.ShardNs));
        Equal((world.Id, world.Revision), (now.Id, now.Revision));
        Equal((world.Id, world.Revision), (players.Id, players.Revision));
        Equal((GameRate.Normal, false), (now.Rate, now.IsHolding));
        Equal(now.ShardNs + ShardTime.Second, world.When(now.GameNs + ShardTime.Second));
        Ordered(now.GameNs, world.Now());
        Equal(GameError.Ok, world.Check(now.ToStamp()));
        Equal(GameError.OtherClock, world.Check(new Stamp(world.Id ^ 1, 0)));
        Throws<ArgumentException>("160 bytes", () => world.Encode(new byte[GameClock.Size - 1]));
    }

    public static void ATimerWaitsThroughAPause()
    {
        NamedClock world = Create("pause");
        ulong revision = world.Revision;
        Daemon.Command("clock pause pause --in 250ms");
        That(world.Revision != revision, "the change shows");
        That(SpinWait.SpinUntil(() => world.Read().Rate == GameRate.Paused, LongTimeout), "it pauses");

        var timer = new ClockTimer(world, world.Read().ToStamp(), ShardTime.Second);
        Task<bool> waiter = Task.Run(() => timer.Wait());
        var source = new CancellationTokenSource();
        Interrupts<OperationCanceledException>(source.Cancel, () => timer.Wait(source.Token));
        using (var reader = new Reader())
        {
            NamedClock same = reader.OpenNamed("pause");
            Interrupts<ObjectDisposedException>(same.Dispose, () => same.SleepUntil(timer.DeadlineNs));
        }
        Equal(ShardTime.None, world.When(timer.DeadlineNs));
        Equal((false, ShardTime.Second), (waiter.IsCompleted, timer.RemainingNs));

        Daemon.Command("clock rate pause 10 --in 250ms");
        That(waiter.Wait(LongTimeout) && waiter.Result && timer.HasExpired, "the timer ends");
    }

    public static void ARemovedClockHasNoTime()
    {
        NamedClock world = Create("removed");
        var timer = new ClockTimer(world, world.Read().ToStamp(), 100 * Patience);
        Interrupts<InvalidOperationException>(() => Daemon.Command("clock remove removed"), () => timer.Wait());
        Equal((ShardTime.None, 0UL), (world.Now(), world.Revision));
        Equal(ShardTime.None, world.Read(out GameError error).GameNs);
        Equal(GameError.NoSuchClock, error);
        Equal(0, world.Encode(new byte[GameClock.Size]));
        Throws<InvalidOperationException>("no time", () => world.Read().ToStamp());
        using (var reader = new Reader())
        {
            Throws<KeyNotFoundException>("removed: there is no such clock", () => reader.OpenNamed("removed"));
            Throws<ArgumentNullException>(() => reader.OpenNamed(null));
            Throws<ArgumentException>(() => reader.OpenNamed("bytes\0"));
        }
    }

    public static void ATickMakesNoGarbage()
    {
        var bytes = new byte[GameClock.Size];
        NamedClock world = Create("garbage");
        Action tick = () =>
        {
            var timer = new ClockTimer(world, world.Read().ToStamp(), 0);
            That(timer.HasExpired && !timer.IsForeign && timer.Wait(), "it has expired");
            if (world.Revision != 0) world.Encode(bytes);
        };
        MakesNoGarbage(tick);
        MakesNoGarbage(() => world.SleepUntil(world.Now() + ShardTime.Millisecond), 5);
    }

    // Each outlives its reader.
    static NamedClock Create(string name)
    {
        Daemon.Command("clock create " + name);
        NamedClock clock = null;
        Action use = () =>
        { using (var reader = new Reader()) clock = reader.OpenNamed(name); };
        RunAndCollect(use);
        That(SpinWait.SpinUntil(() => clock.Now() > 0, LongTimeout), "it starts");
        return clock;
    }
}
