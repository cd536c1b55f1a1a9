using Shardclock;
using UnityEngine;

// Turns its object once in four seconds of shard time, so that every player sees it at the same angle.
public sealed class ShardClock : MonoBehaviour
{
    const long Turn = 4 * ShardTime.Second;

    public string server = "127.0.0.1:12300";
    public string session = ""; // From the login server, if the shard requires one.

    UdpSync sync;

    void OnEnable()
    {
        sync = new UdpSync(server);
        if (!string.IsNullOrEmpty(session)) sync.Client.SetSession(session);
    }

    void OnDisable()
    {
        sync?.Dispose();
        sync = null;
    }

    void OnApplicationPause(bool paused)
    {
        if (!paused) sync?.Client.Resync();
    }

    void Update()
    {
        if (sync == null) return; // The server's name was not found, and Unity has logged why.
        sync.Update();
        long now = sync.Now();
        if (now == ShardTime.None) return;
        // Take the remainder first: a float cannot hold the whole time.
        transform.rotation = Quaternion.Euler(0, 360f * (now % Turn) / Turn, 0);
    }
}
