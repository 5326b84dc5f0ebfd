// Products with an Operator, fused with the epilogue that uses them.
#pragma once

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/epilogues.hpp"
#include "linalg/sparse/operator.hpp"
#include "linalg/sparse/slice_reader.hpp"

namespace cairn {

// The rows that a launch takes. It starts at a multiple of 32, so that warps meet whole slices.
struct RowSelection {
  Index first;
  Index last;
  BorderView border;

  CAIRN_HD Index start() const { return first & ~(slice_lanes - 1); }
  CAIRN_HD bool takes(Index i) const { return i >= first && i < last; }
  Offset count() const { return first < last ? last - start() : 0; }
};

template <class T>
struct CsrTerms {
  CsrView A;
  Index owned;  // The border has the columns from here on.
  bool square;
  Span<const T> x;

  // This lane's share of the product over some entries of row i. `unfinished` says that the border has
  // others.
  template <class Team>
  CAIRN_HD Wide<T> share(const Team& team, Index i, Range<Offset> entries, bool unfinished) const {
    const T for_ghosts = unfinished && square ? x[i] : T(0);
    Wide<T> product = 0;
    A.for_entries(team, entries,
                  [&](Index j, double a) { product += a * Wide<T>(j < owned ? x[j] : for_ghosts); });
    return product;
  }
};

template <class T>
struct PieceProduct {
  CsrTerms<T> terms;
  RowSelection rows;
  LongRowsView<T> long_rows;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n) const {
    const Index i = long_rows.rows[n / long_rows.pieces];
    if (!rows.takes(i)) return;
    const Range<Offset> row = terms.A.row(i);
    const auto start = [&](Offset piece) { return row.first + row.size() * piece / long_rows.pieces; };
    const Offset piece = n % long_rows.pieces;
    const Wide<T> sum = team.sum(terms.share(team, i, {start(piece), start(piece + 1)}, rows.border.has(i)));
    if (team.leads()) long_rows.sums[n] = sum;
  }
};

template <class T, class Epilogue>
struct CsrProduct {
  using Sum = SumOf<Epilogue>;
  using Streams = void;
  CsrTerms<T> terms;
  double scale;
  RowSelection rows;
  LongRowsView<T> long_rows;
  Epilogue epilogue;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset v, Sum& sum) const {
    const Index i = rows.start() + static_cast<Index>(v);
    if (!rows.takes(i)) return;
    const bool unfinished = rows.border.has(i);
    const auto loaded = epilogue.load(i);
    const Range<Offset> row = terms.A.row(i);
    const bool in_pieces = long_rows.pieces > 0 && row.size() > gpu_sizes::long_row;
    Wide<T> product = in_pieces ? long_rows.share(team, i) : terms.share(team, i, row, unfinished);
    product = scale * team.sum(product);
    if (!team.leads()) return;
    if (unfinished) return rows.border.keep<T>(i, product);
    call(epilogue, sum, i, loaded, static_cast<T>(product));
  }
};

// With `OneLane`, a row has one lane.
template <bool OneLane, class T, class Reader, class Epilogue>
struct SlicedProduct {
  using Sum = SumOf<Epilogue>;
  using Streams = void;
  // Lanes that share a row need further ones, and their totals more still.
  static constexpr int most_registers = Reader::registers + (OneLane ? 0 : reduces<Epilogue> ? 24 : 8);
  SlicedView A;
  RowSelection rows;
  Span<const T> x;
  Epilogue epilogue;

  // Every other load of a row waits for its header, so a warp asks for that of a warp still to start.
  CAIRN_HD void prefetch_header(Index s, int lane) const {
    const Offset later = s + Offset{gpu_sizes::warps_ahead};
    if (((s & 7) | lane) == 0 && later < A.slices.size) prefetch(A.slices.data + later);
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset v, Sum& sum) const {
    const Index i = rows.start() + static_cast<Index>(v);
    if (!rows.takes(i)) return;
    const int lane_bits = OneLane ? 0 : A.lane_bits;
    const Index s = i >> (5 - lane_bits);
    const int first_lane = ((i & (slice_lanes - 1)) << lane_bits) & (slice_lanes - 1);
    const Slice slice = A.slices[s];
    prefetch_header(s, first_lane);
    const auto loaded = epilogue.load(i);
    const auto row_sums = Reader::row_sums(A);
    const T own = row_sums.empty() ? T(0) : x[i];
    const auto row_sum = slice.has_sums() ? row_sums[i] : 0;
    T total = 0;
    for (const int lane : team.share(below(1 << lane_bits)))
      total += Reader::product(A, slice, first_lane + lane, x, own);
    total = slice.scale * team.sum(total) + row_sum * own;
    if (!team.leads()) return;
    const auto unfinished = [&] { return slice.has_border() && rows.border.has(i); };
    if (!unfinished()) call(epilogue, sum, i, loaded, total);
    // With one branch for both, nvcc holds the totals in registers throughout, and spills.
    if (unfinished()) rows.border.keep<T>(i, Wide<T>(total));
  }
};

