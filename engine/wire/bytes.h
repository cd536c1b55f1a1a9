// Words in packets. Everything under engine/wire is freestanding, so that the same code compiles to BPF.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __bpf__
// The verifier follows packet pointers best in one flat function.
#define SHARDCLOCK_INLINE inline __attribute__((always_inline))
#else
#include <bit>
#include <cstring>
static_assert(std::endian::native == std::endian::little, "packets and stored files are read as little-endian words");
#if defined(__GNUC__)
#define SHARDCLOCK_INLINE inline __attribute__((always_inline))
#else
#define SHARDCLOCK_INLINE inline
#endif
#endif

namespace shardclock {

// The BPF back end would copy unaligned words byte by byte; x86-64 and arm64 kernels accept them whole.
template <class Word>
SHARDCLOCK_INLINE Word load(const uint8_t* from) {
  Word word;
#ifdef __bpf__
  __builtin_memcpy(&word, __builtin_assume_aligned(from, sizeof word), sizeof word);
#else
  std::memcpy(&word, from, sizeof word);
#endif
  return word;
}

template <class Word>
SHARDCLOCK_INLINE void store(uint8_t* to, Word word) {
#ifdef __bpf__
  __builtin_memcpy(__builtin_assume_aligned(to, sizeof word), &word, sizeof word);
#else
  std::memcpy(to, &word, sizeof word);
#endif
}

}  // namespace shardclock
