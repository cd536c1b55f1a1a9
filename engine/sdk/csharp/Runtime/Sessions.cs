using System;

namespace Shardclock
{
    /// <summary>For the game's login server. Any thread may call it.</summary>
    public static class Sessions
    {
        const int TextSize = 76;

        /// <summary>
        /// Makes the player's secret, to be sent over the encrypted login channel and given to Client.SetSession.
        /// `tokenKey` is what `shardclock token --token-key` prints. Give every player a different `id`.
        /// </summary>
        /// <exception cref="ArgumentException">The key is no token key, or the expiry is not positive.</exception>
        public static string Mint(string tokenKey, ulong id, long expiryShardNs)
        {
            var session = new byte[TextSize];
            byte[] key = Arguments.Utf8(tokenKey, nameof(tokenKey));
            if (Native.shardclock_session_mint(key, id, expiryShardNs, session) == 0) return LibraryText.From(session);
            // On Windows the runtime cannot see errno.
            if (expiryShardNs > 0) throw Errors.BadTokenKey(nameof(tokenKey));
            throw new ArgumentOutOfRangeException(nameof(expiryShardNs),
                                                  "It is not positive. Does the host have time?");
        }
    }
}
