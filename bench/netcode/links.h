// The accuracy benchmark's links, and some whose trouble is over within seconds.
#pragma once

#include "bench/accuracy/links.h"

namespace shardclock::netcode_bench {

using accuracy::Dice;
using accuracy::Link;

std::vector<Link> links();
// One of them.
Link link_named(const std::string& name);

}  // namespace shardclock::netcode_bench
