// Products with an Operator, fused with whatever uses them.
//
// An epilogue has `load(i)`, which reads what row i needs while the product is under way, and a call
// (i, loaded, product) that may reduce like any kernel. `bytes` is what it moves for each row.
#pragma once

#include "amg/core/launch.hpp"
#include "amg/sparse/operator.hpp"

namespace cairn {

// `inner` rows need no ghost values. Where the operator is not split, all rows count as `border`.
enum class Part { inner, border };

struct RowSelection {
  Index rows;
  Span<const Index> blocks;  // Empty for all rows.

  CAIRN_HD Offset operator[](Offset v) const {
    return blocks.empty() ? v : Offset{blocks[v / block_rows]} * block_rows + v % block_rows;
  }
};

template <class T, class Epilogue>
struct CsrProduct {
  using Sum = SumOf<Epilogue>;
  CsrView A;
  double scale;
  RowSelection list;
  Span<const T> x;
  Epilogue epilogue;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset v, Sum& sum) const {
    if (list[v] >= list.rows) return;
    const auto i = static_cast<Index>(list[v]);
    const auto loaded = epilogue.load(i);
    double product = 0;
    A.for_row(team, i, [&](Index j, double a) { product += a * x[j]; });
    product = team.sum(product);
    if (team.leads()) call(epilogue, sum, i, loaded, static_cast<T>(scale * product));
  }
};

template <bool WithTails, class Epilogue>
struct SlicedProduct {
  using Sum = SumOf<Epilogue>;
  SlicedView A;
  RowSelection list;
  Span<const float> x;
  Epilogue epilogue;

  // Every other load of a row waits for its header, so a warp asks for that of a warp still to start.
  CAIRN_HD void prefetch_header([[maybe_unused]] Offset first_lane) const {
#ifdef __CUDA_ARCH__
    const Offset later = (first_lane >> 5) + 16384;
    if (first_lane % 256 == 0 && later < A.slices.size)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(A.slices.data + later));
#endif
  }

  // Asks the L2 cache for all of the slice at once, a 128-byte line a lane.
  CAIRN_HD void prefetch([[maybe_unused]] const Slice& slice, [[maybe_unused]] int lane) const {
#ifdef __CUDA_ARCH__
    const Offset place = slice.place(0, 16 * lane);
    // Measured on an H100: a reducing kernel gains only on short rows.
    if (lane >= 2 * slice.length() || (reduces<Epilogue> && slice.length() > 4)) return;
    asm volatile("prefetch.global.L2 [%0];" ::"l"(A.words.data + place));
    if (WithTails && lane % 2 == 0) asm volatile("prefetch.global.L2 [%0];" ::"l"(A.tails.data + place));
#endif
  }

  // Loads the words of N steps before any x, so that they are all in flight together.
  template <int N>
  CAIRN_HD float narrow_steps(const WordDecoder& decoder, Offset place, float own) const {
    WordPair words[N];
    TailPair tails[N] = {};
    CAIRN_UNROLL
    for (int u = 0; u < N; ++u) {
      words[u] = A.words[place + Offset{u} * slice_lanes];
      if (WithTails) tails[u] = A.tails[place + Offset{u} * slice_lanes];
    }
    float total = 0;
    CAIRN_UNROLL
    for (int u = 0; u < N; ++u) {
      total += with_tail(decoder.value(words[u].first), tails[u].first) *
               (x[decoder.column(words[u].first)] - own);
      total += with_tail(decoder.value(words[u].second), tails[u].second) *
               (x[decoder.column(words[u].second)] - own);
    }
    return total;
  }

  CAIRN_HD float lane_total(const Slice& slice, int lane, float own) const {
    prefetch(slice, lane);
    float total = 0;
    if (slice.wide()) {
      for (int step = 0; step < slice.length(); ++step) {
        const WordPair pair = A.words[slice.place(step, lane)];
        const int tail = WithTails ? A.tails[slice.place(step, lane)].first : 0;
        total += with_tail(bits_as<float>(pair.second), tail) * (x[pair.first] - own);
      }
      return total;
    }
    const WordDecoder decoder(slice);
    Offset place = slice.place(0, lane);
    int left = slice.length();
    for (; left >= 4; left -= 4, place += Offset{4} * slice_lanes)
      total += narrow_steps<4>(decoder, place, own);
    if (left == 3) total += narrow_steps<3>(decoder, place, own);
    if (left == 2) total += narrow_steps<2>(decoder, place, own);
    if (left == 1) total += narrow_steps<1>(decoder, place, own);
    return total;
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset v, Sum& sum) const {
    if (list[v] >= list.rows) return;
    const auto i = static_cast<Index>(list[v]);
    const Offset first_lane = Offset{i} << A.lane_bits;
    const Slice slice = A.slices[first_lane >> 5];
    prefetch_header(first_lane);
    const auto loaded = epilogue.load(i);
    const float own = A.row_sums.empty() ? 0 : x[i];
    const float row_sum = A.row_sums.empty() ? 0 : A.row_sums[i];
    float total = 0;
    for (const int lane : team.share(below(1 << A.lane_bits))) {
      total += lane_total(slice, static_cast<int>(first_lane & (slice_lanes - 1)) + lane, own);
    }
    total = team.sum(total);
    if (team.leads()) call(epilogue, sum, i, loaded, slice.scale * total + row_sum * own);
  }
};

