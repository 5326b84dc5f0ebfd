// Products with an Operator, fused with whatever uses them.
//
// An epilogue has `load(i)`, which reads what row i needs while the product is under way, and a call
// (i, loaded, product) that may reduce like any kernel. `bytes` is what it moves for each row.
#pragma once

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/operator.hpp"
#include "linalg/sparse/slice_reader.hpp"

namespace cairn {

// `inner` rows need no ghost values. Where the operator is not split, all rows count as `border`.
enum class Part { inner, border };

struct RowSelection {
  Index rows;
  Span<const Index> blocks;  // Empty for all rows.

  // The last block's may be past the last row.
  CAIRN_HD Index operator[](Offset position) const {
    const auto v = static_cast<std::uint32_t>(position);
    return static_cast<Index>(blocks.empty() ? v : blocks[v / block_rows] * block_rows + v % block_rows);
  }
};

template <class T, class Epilogue>
struct CsrProduct {
  using Sum = SumOf<Epilogue>;
  using Streams = void;
  CsrView A;
  double scale;
  RowSelection list;
  Span<const T> x;
  Epilogue epilogue;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset v, Sum& sum) const {
    const Index i = list[v];
    if (i >= list.rows) return;
    const auto loaded = epilogue.load(i);
    double product = 0;
    A.for_row(team, i, [&](Index j, double a) { product += a * x[j]; });
    product = team.sum(product);
    if (team.leads()) call(epilogue, sum, i, loaded, static_cast<T>(scale * product));
  }
};

// With `Lone`, a row has one lane.
template <bool Lone, class Reader, class Epilogue>
struct SlicedProduct {
  using Sum = SumOf<Epilogue>;
  using Streams = void;
  // 32 leave a multiprocessor full.
  static constexpr int most_registers = Lone ? Reader::registers : Reader::registers + 8;
  SlicedView A;
  RowSelection list;
  Span<const float> x;
  Epilogue epilogue;

  // Every other load of a row waits for its header, so a warp asks for that of a warp still to start.
  CAIRN_HD void prefetch_header(Index s, int lane) const {
    const Offset later = s + Offset{gpu_sizes::warps_ahead};
    if (((s & 7) | lane) == 0 && later < A.slices.size) prefetch(A.slices.data + later);
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset v, Sum& sum) const {
    const Index i = list[v];
    if (i >= list.rows) return;
    const int lane_bits = Lone ? 0 : A.lane_bits;
    const Index s = i >> (5 - lane_bits);
    const int first_lane = ((i & (slice_lanes - 1)) << lane_bits) & (slice_lanes - 1);
    const Slice slice = A.slices[s];
    prefetch_header(s, first_lane);
    const auto loaded = epilogue.load(i);
    const float own = A.row_sums.empty() ? 0 : x[i];
    const float row_sum = A.row_sums.empty() ? 0 : A.row_sums[i];
    float total = 0;
    for (const int lane : team.share(below(1 << lane_bits)))
      total += Reader(A, slice, first_lane + lane).product(x, own);
    total = team.sum(total);
    if (team.leads()) call(epilogue, sum, i, loaded, slice.scale * total + row_sum * own);
  }
};

template <class Reader, class Epilogue>
SumOf<Epilogue> multiply_slices(const Exec& exec, const Work& work, const SlicedView& A,
                                const RowSelection& list, Span<const float> x, const Epilogue& epilogue) {
  if (work.lanes > 1)
    return for_each_row(exec, work, SlicedProduct<false, Reader, Epilogue>{A, list, x, epilogue});
  return for_each_row<true>(exec, work, SlicedProduct<true, Reader, Epilogue>{A, list, x, epilogue});
}

template <class T, class Epilogue>
struct AfterProduct {
  using Sum = SumOf<Epilogue>;
  Span<const T> products;
  T scale;
  Epilogue epilogue;

  CAIRN_HD void operator()(Index i, Sum& sum) const {
    call(epilogue, sum, i, epilogue.load(i), scale * products[i]);
  }
};

