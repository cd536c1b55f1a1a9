#pragma once

#include <unistd.h>

#include <cstdint>

#include "engine/os/descriptor.h"

namespace shardclock {

// From the kernel's generator, so fit for keys. Never 0, which ids keep for "none".
inline uint64_t random_word() {
  uint64_t word = 0;
  while (word == 0) checked(getentropy(&word, sizeof word), "cannot get random bytes");
  return word;
}

}  // namespace shardclock
