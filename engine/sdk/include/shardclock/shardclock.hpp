// The whole C++ API. Needs C++17.
#pragma once

#include <shardclock/client.hpp>
#include <shardclock/fake_clock.hpp>
#include <shardclock/reader.hpp>
#include <shardclock/shardclock.h>
#include <shardclock/session.hpp>
#include <shardclock/timers.hpp>
