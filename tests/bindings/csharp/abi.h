// What the assertions that HeaderCheck.cs prints are made of: whether a C# declaration fits the C one.
#pragma once

#include <shardclock/shardclock.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace csharp {

struct IntPtr {};

// A C# enumeration, which fits an enumeration or an integer of its size.
template <size_t kSize>
struct Enum {};

template <class Native, class Managed>
inline constexpr bool kFits = std::is_same_v<Native, Managed>;

template <>
inline constexpr bool kFits<char, uint8_t> = true;

template <class Native>
inline constexpr bool kFits<Native*, IntPtr> = true;

template <class Native, size_t kSize>
inline constexpr bool kFits<Native, Enum<kSize>> =
    sizeof(Native) == kSize&& std::disjunction_v<std::is_enum<Native>, std::is_integral<Native>>;

template <class Native, class Managed>
inline constexpr bool kFits<Native*, Managed*> = kFits<std::remove_const_t<Native>, Managed>;

template <class NativeResult, class... Native, class ManagedResult, class... Managed>
inline constexpr bool kFits<NativeResult(Native...), ManagedResult(Managed...)> =
    std::conjunction_v<std::bool_constant<kFits<NativeResult, ManagedResult>>,
                       std::bool_constant<kFits<Native, Managed>>...>;

}  // namespace csharp
