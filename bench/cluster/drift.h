#pragma once

#include "engine/time/time.h"

namespace shardclock {

// What a crystal that is `ppm` fast reads. It depends on nothing else, so every process of a host agrees.
constexpr Nanos drifted(Nanos raw, int ppm) { return raw + Rate::from_ppm(ppm).gain(raw); }

}  // namespace shardclock
