#include "amg/solver/map/null_space.hpp"

#include <cmath>

#include "amg/solver/map/gather.hpp"
#include "amg/solver/policy/map.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct TakeColumn {
  Span<const double> block;
  int columns;
  int column;
  Span<double> vector;

  CAIRN_HD void operator()(Offset i) const { vector[i] = block[i * columns + column]; }
};

// The largest |(A v)_i| over the row's magnitudes.
struct LargestImage {
  using Sum = Maximum<double>;
  CsrView A;
  Span<const double> v;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& largest) const {
    Totals<double, 2> row;
    A.for_row(team, i, [&](Index j, double a) { row.merge({{a * v[j], fabs(a)}}); });
    row = team.merge(row);
    largest.merge({fabs(row[0]) / row[1]});
  }
};

}  // namespace

void NullSpace::declare_constant() {
  declared_ = true;
  parts_ = FloatingParts::find(A_, grounded_rows(A_, policy::declared_null_error));
  if (parts_) return;
  add(filled(A_.exec(), A_.rows(), 1.0));
  doubtful_ = true;
  notes_.emplace_back("the constant is declared to be a null vector, but the rows do not all sum to zero");
}

void NullSpace::declare(const DenseBlock& vectors) {
  declared_ = true;
  const Exec& exec = A_.exec();
  const DenseBlock block = clone(exec, vectors);
  for (const int column : below(block.columns)) {
    const std::string name = "null vector " + std::to_string(column + 1);
    Buffer<double> v(exec, A_.columns().size());
    for_each(exec, {A_.rows(), 2 * v.bytes()},
             TakeColumn{block.values.view(), block.columns, column, v.span()});
    const double largest = vectors_of(A_).largest(v.view());
    if (std::isinf(largest)) throw Error(Fault::bad_input, name + " has a value that is not finite");
    if (std::isnormal(largest)) vectors_of(A_).combine(v.span(), 1 / largest, {}, {});
    A_.halo().update(v.span());
    const double image = A_.comm().max(
        for_each_row(exec, A_.local().pass(12, 8), LargestImage{A_.local().view(), v.view()}).value);
    if (image > policy::declared_null_error) {
      doubtful_ = true;
      notes_.push_back(name + " is not mapped to zero by the matrix");
    }
    if (!add(std::move(v))) notes_.push_back(name + " is left out, because it depends on the others");
  }
}

void NullSpace::find(bool one_part, bool symmetric) {
  const GroundedRows grounded = grounded_rows(A_, 0);
  symmetric_ = symmetric;
  if (one_part && grounded.count == 0) {
    add(filled(A_.exec(), A_.rows(), 1.0));
  } else {
    parts_ = FloatingParts::find(A_, grounded);
  }
  if (dimension() == 0) return;
  notes_.push_back("the matrix is singular, because the rows sum to zero in " + std::to_string(dimension()) +
                   (dimension() == 1 ? " connected part; x has mean zero there"
                                     : " connected parts; x has mean zero in each"));
}

bool NullSpace::add(Buffer<double> vector) {
  const Vectors vectors = vectors_of(A_);
  const double before = vectors.norm(vector.view());
  for (int pass = 0; pass < 2; ++pass) remove(vector.span());
  const double after = vectors.norm(vector.view());
  if (after <= policy::least_independence * before) return false;
  vectors.combine(vector.span(), 1 / after, {}, {});
  basis_.push_back(std::move(vector));
  return true;
}

double NullSpace::remove(Span<double> values) const {
  if (dimension() == 0) return 0;
  const auto stage = A_.exec().ledger().open(Stage::vectors);
  double removed = parts_ ? parts_->remove_means(values) : 0;
  if (basis_.empty()) return removed;
  std::vector<Span<const double>> basis;
  basis.reserve(basis_.size());
  for (const Buffer<double>& vector : basis_) basis.push_back(vector.view());
  std::vector<double> parts = vectors_of(A_).dots(values, basis);
  for (double& part : parts) removed = std::hypot(removed, part = -part);
  vectors_of(A_).combine(values, 1, parts, basis);
  return removed;
}

}  // namespace cairn
