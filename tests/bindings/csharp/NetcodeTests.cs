// Sessions, the responder, and what C# adds to the pacer and the referee.
using System;
using System.IO;
using Shardclock;
using static Check;

static class NetcodeTests
{
    const long Second = ShardTime.Second;

    public static void TheDaemonAcceptsAMintedSession()
    {
        var reader = new Reader();
        using (var sync = new UdpSync(Server))
        {
            sync.Client.SetSession(Sessions.Mint(TokenKey + "\r\n", 42, reader.Now() + 10 * Patience));
            Equal(1, sync.Update(Patience));
        }
    }

    public static void AResponderSyncsAClientAndNamesItsSession()
    {
        var packet = new byte[Client.PacketSize];
        var reader = new Reader();
        var responder = new Responder(reader, TokenKey);
        using (var client = new Client())
        {
            client.SetSession(Sessions.Mint(TokenKey, ulong.MaxValue, reader.Now() + 10 * Patience));
            client.Poll(0, packet);
            long before = reader.Now(), arrived = responder.Arrival(0);
            Equal(Refusal.Answered, responder.Respond(packet, arrived, packet, out ulong id));
            long after = reader.Now();
            Equal(ulong.MaxValue, id);
            Ordered(before, arrived, after);
            Equal(Outcome.Accepted, client.Receive(packet, after - before + ShardTime.Millisecond));
        }
    }

    public static void AResponderSaysWhyItRefuses()
    {
        var reader = new Reader();
        var keyless = new Responder(reader);
        using (var keyed = new Responder(reader, TokenKey))
        {
            Equal(Refusal.Answered, Ask(keyless, null));
            Equal(Refusal.UnknownKey, Ask(keyless, Session));
            Equal(Refusal.TokenRequired, Ask(keyed, null));
            Equal(Refusal.Expired, Ask(keyed, Sessions.Mint(TokenKey, 1, 1)));
            string wrongKey = Daemon.Command($"token --token-key --key-file \"{Daemon.NewKeyFile()}\"");
            string session = Sessions.Mint(wrongKey, 1, reader.Now() + 10 * Patience);
            Equal(Refusal.BadMac, Ask(keyed, session));
            keyed.AddKey(wrongKey);
            Equal(Refusal.Answered, Ask(keyed, session));
            Equal(Refusal.TooShort, keyed.Respond(null, ShardTime.None, new byte[Client.PacketSize], out ulong _));
            Action fill = () =>
            {
                for (int id = 2; id <= 5; ++id) keyed.AddKey(TokenKey.Replace(":1:", $":{id}:"));
            };
            Throws<InvalidOperationException>("four keys", fill);
        }
    }

    public static void BadInputIsRefusedWithItsCause()
    {
        var reader = new Reader();
        Throws<ArgumentException>("not a token key", () => Sessions.Mint(Session, 1, 1));
        Throws<ArgumentNullException>(() => Sessions.Mint(null, 1, 1));
        Throws<ArgumentOutOfRangeException>("not positive", () => Sessions.Mint(TokenKey, 1, ShardTime.None + Second));
        Throws<ArgumentException>("not a token key", () => new Responder(reader, ""));
        Throws<ArgumentException>("not a token key", () => new Responder(reader).AddKey(Session));
        Throws<ArgumentNullException>(() => new Responder(reader, null)); // A missing key must not turn sessions off.
        Throws<ArgumentNullException>(() => new Responder(null));
        Throws<ArgumentException>("80 bytes", () => new Responder(reader).Respond(null, 0, new byte[79], out ulong _));
        reader.Dispose();
        Throws<ObjectDisposedException>("Reader", () => new Responder(reader));

        Throws<ArgumentOutOfRangeException>(() => new Pacer((PacedStream)2));
        Throws<ArgumentNullException>(() => new Pacer(PacedStream.Inputs).GameTime((GameClock)null, 0));
        Throws<ArgumentException>("172 bytes", () => new Referee().Save(new byte[Referee.StateSize - 1]));
        Throws<InvalidDataException>("damaged", () => new Referee().Restore(null));
    }

    public static void TheRangesInMessagesAreTheLibrarys()
    {
        Range(new Pacer(PacedStream.Inputs).SetPenalty, ShardTime.Millisecond / 10, Second, "From 0.1 ms to 1 s");
        Range(new Referee().SetCap, 0, 10 * Second, "From 0 to 10 s");
    }

    public static void AJudgementTellsBrokenRulesFromSuspicions()
    {
        var referee = new Referee();
        const long Step = Second / 10, Warm = 60 * Second;
        for (long now = 0; now < Warm; now += Step) Equal(Findings.None, referee.Judge(now, now, now - Step).Findings);
        Judgement back = referee.Judge(Warm - Second, Warm, ShardTime.None);
        Equal((Findings.WentBack, true, false), (back.Findings, back.BreaksARule, back.IsSuspicious));
        Judgement fast = referee.Judge(Warm + 5 * Second, Warm + Step, ShardTime.None, InputTraits.Shot);
        Equal((Findings.FastClock, false, true), (fast.Findings, fast.BreaksARule, fast.IsSuspicious));
    }

    public static void ATickMakesNoGarbage()
    {
        byte[] packet = new byte[Client.PacketSize], reply = new byte[Client.PacketSize];
        var state = new byte[Referee.StateSize];
        var clock = new GameClock(1, 0);
        var holder = new GameClockHolder();
        long now = 0;
        var reader = new Reader();
        var responder = new Responder(reader);
        var client = new Client();
        var pacer = new Pacer(PacedStream.Inputs);
        using (var referee = new Referee())
        {
            client.Poll(0, packet);
            Action tick = () =>
            {
                now += Second / 30;
                That(responder.Respond(packet, responder.Arrival(0), reply, out ulong _) == Refusal.Answered,
                     "it answers");
                pacer.Sample(now - ShardTime.Millisecond, now, now);
                pacer.GameTime(holder, now);
                That(pacer.GameTime(clock, now) == pacer.Time(now) && pacer.LateShare <= 1, "the clock is at rate 1");
                referee.SetCap(pacer.DelayNs + pacer.IntervalNs + pacer.JitterNs);
                referee.Judge(now - referee.AllowanceNs, now, ShardTime.None, InputTraits.Shot);
                referee.Restore(state.AsSpan(0, referee.Save(state)));
            };
            MakesNoGarbage(tick);
        }
    }

    static void Range(Action<long> set, long least, long most, string message)
    {
        set(least);
        set(most);
        Throws<ArgumentOutOfRangeException>(message, () => set(least - 1));
        Throws<ArgumentOutOfRangeException>(message, () => set(most + 1));
    }

    static Refusal Ask(Responder responder, string session)
    {
        var packet = new byte[Client.PacketSize];
        using (var client = new Client())
        {
            if (session != null) client.SetSession(session);
            client.Poll(0, packet);
        }
        return responder.Respond(packet, ShardTime.None, packet, out ulong _);
    }
}
