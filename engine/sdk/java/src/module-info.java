/** One timeline for an MMO shard cluster: the game server's side. */
module com.shardclock {
    exports com.shardclock;
}
