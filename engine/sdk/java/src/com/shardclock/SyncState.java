package com.shardclock;

/** Whether a host has time. */
public enum SyncState {
    // The order is that of shardclock_state.
    /** It has no time. */
    UNSYNCED,
    /** It has time. */
    SYNCED,
    /** Time goes on without its source, and the bound widens. */
    HOLDOVER
}