template <class Reader, class T, class Epilogue>
SumOf<Epilogue> multiply_slices(const Exec& exec, const Work& work, const SlicedView& A,
                                const RowSelection& rows, Span<const T> x, const Epilogue& epilogue) {
  if (work.lanes > 1)
    return for_each_row(exec, work, SlicedProduct<false, T, Reader, Epilogue>{A, rows, x, epilogue});
  return for_each_row<true>(exec, work, SlicedProduct<true, T, Reader, Epilogue>{A, rows, x, epilogue});
}

// A product whose ghosts' values lie apart from x, as they arrive. It also stores them in x. It either
// finishes the rows of a border, or multiplies a whole matrix that has none.
template <class T, class Epilogue>
struct GhostProduct {
  using Sum = SumOf<Epilogue>;
  static_assert(sizeof(Sum) <= Border::most_totals * sizeof(double));
  CsrView entries;
  double scale;
  Span<const T> x;  // The columns of `entries` that come before the ghosts.
  Span<const T> ghosts;
  Span<T> stored;  // Empty if the ghosts are in their place.
  Epilogue epilogue;
  // Of a border: its rows, their products so far, the totals of the other rows, and for a square matrix all
  // of x.
  Span<const Index> rows;
  Span<const Wide<T>> partial;
  const Sum* earlier = nullptr;
  Span<const T> own;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n, Sum& sum) const {
    if (team.leads() && n < stored.size) stored[n] = ghosts[n];
    if (reduces<Epilogue> && team.leads() && n == 0 && earlier != nullptr) sum.merge(*earlier);
    if (n + 1 >= entries.ptr.size) return;
    const Index i = rows.empty() ? static_cast<Index>(n) : rows[n];
    const auto loaded = epilogue.load(i);
    const Wide<T> x_i(own.empty() ? T(0) : own[i]);
    const Wide<T> so_far = partial.empty() ? Wide<T>(0) : partial[n];
    Wide<T> product = 0;
    entries.for_row(team, static_cast<Index>(n), [&](Index j, double a) {
      product += a * (Wide<T>(*(j < x.size ? &x[j] : &ghosts[j - x.size])) - x_i);
    });
    product = team.sum(product);
    if (team.leads()) call(epilogue, sum, i, loaded, static_cast<T>(so_far + scale * product));
  }
};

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

template <class T, class Epilogue>
SumOf<Epilogue> multiply_slices_on_host(const SlicedView& A, const RowSelection& rows, bool with_low_bits,
                                        const T* x, const Epilogue& epilogue) {
  using Sum = SumOf<Epilogue>;
  return host_launch::in_pieces<
      Sum>(ceil_div(rows.count(), slice_lanes), 64, [&](Offset first, Offset last, Sum& sum) {
    const Epilogue own = epilogue;
    for (Offset s = first; s < last; ++s) {
      const auto start = static_cast<Index>(rows.start() + s * slice_lanes);
      T products[slice_lanes];
      multiply_slice(A, start / slice_lanes, with_low_bits, x, products);
      const Range<Index> taken{larger(start, rows.first), start + smaller(slice_lanes, rows.last - start)};
      const auto finish = [&](Index i) { call(own, sum, i, own.load(i), products[i - start]); };
      if (rows.border.marks.empty() || rows.border.marks[start / slice_lanes].rows == 0) {
        for (Index i = taken.first; i < taken.last; ++i) finish(i);
      } else {
        for (const Index i : taken)
          rows.border.has(i) ? rows.border.keep<T>(i, products[i - start]) : finish(i);
      }
    }
  });
}

template <class T, class Epilogue>
SumOf<Epilogue> multiply_blocks(const Operator& A, Span<const T> x, const Epilogue& epilogue, void* landing) {
  if constexpr (std::is_same_v<Epilogue, Store<T>>) {
    A.blocks->multiply(x, Span<const T>(), T{1}, epilogue.y);
    return {};
  } else if constexpr (std::is_same_v<Epilogue, AddProduct<T>>) {
    A.blocks->multiply(x, epilogue.in, epilogue.factor, epilogue.out);
    return {};
  } else {
    return for_each(*A.exec, {A.shape.rows, (8 + Epilogue::bytes) * A.shape.rows, 1, landing},
                    AfterProduct<T, Epilogue>{A.blocks->product(x), 1, epilogue});
  }
}

