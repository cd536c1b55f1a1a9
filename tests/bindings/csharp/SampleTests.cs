// Unity does not run here, so the sample is driven over stand-ins for the three types that it uses.
using System;
using System.Reflection;
using System.Threading;
using Shardclock;

namespace UnityEngine
{
    public struct Quaternion
    {
        public float? Yaw;
        public static Quaternion Euler(float x, float y, float z) => new Quaternion { Yaw = y };
    }

    public class Transform
    {
        public Quaternion rotation;
    }

    public class MonoBehaviour
    {
        public readonly Transform transform = new Transform();
    }
}

static class SampleTests
{
    public static void TheSampleTurnsItsObjectOnceItHasTheTime()
    {
        const BindingFlags Private = BindingFlags.NonPublic | BindingFlags.Instance;
        var sample = new ShardClock { server = Check.Server, session = Check.Session };
        Action<string> send = message => typeof(ShardClock).GetMethod(message, Private).Invoke(sample, null);

        send("OnEnable");
        for (long end = UdpSync.LocalNow() + Check.Patience; sample.transform.rotation.Yaw == null; Thread.Sleep(10))
        {
            Check.Ordered(UdpSync.LocalNow(), end);
            send("Update");
        }
        Check.Ordered(0, (long)sample.transform.rotation.Yaw, 360);
        send("OnDisable");
    }
}
