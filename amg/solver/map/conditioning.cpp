#include "amg/solver/map/conditioning.hpp"

#include "amg/solver/block_scaling.hpp"
#include "amg/solver/map/gather.hpp"
#include "amg/solver/vectors.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/small_dense.hpp"

namespace cairn {
namespace {

using Count = Totals<Offset, 1>;

struct MarkBoundaryRow {
  using Sum = Count;
  CsrView A;
  Span<std::uint8_t> boundary;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Count& count) const {
    bool coupled = false;
    A.for_row(team, i, [&](Index j, double a) { coupled = coupled || (j != i && a != 0); });
    coupled = team.any(coupled);
    if (!team.leads()) return;
    boundary[i] = coupled ? 0 : 1;
    count[0] += coupled ? 0 : 1;
  }
};

// The entries stay as zeros, so that an update sees the same pattern and nodes keep their blocks.
struct ClearBoundaryColumns {
  using Sum = Count;
  CsrView A;
  Span<const std::uint8_t> boundary;
  Span<double> val;
  Span<double> diagonal;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Count& cleared) const {
    for (const Offset k : team.share(A.row(i))) {
      const bool goes = A.col[k] != i && boundary[A.col[k]] != 0 && A.val[k] != 0;
      val[k] = goes ? 0 : A.val[k];
      cleared[0] += goes ? 1 : 0;
      if (A.col[k] == i) diagonal[i] = A.val[k];
    }
  }
};

struct SolveBoundaryRow {
  Span<const Index> rows;
  Span<const double> diagonal;
  Span<const double> b;
  Span<double> x;

  CAIRN_HD void operator()(Index k) const { x[rows[k]] = b[rows[k]] / diagonal[k]; }
};

struct MultiplyByBlock {
  Span<const double> blocks;
  int size;
  double factor;
  Span<const double> from;
  Span<double> to;

  CAIRN_HD void operator()(Index i) const {
    double sum = 0;
    for (const int c : below(size)) sum += blocks[Offset{i} * size + c] * from[i - i % size + c];
    to[i] = factor * sum;
  }
};

}  // namespace

Conditioning::Conditioning(DistMatrix A, const Properties& properties, Buffer<double> norms)
    : B_(std::move(A)), properties_(properties), norms_(std::move(norms)) {}

void Conditioning::replace(DistMatrix B) {
  B_ = std::move(B);
  const Properties before = std::exchange(properties_, survey(B_, norms_.span()));
  properties_.block_size = before.block_size;
  properties_.whole_nodes = before.whole_nodes;
  properties_.dimensions = before.dimensions;
  properties_.rotations_fit = before.rotations_fit;
  properties_.near_null_vectors = before.near_null_vectors;
}

void Conditioning::eliminate_boundary_rows() {
  if (properties_.symmetric) return;
  const Exec& exec = B_.exec();
  const Csr& A = B_.local();
  Buffer<std::uint8_t> boundary(exec, A.columns);
  const Global count =
      B_.comm().sum(for_each_row(exec, A.pass(12, 1), MarkBoundaryRow{A.view(), boundary.span()})[0]);
  if (count == 0) return;
  B_.halo().update(boundary.span());

  Csr local{A.rows, A.columns, clone(exec, A.ptr), clone(exec, A.col), {exec, A.entries()}};
  Buffer<double> diagonal(exec, A.rows);
  const ClearBoundaryColumns clear{A.view(), boundary.view(), local.val.span(), diagonal.span()};
  if (!B_.comm().any(for_each_row(exec, A.pass(20, 8), clear)[0] > 0)) return;
  has_boundary_rows_ = true;
  boundary_rows_ = positions_of(exec, boundary.view().first(A.rows));
  boundary_diagonal_ = gathered(exec, diagonal.view(), boundary_rows_.view());
  replace({exec, std::move(local), clone(exec, B_.columns())});
  notes_.push_back("the rows that have only a diagonal entry (" + std::to_string(count) +
                   ") are taken as boundary conditions");
}

// Rigid-body modes mean a structure, whose matrix is nearly symmetric and would not stay so.
void Conditioning::scale_by_nodes() {
  const Properties& B = properties_;
  if (B.symmetric || B.block_size == 1 || B.block_size > largest_block || !B.whole_nodes || B.rotations_fit)
    return;
  BlockScaled scaled = scale_by_blocks(B_, B.block_size);
  by_nodes_ = true;
  blocks_ = std::move(scaled.inverses);
  replace(std::move(scaled.A));
  notes_.emplace_back(
      "the hierarchy is built with each node's rows multiplied by its inverse diagonal block");
}

void Conditioning::give_rows_one_sign() {
  if (properties_.one_sign || by_nodes_) return;
  apply(one_sign(B_, properties_.sign));
  notes_.emplace_back("the hierarchy is built with some rows negated, because the diagonal has both signs");
}

void Conditioning::balance() {
  // The constant is the only near-null vector of a scalar problem alone.
  const Properties& B = properties_;
  if (B.block_size > 1 || B.near_null_vectors > 0) return;
  Scaling scaling = balancing(B_, B.row_imbalance, B.symmetric);
  if (!scaling.scales_rows) return;
  notes_.emplace_back(
      scaling.scales_columns
          ? "the hierarchy is built with rows and columns scaled, because the unknowns' scales differ"
          : "the hierarchy is built with the rows scaled, because the equations' scales differ");
  apply(std::move(scaling));
}

void Conditioning::apply(Scaling scaling) {
  replace(scaled(B_, scaling));
  if (scales_rows())
    vectors_of(B_).convert(scaling.rows.view(), 1, scaling.rows.span(), scaling_.rows.view());
  scaling_ = std::move(scaling);
}

Buffer<double> Conditioning::take_norms() {
  return norms_.empty() ? row_norms(B_.exec(), B_.local()) : std::exchange(norms_, {});
}

void Conditioning::scale_rows(Span<const double> from, double factor, Span<double> to) const {
  if (!by_nodes_) return vectors_of(B_).convert(from, factor, to, scaling_.rows.view());
  for_each(B_.exec(), {B_.rows(), blocks_.bytes() + Offset{16} * B_.rows()},
           MultiplyByBlock{blocks_.view(), properties_.block_size, factor, from, to});
}

void Conditioning::scale_columns(Span<double> values) const {
  vectors_of(B_).convert<double>(values, 1, values, scaling_.columns.view());
}

void Conditioning::solve_boundary_rows(Span<const double> b, Span<double> x) const {
  for_each(B_.exec(), {boundary_rows_.size(), 7 * boundary_rows_.bytes()},
           SolveBoundaryRow{boundary_rows_.view(), boundary_diagonal_.view(), b, x});
}

}  // namespace cairn
