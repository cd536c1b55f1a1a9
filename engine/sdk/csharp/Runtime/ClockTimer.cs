using System;
using System.Threading;

namespace Shardclock
{
    /// <summary>What a timer runs on: a Reader, a NamedClock, or a clock of the game's own, such as a fake.</summary>
    public interface ITimerClock
    {
        /// <summary>The time, or ShardTime.None.</summary>
        long Now();

        /// <summary>Ok if the stamp is good on this clock, Unsynced if it cannot tell, or else why not.</summary>
        GameError Check(Stamp stamp);

        /// <summary>Returns the time on waking, or ShardTime.None.</summary>
        long SleepUntil(long ns, CancellationToken cancel);
    }

    /// <summary>
    /// A deadline, such as the end of a cooldown. To keep one, store its Start and its length: a fork accepts its
    /// parent's stamps only up to the fork, and the deadline may lie beyond that.
    /// </summary>
    public readonly struct ClockTimer
    {
        public readonly Stamp Start;
        public readonly long DeadlineNs;
        readonly ITimerClock clock;

        public ClockTimer(ITimerClock clock, Stamp start, long lengthNs)
        {
            if (lengthNs < 0) throw new ArgumentOutOfRangeException(nameof(lengthNs), "It is negative.");
            this.clock = Arguments.NotNull(clock, nameof(clock));
            Start = start;
            DeadlineNs = checked(start.Ns + lengthNs);
        }

        /// <summary>
        /// Whether its stamp is of another timeline or game clock, so that its deadline means nothing here. The members
        /// below then throw InvalidOperationException, as they do once a named clock is removed.
        /// </summary>
        public bool IsForeign => Clock.Check(Start) == GameError.OtherClock;

        /// <summary>0 once it has expired, and ShardTime.None while the host is unsynced.</summary>
        public long RemainingNs
        {
            get {
                long now = Clock.Now();
                if (!IsUsable() || now == ShardTime.None) return ShardTime.None;
                return now < DeadlineNs ? DeadlineNs - now : 0;
            }
        }

        public bool HasExpired => RemainingNs == 0;

        ITimerClock Clock => clock ?? throw new InvalidOperationException("The timer has no clock.");

        /// <summary>Sleeps until the deadline. Returns false if the host is unsynced before then.</summary>
        public bool Wait(CancellationToken cancel = default(CancellationToken))
        {
            bool reached = IsUsable() && Clock.SleepUntil(DeadlineNs, cancel) != ShardTime.None;
            return IsUsable() && reached;
        }

        bool IsUsable()
        {
            GameError error = Clock.Check(Start);
            if (error == GameError.Ok || error == GameError.Unsynced) return error == GameError.Ok;
            throw new InvalidOperationException($"The timer from {Start}: {error.Describe()}");
        }
    }
}
