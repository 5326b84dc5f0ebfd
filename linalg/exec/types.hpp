// Index types and the views that kernels hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#include "linalg/exec/cuda/target.hpp"
#else
#include "linalg/exec/host/target.hpp"
#endif

namespace cairn {

using Index = std::int32_t;   // A row or column of one rank.
using Offset = std::int64_t;  // A count of entries or bytes.
using Global = std::int64_t;  // A row or column of the whole matrix.

// A view of memory in any space. Only code that runs in that space may index it.
template <class T>
struct Span {
  T* data = nullptr;
  Offset size = 0;

  CAIRN_HD T& operator[](Offset i) const {
#if CAIRN_BOUNDS
    if (i < 0 || i >= size) std::abort();
#endif
    return data[i];
  }
  CAIRN_HD bool empty() const { return size == 0; }
  CAIRN_HD Span first(Offset count) const { return {data, count}; }
  CAIRN_HD Span from(Offset start) const { return {data + start, size - start}; }
  template <class U>
  requires std::is_same_v<U, const T> CAIRN_HD operator Span<U>() const { return {data, size}; }
  Offset bytes() const { return size * static_cast<Offset>(sizeof(T)); }
};

// A Span parameter whose element type is deduced from another parameter.
template <class T>
using In = std::type_identity_t<Span<const T>>;

// first, first + step, ... below last.
template <class I>
struct Range {
  I first;
  I last;
  int step = 1;

  struct Iterator {
    I at;
    int step;
    CAIRN_HD I operator*() const { return at; }
    CAIRN_HD void operator++() { at += step; }
    CAIRN_HD bool operator!=(I end) const { return at < end; }
  };
  CAIRN_HD Iterator begin() const { return {first, step}; }
  CAIRN_HD I end() const { return last; }
  CAIRN_HD I size() const { return last - first; }
};

template <class I>
CAIRN_HD Range<I> below(I count) {
  return {0, count};
}

template <class T>
CAIRN_HD T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T>
CAIRN_HD T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
CAIRN_HD T ceil_div(T a, std::type_identity_t<T> b) {
  return (a + b - 1) / b;
}

template <class To, class From>
CAIRN_HD To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

// Well-mixed bits of a global index, for ties and start vectors that do not depend on the partition.
CAIRN_HD std::uint32_t scramble(Global index) {
  auto h = static_cast<std::uint32_t>(index) + 0x9E3779B9U * static_cast<std::uint32_t>((index >> 32) + 1);
  h = (h ^ (h >> 16)) * 0x7FEB352DU;
  h = (h ^ (h >> 15)) * 0x846CA68BU;
  return h ^ (h >> 16);
}

// A cheap hash whose high bits tell nearby columns apart.
CAIRN_HD std::uint32_t spread(Index column) { return static_cast<std::uint32_t>(column) * 0x9E3779B1U; }

// The first position in an ascending array whose element is not below `key`.
template <class T>
CAIRN_HD Offset lower_bound(Span<const T> sorted, std::type_identity_t<T> key) {
  Offset low = 0;
  for (Offset high = sorted.size; low < high;) {
    const Offset middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace cairn
