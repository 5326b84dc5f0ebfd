// The sizes of small dense blocks. Kernels are compiled for the usual ones, and once more for any other.
#pragma once

#include "linalg/exec/types.hpp"

namespace cairn {

inline constexpr int largest_block = 12;
inline constexpr int any_size = 0;

template <int N>
struct BlockSize {
  static constexpr int most = N == any_size ? largest_block : N;  // For the kernel's arrays.
  int given = N;

  CAIRN_HD operator int() const { return N == any_size ? given : N; }
};

// launch(size) for square blocks.
template <class Launch>
auto with_size(int size, const Launch& launch) {
  if (size == 1) return launch(BlockSize<1>{});
  if (size == 2) return launch(BlockSize<2>{});
  if (size == 3) return launch(BlockSize<3>{});
  if (size == 6) return launch(BlockSize<6>{});
  return launch(BlockSize<any_size>{size});
}

// launch(height, width) for the blocks of a prolongator: the unknowns of a fine node by those of a coarse
// one.
template <class Launch>
auto with_sizes(int height, int width, const Launch& launch) {
  if (height == 2 && width == 3) return launch(BlockSize<2>{}, BlockSize<3>{});
  if (height == 3 && width == 6) return launch(BlockSize<3>{}, BlockSize<6>{});
  if (height == width) return with_size(height, [&](auto size) { return launch(size, size); });
  return launch(BlockSize<any_size>{height}, BlockSize<any_size>{width});
}

// Reads one row of an array whose rows all have `size` numbers. An even size is read in pairs.
template <int N, class T, class U>
CAIRN_HD void load_row(BlockSize<N> size, Span<const T> rows, Offset row, U* to) {
  if constexpr (on_gpu && N != any_size && N % 2 == 0) {
    struct alignas(2 * sizeof(T)) Pair {
      T first, second;
    };
    CAIRN_UNROLL
    for (int c = 0; c < N; c += 2) {
      const Pair pair = *reinterpret_cast<const Pair*>(&rows[row * N + c]);
      to[c] = pair.first;
      to[c + 1] = pair.second;
    }
  } else {
    CAIRN_UNROLL
    for (int c = 0; c < size; ++c) to[c] = rows[row * size + c];
  }
}

// A block that a lane holds while it works on it. It starts as zero.
template <int H, int W, class T = double>
struct SmallMatrix {
  BlockSize<H> height;
  BlockSize<W> width;
  T at[BlockSize<H>::most][BlockSize<W>::most];

  CAIRN_HD SmallMatrix(BlockSize<H> rows, BlockSize<W> columns) : height(rows), width(columns) {
    each([&](int r, int c) { at[r][c] = 0; });
  }
  CAIRN_HD T* operator[](int r) { return at[r]; }

  // visit(row, column) for every entry.
  template <class Visit>
  CAIRN_HD void each(const Visit& visit) const {
    CAIRN_UNROLL
    for (int r = 0; r < height; ++r) {
      CAIRN_UNROLL
      for (int c = 0; c < width; ++c) visit(r, c);
    }
  }
  CAIRN_HD void add_outer_product(const T* column, const T* row) {
    each([&](int r, int c) { at[r][c] += column[r] * row[c]; });
  }
  template <class Team>
  CAIRN_HD void sum_over(const Team& team) {
    if (team.size() > 1) each([&](int r, int c) { at[r][c] = team.sum(at[r][c]); });
  }
};

}  // namespace cairn
