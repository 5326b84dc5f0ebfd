#include "linalg/sparse/block_product.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/row_builder.hpp"

namespace cairn {
namespace {

// Row i of the pattern is the union of the rows of B that row i of A lists.
struct UnionOfRows {
  static constexpr bool has_values = false;
  CsrView A;
  CsrView B;

  template <class Team>
  CAIRN_HD double operator()(const Team& team, Index i, TableOf<Team>& /*inner*/,
                             TableOf<Team>& result) const {
    team.sync();
    for (const Offset t : team.share(A.row(i))) {
      for (const Offset k : B.row(A.col[t])) result.add(team, B.col[k], 0);
    }
    return 0;
  }
};

Csr product_pattern(const Exec& exec, const CsrView& A, const Csr& B) {
  return build_rows(exec, UnionOfRows{A, B.view()}, static_cast<Index>(A.ptr.size - 1), {1, B.columns},
                    A.col.bytes() + B.bytes(), 0);
}

// A left factor gives the terms of a row, and one column of a term's block at a time.
struct LeftRows {
  BlockView<double> A;

  CAIRN_HD Range<Offset> terms(Index i) const { return A.row(i); }
  CAIRN_HD Index middle(Offset t) const { return A.col[t]; }
  template <int H, int M>
  CAIRN_HD void column(BlockSize<H> height, BlockSize<M> /*inner*/, Range<Offset> row, Offset t, int m,
                       double* to) const {
    const auto block = A.block(row, t);
    CAIRN_UNROLL
    for (int r = 0; r < height; ++r) to[r] = block(r, m);
  }
};

// The transpose of some consecutive rows of P.
struct LeftTransposed {
  Span<const Offset> ptr;
  Span<const Index> row;
  Span<const std::uint32_t> position;
  Span<const float> val;
  Range<Index> taken;

  CAIRN_HD Range<Offset> terms(Index i) const {
    const Span<const Index> rows = row.first(ptr[i + 1]).from(ptr[i]);
    return {ptr[i] + lower_bound(rows, taken.first), ptr[i] + lower_bound(rows, taken.last)};
  }
  CAIRN_HD Index middle(Offset t) const { return row[t]; }
  template <int H, int M>
  CAIRN_HD void column(BlockSize<H> height, BlockSize<M> inner, Range<Offset> /*row*/, Offset t, int m,
                       double* to) const {
    load_row(height, val, Offset{position[t]} * inner + m, to);
  }
};

enum class Write { replace, add };

// C_ij = the sum over m of A_im B_mj, for the blocks of C from C.skipped on.
template <int H, int M, int W, class Left, class T>
struct ProductBlock {
  enum { most_registers = H * W > 18 ? 128 : 80 };
  BlockSize<H> height;
  BlockSize<M> inner;
  BlockSize<W> width;
  Left A;
  BlockView<T> B;
  BlockSpan<double> C;
  Write write;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n) const {
    const Offset k = C.skipped + n;
    const Index i = C.row_of(k);
    const Index j = C.col[k];
    const Range<Offset> terms = A.terms(i);
    if (write == Write::add && terms.size() == 0) return;
    SmallMatrix sum(height, width);
    for (const Offset t : team.share(terms)) {
      const Offset found = B.find(A.middle(t), j);
      if (found == no_block) continue;
      CAIRN_UNROLL
      for (int m = 0; m < inner; ++m) {
        double left[BlockSize<H>::most];
        double right[BlockSize<W>::most];
        A.column(height, inner, terms, t, m, left);
        load_row(width, B.val, (found - B.skipped) * inner + m, right);
        sum.add_outer_product(left, right);
      }
    }
    sum.sum_over(team);
    if (!team.leads()) return;
    const auto block = C.block(C.row(i), k);
    if (write == Write::add) sum.each([&](int r, int c) { sum[r][c] += block(r, c); });
    sum.each([&](int r, int c) { block(r, c) = sum[r][c]; });
  }
};

template <int H, int M, int W, class Left, class T>
void fill_product(const Exec& exec, BlockSize<H> height, BlockSize<M> inner, BlockSize<W> width,
                  const Left& A, const BlockView<T>& B, const BlockSpan<double>& C, Write write,
                  Offset bytes_read) {
  const Offset blocks = C.val.size / (height * width);
  for_each_row(exec, {blocks, bytes_read + C.val.bytes(), power_of_two(lanes_to_fill(2 * blocks + 1))},
               ProductBlock<H, M, W, Left, T>{height, inner, width, A, B, C, write});
}

struct ListedRows {
  BlockView<double> A;
  Index rows;
  Span<const Offset> source_ptr;
  Span<const std::uint32_t> sources;

  template <class Visit>
  CAIRN_HD void each(Index i, const Visit& visit) const {
    visit(i);
    for (const Offset n : Range<Offset>{source_ptr[i], source_ptr[i + 1]})
      visit(rows + static_cast<Index>(sources[n]));
  }
};

struct UnionOfListed {
  static constexpr bool has_values = false;
  ListedRows list;

