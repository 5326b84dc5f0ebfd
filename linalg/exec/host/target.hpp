// What kernels are made of on a CPU. cuda/target.hpp has the same names for a GPU.
#pragma once

#include <cstdint>
#include <type_traits>

#ifndef CAIRN_HD
#define CAIRN_HD inline
#endif
#define CAIRN_UNROLL
#define CAIRN_NO_UNROLL
// Statements that only one target's compiler may see.
#define CAIRN_ON_HOST(...) __VA_ARGS__
#define CAIRN_ON_GPU(...)

namespace cairn {

inline constexpr bool on_gpu = false;
// How many of a row's loads a lane starts before it uses the first. A CPU overlaps them by itself.
inline constexpr int loads_in_flight = 1;

CAIRN_HD int lowest_set_bit(std::uint32_t bits) { return __builtin_ctz(bits); }
CAIRN_HD int count_set_bits(std::uint32_t bits) { return __builtin_popcount(bits); }

// Starts to load a line into the cache; on a GPU that is the L2.
CAIRN_HD void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC drops calls to a function that only prefetches.
}

// An address in a device's memory that nvcc is to keep, and not form again from its terms at each use.
template <class T>
CAIRN_HD T* in_register(T* address) {
  return address;
}

// Reads 4 or 8 bytes that the kernel does not write, and leaves a GPU's L1 cache to other data.
template <class T>
CAIRN_HD T read_once(const T& value) {
  return value;
}

// Returns the old value. Integers only, so that the order of arrival cannot change a total.
template <class T>
CAIRN_HD T atomic_add(T& target, std::type_identity_t<T> amount) {
  static_assert(std::is_integral_v<T>);
  return __atomic_fetch_add(&target, amount, __ATOMIC_RELAXED);
}

// Returns the old value. For signed integers.
template <class T>
CAIRN_HD T atomic_max(T& target, std::type_identity_t<T> value) {
  T old = __atomic_load_n(&target, __ATOMIC_RELAXED);
  while (old < value &&
         !__atomic_compare_exchange_n(&target, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return old;
}

// Returns the old value.
CAIRN_HD std::int32_t atomic_exchange(std::int32_t& target, std::int32_t value) {
  return __atomic_exchange_n(&target, value, __ATOMIC_RELAXED);
}

// These two are atomic only among a team's lanes, which on a CPU never run at once.
template <class T>
CAIRN_HD T add_in_team(T& target, T amount) {
  const T old = target;
  target += amount;
  return old;
}

CAIRN_HD std::int32_t replace_in_team(std::int32_t& target, std::int32_t expected, std::int32_t desired) {
  const std::int32_t old = target;
  if (old == expected) target = desired;
  return old;
}

}  // namespace cairn
