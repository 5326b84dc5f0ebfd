// A team is the lanes that share a row. Every lane must reach each of its sync, sum, max and min calls.
// Their results do not depend on timing.
#pragma once

#include "amg/core/checking.hpp"
#include "amg/core/types.hpp"

namespace cairn {

// Returns the old value. Integers only, so that the order of arrival cannot change a total.
template <class T>
CAIRN_HD T atomic_add(T& target, std::type_identity_t<T> amount) {
  static_assert(std::is_integral_v<T>);
#ifdef __CUDA_ARCH__
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(&target), static_cast<Word>(amount)));
#else
  return __atomic_fetch_add(&target, amount, __ATOMIC_RELAXED);
#endif
}

struct Plus {
  template <class T>
  CAIRN_HD T operator()(T a, T b) const {
    return a + b;
  }
};
struct Larger {
  template <class T>
  CAIRN_HD T operator()(T a, T b) const {
    return larger(a, b);
  }
};
struct Smaller {
  template <class T>
  CAIRN_HD T operator()(T a, T b) const {
    return smaller(a, b);
  }
};
struct Merged {
  template <class Sum>
  CAIRN_HD Sum operator()(Sum a, const Sum& b) const {
    a.merge(b);
    return a;
  }
};

// What follows from a team's lane(), size() and combine().
template <class Self>
struct TeamBase {
  CAIRN_HD bool leads() const { return self().lane() == 0; }
  template <class I>
  CAIRN_HD Range<I> share(Range<I> range) const {
    return {static_cast<I>(range.first + self().lane() * range.step), range.last, self().size() * range.step};
  }
  template <class T>
  CAIRN_HD T sum(T value) const {
    return self().combine(value, Plus{});
  }
  template <class T>
  CAIRN_HD T max(T value) const {
    return self().combine(value, Larger{});
  }
  template <class T>
  CAIRN_HD T min(T value) const {
    return self().combine(value, Smaller{});
  }
  template <class Sum>
  CAIRN_HD Sum merge(Sum value) const {
    return self().combine(value, Merged{});
  }
  CAIRN_HD bool any(bool value) const { return max(static_cast<int>(value)) != 0; }

  // Atomic among the team's lanes, on its scratch memory. Both return the old value.
  template <class T>
  CAIRN_HD T add(T& target, std::type_identity_t<T> amount) const {
#ifdef __CUDA_ARCH__
    return atomic_add(target, amount);
#else
    const T old = target;
    target += amount;
    return old;
#endif
  }
  CAIRN_HD Index replace(Index& target, Index expected, Index desired) const {
#ifdef __CUDA_ARCH__
    return atomicCAS(&target, expected, desired);
#else
    const Index old = target;
    if (old == expected) target = desired;
    return old;
#endif
  }

 private:
  CAIRN_HD const Self& self() const { return static_cast<const Self&>(*this); }
};

// The host's team.
struct LoneTeam : TeamBase<LoneTeam> {
  CAIRN_HD static int lane() { return 0; }
  CAIRN_HD static int size() { return 1; }
  CAIRN_HD void sync() const {}
  // The sum over the lanes before this one.
  CAIRN_HD static int sum_before(int /*value*/) { return 0; }
  template <class T, class Op>
  CAIRN_HD T combine(T value, Op /*op*/) const {
    return value;
  }
};

struct CheckingTeam : TeamBase<CheckingTeam> {
  int index;

  CAIRN_HD int lane() const { return index; }
  CAIRN_HD static int size() { return checking::lanes; }
  CAIRN_HD void sync() const {
#ifndef __CUDA_ARCH__
    checking::barrier();
#endif
  }
  template <class T, class Op>
  CAIRN_HD T combine(T value, [[maybe_unused]] Op op) const {
#ifndef __CUDA_ARCH__
    static T offered[checking::lanes];
    offered[index] = value;
    sync();
    value = offered[0];
    for (int lane = 1; lane < size(); ++lane) value = op(value, offered[lane]);
    sync();
#endif
    return value;
  }
  CAIRN_HD int sum_before(int value) const {
    int before = 0;
    for (int lane = 1; lane < size(); ++lane) {
      const int total = sum(index < lane ? value : 0);
      if (index == lane) before = total;
    }
    return before;
  }
};

#ifdef __CUDACC__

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
struct BlockTeam : TeamBase<BlockTeam> {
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
    __shared__ alignas(8) unsigned char memory[8 * sizeof(T)];  // Blocks have at most 8 warps.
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
};

#endif

}  // namespace cairn
