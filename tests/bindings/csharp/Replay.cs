// Makes the calls of tests/bindings/ports/transcript.cpp through the binding, and prints what they gave in the same
// form.
using System;
using System.Linq;
using Shardclock;

static class Replay
{
    public static int Run()
    {
        Client client = null;
        var packet = new byte[Client.PacketSize];
        for (string line; (line = Console.ReadLine()) != null;)
        {
            string[] words = line.Split(' ');
            Func<int, long> number = index => long.Parse(words[index]);
            long now = number(1);
            switch (words[0])
            {
                case "create":
                    client = new Client(new ClientConfig {
                        Servers = (uint)number(1),
                        Filter = (Filter)number(2),
                        Seed0 = (ulong)number(3),
                        Seed1 = (ulong)number(4),
                    });
                    break;
                case "hint": client.Hint(number(2), new TickRate((uint)number(3), (uint)number(4)), now); break;
                case "poll":
                    int server = client.Poll(now, packet);
                    line = $"poll {now} {server} {string.Concat(packet.Select(b => b.ToString("x2")))}";
                    break;
                case "receive":
                    packet = packet.Select((_, i) => Convert.ToByte(words[2].Substring(2 * i, 2), 16)).ToArray();
                    line = $"receive {now} {words[2]} {(int)client.ReceiveBetween(packet, number(4), now)} {words[4]}";
                    break;
                default:
                    ClientReading r = client.Read(now);
                    Check.Equal(r.ShardNs, client.Time(now));
                    line = $"read {now} {r.ShardNs} {r.EarliestNs} {r.LatestNs} {r.UtcNs} {r.RttNs} {r.Tick} " +
                           $"{(int)r.State} {r.Steps}";
                    break;
            }
            Console.WriteLine(line);
        }
        return 0;
    }
}
