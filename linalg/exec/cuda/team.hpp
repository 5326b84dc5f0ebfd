// A GPU's teams.
#pragma once

#include "linalg/exec/team.hpp"

namespace cairn {

// The value that the lane at distance `distance` (by exclusive or) holds.
template <class T>
CAIRN_HD T exchange_with_lane(T value, [[maybe_unused]] unsigned mask, [[maybe_unused]] int distance) {
#ifdef __CUDA_ARCH__
  static_assert(sizeof(T) % 4 == 0);
  unsigned words[sizeof(T) / 4];
  memcpy(words, &value, sizeof(T));
  CAIRN_UNROLL
  for (unsigned& word : words) word = __shfl_xor_sync(mask, word, distance);
  memcpy(&value, words, sizeof(T));
#endif
  return value;
}

// 1 to 32 neighbouring lanes of a warp; a power of two.
struct WarpTeam : TeamBase<WarpTeam> {
  int index;
  int lanes;
  unsigned mask;

  __device__ explicit WarpTeam(int size)
      : index(threadIdx.x & (size - 1)),
        lanes(size),
        mask((0xFFFFFFFFU >> (32 - size)) << (threadIdx.x & 31 & ~(size - 1))) {}
  CAIRN_HD int lane() const { return index; }
  CAIRN_HD int size() const { return lanes; }
  CAIRN_HD void sync() const {
#ifdef __CUDA_ARCH__
    if (lanes == 32) {
      __syncwarp();
    } else if (lanes > 1) {
      __syncwarp(mask);
    }
#endif
  }
  template <class T, class Op>
  CAIRN_HD T combine(T value, Op op) const {
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_integral_v<T> && sizeof(T) == 4) {  // A whole warp has one instruction for these.
      if (lanes == 32 && std::is_same_v<Op, Plus>) return __reduce_add_sync(0xFFFFFFFFU, value);
      if (lanes == 32 && std::is_same_v<Op, Larger>) return __reduce_max_sync(0xFFFFFFFFU, value);
      if (lanes == 32 && std::is_same_v<Op, Smaller>) return __reduce_min_sync(0xFFFFFFFFU, value);
    }
#endif
    butterfly(
        [&](unsigned among, int distance) { value = op(value, exchange_with_lane(value, among, distance)); });
    return value;
  }
  CAIRN_HD int sum_before(int value) const {
    int before = 0;
    butterfly([&](unsigned among, int distance) {
      const int other = exchange_with_lane(value, among, distance);
      before += (index & distance) != 0 ? other : 0;
      value += other;
    });
    return before;
  }

 private:
  // A shuffle is much cheaper with a constant mask, which is right whenever the whole warp is here.
  template <class Step>
  CAIRN_HD void butterfly([[maybe_unused]] const Step& step) const {
#ifdef __CUDA_ARCH__
    if (lanes == 1) return;
    if (__activemask() == 0xFFFFFFFFU) {
      CAIRN_NO_UNROLL
      for (int distance = 1; distance < lanes; distance *= 2) step(0xFFFFFFFFU, distance);
    } else {
      CAIRN_NO_UNROLL
      for (int distance = 1; distance < lanes; distance *= 2) step(mask, distance);
    }
#endif
  }
};

// A whole block of warps.
template <int MostLanes>
struct BlockTeam : TeamBase<BlockTeam<MostLanes>> {
  int index;
  int lanes;

  __device__ explicit BlockTeam(int size) : index(threadIdx.x), lanes(size) {}
  CAIRN_HD int lane() const { return index; }
  CAIRN_HD int size() const { return lanes; }
  CAIRN_HD void sync() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
  template <class T, class Op>
  CAIRN_HD T combine(T value, [[maybe_unused]] Op op) const {
#ifdef __CUDA_ARCH__
    __shared__ alignas(8) unsigned char memory[MostLanes / 32 * sizeof(T)];
    T* of_warp = reinterpret_cast<T*>(memory);
    value = WarpTeam(32).combine(value, op);
    if (index % 32 == 0) of_warp[index / 32] = value;
    sync();
    value = of_warp[0];
    for (int warp = 1; warp < lanes / 32; ++warp) value = op(value, of_warp[warp]);
    sync();
#endif
    return value;
  }
  CAIRN_HD int sum_before([[maybe_unused]] int value) const {
    int before = 0;
#ifdef __CUDA_ARCH__
    __shared__ int of_warp[MostLanes / 32];
    before = WarpTeam(32).sum_before(value);
    if (index % 32 == 31) of_warp[index / 32] = before + value;
    sync();
    for (int warp = 0; warp < index / 32; ++warp) before += of_warp[warp];
    sync();
#endif
    return before;
  }
};

}  // namespace cairn