template <class Epilogue>
SumOf<Epilogue> multiply_slices_on_host(const SlicedView& A, const RowSelection& list, Offset slices,
                                        bool with_tails, const float* x, const Epilogue& epilogue) {
  using Sum = SumOf<Epilogue>;
  return host_launch::in_pieces<Sum>(slices, 64, [&](Offset first, Offset last, Sum& sum) {
    const Epilogue own = epilogue;
    for (Offset s = first; s < last; ++s) {
      const Index start = list[s * slice_lanes];
      float products[slice_lanes];
      multiply_slice(A, start / slice_lanes, with_tails, x, products);
      const int rows = smaller(slice_lanes, A.rows - start);
      for (int r = 0; r < rows; ++r) call(own, sum, start + r, own.load(start + r), products[r]);
    }
  });
}

template <class T>
struct Store {
  static constexpr Offset bytes = sizeof(T);
  Span<T> y;

  CAIRN_HD static int load(Index /*i*/) { return 0; }
  CAIRN_HD void operator()(Index i, int /*loaded*/, T product) const { y[i] = product; }
};

// out = in + sign A x. `in` may be `out`.
template <class T>
struct AddProduct {
  static constexpr Offset bytes = 2 * sizeof(T);
  Span<const T> in;
  T sign;
  Span<T> out;

  CAIRN_HD T load(Index i) const { return in[i]; }
  CAIRN_HD void operator()(Index i, T loaded, T product) const { out[i] = loaded + sign * product; }
};

template <class T, class Epilogue>
SumOf<Epilogue> multiply_blocks(const Operator& A, Span<const T> x, const Epilogue& epilogue) {
  if constexpr (std::is_same_v<Epilogue, Store<T>>) {
    A.blocks->multiply(x, Span<const T>(), T{1}, epilogue.y);
    return {};
  } else if constexpr (std::is_same_v<Epilogue, AddProduct<T>>) {
    A.blocks->multiply(x, epilogue.in, epilogue.sign, epilogue.out);
    return {};
  } else {
    return for_each(*A.exec, {A.shape.rows, (8 + Epilogue::bytes) * A.shape.rows},
                    AfterProduct<T, Epilogue>{A.blocks->product(x), 1, epilogue});
  }
}

// Calls the epilogue with (A x)_i for each row of one part. `WithTails` asks for full fp32 values.
template <bool WithTails = false, class T, class Epilogue>
SumOf<Epilogue> multiply(const Operator& A, Part part, Span<const T> x, const Epilogue& epilogue,
                         const std::function<void()>* meanwhile = nullptr) {
  const Exec& exec = *A.exec;
  const Span<const Index> blocks = part == Part::inner ? A.inner_blocks.view() : A.border_blocks.view();
  const Offset count = A.split || part == Part::inner ? blocks.size * block_rows : A.shape.rows;
  if (count == 0) return {};
  if (A.blocks) return multiply_blocks(A, x, epilogue);
  const RowSelection list{A.shape.rows, blocks};
  const auto bytes = [&](Offset of_matrix) {
    const auto whole = static_cast<double>(of_matrix + Offset{A.shape.columns} * Offset{sizeof(T)});
    return static_cast<Offset>(whole / A.shape.rows * static_cast<double>(count)) + Epilogue::bytes * count;
  };

  if constexpr (std::is_same_v<T, double>) {
    if (A.external) {
      return for_each(exec, {count, (8 + Epilogue::bytes) * count},
                      AfterProduct<T, Epilogue>{A.external(x), A.scale, epilogue});
    }
  } else if (A.sliced) {
    const Sliced& S = *A.sliced;
    const Work work{count, bytes(S.bytes() + (WithTails ? S.tails.bytes() : 0)), 1 << S.lane_bits, meanwhile};
    if (exec.on_host()) {
      exec.ledger().book_kernel(work.bytes);
      return multiply_slices_on_host(S.view(), list, ceil_div(count, slice_lanes), WithTails, x.data,
                                     epilogue);
    }
    return S.ragged ? multiply_slices<SliceReader<WithTails, true>>(exec, work, S.view(), list, x, epilogue)
                    : multiply_slices<SliceReader<WithTails, false>>(exec, work, S.view(), list, x, epilogue);
  }
  return for_each_row(exec,
                      {count, bytes(A.csr->bytes()), lanes_for(A.shape.rows, A.shape.entries), meanwhile},
                      CsrProduct<T, Epilogue>{A.csr->view(), A.scale, list, x, epilogue});
}

}  // namespace cairn