  template <class Team>
  CAIRN_HD double operator()(const Team& team, Index i, TableOf<Team>& /*inner*/,
                             TableOf<Team>& result) const {
    team.sync();
    list.each(i, [&](Index source) {
      for (const Offset k : team.share(list.A.row(source))) result.add(team, list.A.col[k], 0);
    });
    return 0;
  }
};

struct SumOfListed {
  ListedRows list;
  BlockSpan<double> C;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset k) const {
    const Index i = C.row_of(k);
    const auto sum = C.block(C.row(i), k);
    const Range<int> mine = team.share(below(C.height * C.width));
    for (const int e : mine) sum(e / C.width, e % C.width) = 0;
    list.each(i, [&](Index source) {
      const Offset found = list.A.find(source, C.col[k]);
      if (found == no_block) return;
      const auto term = list.A.block(list.A.row(source), found);
      for (const int e : mine) sum(e / C.width, e % C.width) += term(e / C.width, e % C.width);
    });
  }
};

struct TransposeBlock {
  BlockView<double> A;
  Span<const std::uint32_t> position;
  BlockSpan<double> T;

  CAIRN_HD void operator()(Offset t) const {
    const auto from = A.block(A.row(T.col[t]), position[t]);
    for (const int e : below(T.height * T.width))
      T.val[t * T.height * T.width + e] = from(e % T.width, e / T.width);
  }
};

}  // namespace

BlockMatrix<double> block_product(const Exec& exec, const BlockView<double>& A,
                                  const BlockMatrix<double>& B) {
  auto C = with_values<double>(exec, product_pattern(exec, {A.ptr, A.col}, B.pattern), A.height, B.width);
  using Any = BlockSize<any_size>;
  fill_product(exec, Any{A.height}, Any{A.width}, Any{B.width}, LeftRows{A}, B.view(), C.span(),
               Write::replace, A.val.bytes() + B.bytes());
  return C;
}

BlockMatrix<double> block_triple_product(const Exec& exec, const BlockColumns& R, Span<const float> Q,
                                         const BlockView<double>& A, const BlockMatrix<float>& P, Offset room,
                                         BlockLayout layout) {
  const Csr AP = product_pattern(exec, {A.ptr, A.col}, P.pattern);
  auto C = with_values<double>(exec, product_pattern(exec, {R.ptr.view(), R.row.view()}, AP), P.width,
                               P.width, layout);
  const Offset block_size = Offset{P.height} * P.width;
  const Offset wanted = ceil_div(AP.entries() * block_size * Offset{sizeof(double)}, room);
  const Offset parts = larger<Offset>(smaller<Offset>(wanted, AP.rows), 1);
  const auto row_at = [&](Offset part) { return static_cast<Index>(AP.rows * part / parts); };
  std::vector<Offset> starts{0};
  Offset longest = 0;
  for (const Offset part : below(parts)) {
    starts.push_back(part + 1 < parts ? download_one(exec, AP.ptr.view(), row_at(part + 1)) : AP.entries());
    longest = larger(longest, starts[part + 1] - starts[part]);
  }

  Buffer<double> values(exec, longest * block_size);
  for (const Offset part : below(parts)) {
    const Span<double> val = values.span().first((starts[part + 1] - starts[part]) * block_size);
    const auto some_of_AP = [&]<class T>(Span<T> held) {
      return BlockSpan<T>{AP.ptr.view(), AP.col.view(),          held,        P.height,
                          P.width,       BlockLayout::by_blocks, starts[part]};
    };
    const LeftTransposed left{
        R.ptr.view(), R.row.view(), R.position.view(), Q, {row_at(part), row_at(part + 1)}};
    with_sizes(P.height, P.width, [&](auto fine, auto coarse) {
      fill_product(exec, fine, fine, coarse, LeftRows{A}, P.view(), some_of_AP(val), Write::replace,
                   (A.val.bytes() + P.bytes()) / parts);
      fill_product(exec, coarse, fine, coarse, left, some_of_AP(Span<const double>(val)), C.span(),
                   part == 0 ? Write::replace : Write::add, P.bytes() / parts + val.bytes());
    });
  }
  return C;
}

BlockMatrix<double> add_block_rows(const Exec& exec, const BlockMatrix<double>& A, Index rows,
                                   const Transpose& sources, BlockLayout layout) {
  const ListedRows list{A.view(), rows, sources.ptr.view(), sources.slot.view()};
  auto C = with_values<double>(
      exec, build_rows(exec, UnionOfListed{list}, rows, {1, A.pattern.columns}, A.pattern.bytes(), 0),
      A.height, A.width, layout);
  for_each_row(exec, {C.blocks(), A.bytes() + C.bytes(), power_of_two(A.height * A.width / 5.0)},
               SumOfListed{list, C.span()});
  return C;
}

BlockMatrix<double> block_transpose(const Exec& exec, const BlockMatrix<double>& A) {
  BlockColumns columns = by_columns(exec, A.pattern);
  auto T = with_values<double>(
      exec, {A.pattern.columns, A.pattern.rows, std::move(columns.ptr), std::move(columns.row)}, A.width,
      A.height);
  for_each(exec, {T.blocks(), A.bytes() + T.bytes()},
           TransposeBlock{A.view(), columns.position.view(), T.span()});
  return T;
}

}  // namespace cairn
