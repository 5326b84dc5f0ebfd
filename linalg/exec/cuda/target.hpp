// What kernels are made of under nvcc, which compiles each source once for the host and once for the GPU.
#pragma once

#define CAIRN_HD __host__ __device__ __forceinline__

#ifndef __CUDA_ARCH__
#include "linalg/exec/host/target.hpp"
#else

#include <cstdint>
#include <cstring>
#include <type_traits>

#define CAIRN_UNROLL _Pragma("unroll")
#define CAIRN_NO_UNROLL _Pragma("unroll 1")
#define CAIRN_ON_HOST(...)
#define CAIRN_ON_GPU(...) __VA_ARGS__

namespace cairn {

inline constexpr bool on_gpu = true;
inline constexpr int loads_in_flight = 4;

CAIRN_HD int lowest_set_bit(std::uint32_t bits) { return __ffs(bits) - 1; }
CAIRN_HD int count_set_bits(std::uint32_t bits) { return __popc(bits); }
CAIRN_HD std::int64_t gpu_nanoseconds() {
  std::int64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}
CAIRN_HD void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

template <class T>
CAIRN_HD T* in_register(T* address) {
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return address;
}

template <class T>
CAIRN_HD T read_once(const T& value) {
  std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t> bits;
  if constexpr (sizeof(T) == 8) {
    asm("ld.global.nc.L1::no_allocate.b64 %0, [%1];" : "=l"(bits) : "l"(&value));
  } else {
    asm("ld.global.nc.L1::no_allocate.b32 %0, [%1];" : "=r"(bits) : "l"(&value));
  }
  T read;
  memcpy(&read, &bits, sizeof(T));
  return read;
}

template <class T>
CAIRN_HD T atomic_add(T& target, std::type_identity_t<T> amount) {
  static_assert(std::is_integral_v<T>);
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(&target), static_cast<Word>(amount)));
}

template <class T>
CAIRN_HD T atomic_max(T& target, std::type_identity_t<T> value) {
  using Word = std::conditional_t<sizeof(T) == 8, long long, int>;
  return static_cast<T>(atomicMax(reinterpret_cast<Word*>(&target), static_cast<Word>(value)));
}

CAIRN_HD std::int32_t atomic_exchange(std::int32_t& target, std::int32_t value) {
  return atomicExch(&target, value);
}

template <class T>
CAIRN_HD T add_in_team(T& target, T amount) {
  return atomic_add(target, amount);
}

CAIRN_HD std::int32_t replace_in_team(std::int32_t& target, std::int32_t expected, std::int32_t desired) {
  return atomicCAS(&target, expected, desired);
}

}  // namespace cairn

#endif