template <class Epilogue>
struct AfterProduct {
  using Sum = SumOf<Epilogue>;
  Span<const double> products;
  double scale;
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
      const auto start = static_cast<Index>(list[s * slice_lanes]);
      float products[slice_lanes];
      multiply_slice(A, start / slice_lanes, with_tails, x, products);
      const int rows = smaller(slice_lanes, A.rows - start);
      for (int r = 0; r < rows; ++r) call(own, sum, start + r, own.load(start + r), products[r]);
    }
  });
}

// Calls the epilogue with (A x)_i for each row of one part. `WithTails` asks for full fp32 values.
template <bool WithTails = false, class T, class Epilogue>
SumOf<Epilogue> multiply(const Operator& A, Part part, Span<const T> x, const Epilogue& epilogue,
                         const std::function<void()>* meanwhile = nullptr) {
  const Exec& exec = *A.exec;
  const Span<const Index> blocks = part == Part::inner ? A.inner_blocks.view() : A.border_blocks.view();
  const Offset count = A.split || part == Part::inner ? blocks.size * block_rows : A.shape.rows;
  if (count == 0) return {};
  const RowSelection list{A.shape.rows, blocks};
  const auto bytes = [&](Offset of_matrix) {
    const auto whole = static_cast<double>(of_matrix + Offset{A.shape.columns} * Offset{sizeof(T)});
    return static_cast<Offset>(whole / A.shape.rows * static_cast<double>(count)) + Epilogue::bytes * count;
  };

  if constexpr (std::is_same_v<T, double>) {
    if (A.vendor) {
      return for_each(exec, {count, (8 + Epilogue::bytes) * count},
                      AfterProduct<Epilogue>{A.vendor->multiply(x), A.scale, epilogue});
    }
  } else if (A.sliced) {
    const Sliced& S = *A.sliced;
    const Work work{count, bytes(S.bytes() + (WithTails ? S.tails.bytes() : 0)), 1 << S.lane_bits, meanwhile};
    if (exec.on_host()) {
      exec.ledger().book_kernel(work.bytes);
      return multiply_slices_on_host(S.view(), list, ceil_div(count, slice_lanes), WithTails, x.data,
                                     epilogue);
    }
    const SlicedProduct<WithTails, Epilogue> kernel{S.view(), list, x, epilogue};
    return work.lanes == 1 ? for_each_row<true>(exec, work, kernel) : for_each_row(exec, work, kernel);
  }
  return for_each_row(exec,
                      {count, bytes(A.csr->bytes()), lanes_for(A.shape.rows, A.shape.entries), meanwhile},
                      CsrProduct<T, Epilogue>{A.csr->view(), A.scale, list, x, epilogue});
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

}  // namespace cairn