// Calls the epilogue with (A x)_i for each i in `range`, except the border's rows, which multiply_ghosts must
// finish. A Batch needs an A that is divisible(). `WithLowBits` asks for full fp32 values. A `landing` is as
// in Work.
template <bool WithLowBits = false, class T, class Epilogue>
SumOf<Epilogue> multiply(const Operator& A, Range<Index> range, Span<const T> x, const Epilogue& epilogue,
                         void* landing = nullptr) {
  const Exec& exec = *A.exec;
  const RowSelection rows{range.first, range.last, A.border ? A.border->view<T>() : BorderView()};
  const auto work = [&](Offset of_matrix, int lanes) {
    const auto whole = static_cast<double>(of_matrix + Offset{A.shape.columns} * Offset{sizeof(T)});
    const auto share = static_cast<Offset>(whole / larger(A.shape.rows, 1) * range.size());
    return Work{.count = rows.count(),
                .bytes = share + Epilogue::bytes * range.size(),
                .lanes = lanes,
                .landing = landing,
                .short_rows = true};
  };

  if constexpr (!is_batch<T>) {
    if (A.blocks) return multiply_blocks(A, x, epilogue, landing);
  }
  if constexpr (std::is_same_v<T, double>) {
    if (A.external) {
      return for_each(exec, {A.shape.rows, (8 + Epilogue::bytes) * A.shape.rows, 1, landing},
                      AfterProduct<T, Epilogue>{A.external(x), A.scale, epilogue});
    }
  }
  if (!A.sliced) {
    const CsrTerms<T> terms{A.csr->view(), A.border ? A.border->owned : INT32_MAX,
                            A.border && A.border->square, x};
    const LongRowsView<T> long_rows = A.long_rows.view<T>();
    for_each_row(exec, {long_rows.sums.size, 0, gpu_sizes::warp_lanes},
                 PieceProduct<T>{terms, rows, long_rows});
    return for_each_row(exec, work(A.csr->bytes(), lanes_for_uneven(A.shape.rows, A.shape.entries)),
                        CsrProduct<T, Epilogue>{terms, A.scale, rows, long_rows, epilogue});
  }
  const Sliced& S = *A.sliced;
  const Work sliced = work(S.bytes() + (WithLowBits || S.exact ? S.low_bits.bytes() : 0), 1 << S.lane_bits);
  const auto read_by = [&](auto reader) {
    return multiply_slices<decltype(reader)>(exec, sliced, S.view(), rows, x, epilogue);
  };
  if constexpr (std::is_same_v<T, double>) {
    if (S.exact) return read_by(SliceReader<T, Values::exact, PaddedLane>{});
  }
  if constexpr (!is_batch<T>) {  // A batch fills the host's vector registers by itself.
    if (exec.on_host()) {
      if (sliced.count > 0) exec.ledger().book_kernel(sliced.bytes);
      return host_launch::hand_over(
          sliced, sliced.count == 0 ? SumOf<Epilogue>()
                                    : multiply_slices_on_host(S.view(), rows, WithLowBits, x.data, epilogue));
    }
  }
  constexpr Values values = WithLowBits ? Values::with_low_bits : Values::rounded;
  return S.ragged ? read_by(SliceReader<T, values, RaggedLane>{})
                  : read_by(SliceReader<T, values, PaddedLane>{});
}

// Takes the ghosts' values from `ghosts`, and leaves them in x. With a border, it follows a product of all
// rows whose totals have landed in the border's. Without one, A must be CSR, and this is the whole product.
template <class T, class Epilogue>
SumOf<Epilogue> multiply_ghosts(const Operator& A, Span<T> x, Span<const T> ghosts, const Epilogue& epilogue,
                                void* landing) {
  const Span<T> owned = x.first(A.shape.columns - ghosts.size);
  const Span<T> place = x.from(owned.size).first(ghosts.data == x.data + owned.size ? 0 : ghosts.size);
  const Csr& entries = A.border ? A.border->entries : *A.csr;
  GhostProduct<T, Epilogue> kernel{entries.view(), A.scale, owned.first(A.border ? 0 : owned.size),
                                   ghosts,         place,   epilogue};
  if (A.border) {
    kernel.rows = A.border->rows.view();
    kernel.partial = {reinterpret_cast<const Wide<T>*>(A.border->partials<T>().data), kernel.rows.size};
    kernel.earlier = reinterpret_cast<const SumOf<Epilogue>*>(A.border->totals());
    if (A.border->square) kernel.own = owned;
  }
  Work work = entries.pass(12, 12 + Epilogue::bytes);
  work.count = larger<Offset>(larger(work.count, place.size), 1);
  work.landing = landing;
  return for_each_row(*A.exec, work, kernel);
}

}  // namespace cairn
