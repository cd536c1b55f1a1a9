/* The whole C API. */
#ifndef SHARDCLOCK_SHARDCLOCK_H
#define SHARDCLOCK_SHARDCLOCK_H

#include <shardclock/reader.h>
#include <shardclock/types.h>

#endif
