#include "amg/solver/map/scaling.hpp"

#include <cmath>

#include "amg/solver/imbalance.hpp"
#include "amg/solver/map/gather.hpp"
#include "amg/solver/map/symmetriser.hpp"
#include "amg/solver/policy/map.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// Columns are summed in fixed point, so that the order of the terms cannot matter.
constexpr double fixed_one = 0x1p32;
constexpr double largest_term = 0x1p8;

struct TakeDiagonal {
  CsrView A;
  Span<double> diagonal;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    for (const Offset k : team.share(A.row(i))) {
      if (A.col[k] == i) diagonal[i] = A.val[k];
    }
  }
};

struct SignFactor {
  double sign;
  Span<double> values;

  CAIRN_HD void operator()(Index i) const { values[i] = values[i] < 0 ? -sign : sign; }
};

// 1 / |diagonal_i other_i| to the power given.
struct InversePower {
  Span<const double> diagonal;
  Span<const double> other;  // Empty for ones.
  double power;
  Span<double> factors;

  CAIRN_HD void operator()(Index i) const {
    factors[i] = pow(fabs(diagonal[i] * (other.empty() ? 1 : other[i])), -power);
  }
};

// The sum of row i of A V, over its diagonal entry.
struct SumRow {
  CsrView A;
  Span<const double> diagonal;
  Span<const double> v;
  Span<double> sums;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    double sum = 0;
    A.for_row(team, i, [&](Index j, double a) { sum += a * v[j]; });
    sum = team.sum(sum);
    if (team.leads()) sums[i] = sum / (diagonal[i] * v[i]);
  }
};

// Adds row i's terms to the sums of the columns of W A, each over its diagonal entry.
struct AddToColumns {
  CsrView A;
  Span<const double> diagonal;
  Span<const double> w;
  Span<Offset> sums;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    for (const Offset k : team.share(A.row(i))) {
      const Index j = A.col[k];
      const double term = w[i] * A.val[k] / (w[j] * diagonal[j]);
      atomic_add(sums[j],
                 static_cast<Offset>(fixed_one * smaller(larger(term, -largest_term), largest_term)));
    }
  }
};

struct FromFixedPoint {
  Span<const Offset> fixed;
  Span<double> sums;

  CAIRN_HD void operator()(Index i) const { sums[i] = static_cast<double>(fixed[i]) / fixed_one; }
};

// Adds up the shortfalls, and counts the sums below `least`.
struct Shortfall {
  using Sum = Totals<double, 2>;
  Span<const double> sums;
  double least;

  CAIRN_HD void operator()(Index i, Sum& total) const {
    if (!(sums[i] >= 0)) total.merge({{shortfall(sums[i]), sums[i] < least ? 1.0 : 0.0}});
  }
};

// A Jacobi sweep towards sums of zero. It keeps the factors positive, and near their first values.
struct Relax {
  Span<const double> sums;
  Span<const double> first;
  Span<double> factors;

  CAIRN_HD void operator()(Index i) const {
    const double moved = factors[i] * (1 - policy::scaling_sweep_weight * smaller(sums[i], 1.0));
    factors[i] = smaller(larger(moved, first[i] / policy::scaling_reach), first[i] * policy::scaling_reach);
  }
};

struct ScaleRow {
  CsrView A;
  Span<const double> rows;
  Span<const double> columns;  // Empty for ones.
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    for (const Offset k : team.share(A.row(i)))
      val[k] = A.val[k] * (columns.empty() ? rows[i] : rows[i] * columns[A.col[k]]);
  }
};

// With values for the ghosts.
Buffer<double> diagonal_of(const DistMatrix& A) {
  Buffer<double> diagonal(A.exec(), A.columns().size());
  for_each_row(A.exec(), A.local().pass(4, 16), TakeDiagonal{A.local().view(), diagonal.span()});
  A.halo().update(diagonal.span());
  return diagonal;
}

// Factors of the columns balance the sums of the rows, and the other way round.
enum class Sums { of_rows, of_columns };

class Balancer {
 public:
  explicit Balancer(const DistMatrix& A)
      : A_(A), diagonal_(diagonal_of(A)), sums_(A.exec(), diagonal_.size()) {}

  Buffer<double> inverse_power(double power, Span<const double> other = {}) const {
    Buffer<double> factors(A_.exec(), diagonal_.size());
    for_each(A_.exec(), {factors.size(), 2 * factors.bytes()},
             InversePower{diagonal_.view(), other, power, factors.span()});
    return factors;
  }

  std::optional<Buffer<double>> symmetriser() const { return symmetrising_factors(A_, diagonal_.view()); }

  Imbalance imbalance(Sums which, Span<const double> factors) {
    add_up(which, factors);
    const double least = which == Sums::of_rows ? policy::least_row_sum : policy::least_column_sum;
    auto totals = for_each(A_.exec(), {A_.rows(), sums_.bytes()}, Shortfall{sums_.view(), least});
    A_.comm().reduce(std::span<double>(totals.value), MPI_SUM);
    return {totals[0] / static_cast<double>(A_.partition().total()), totals[1] > 0};
  }
  Imbalance imbalance(Sums which) {
    return imbalance(which, filled(A_.exec(), diagonal_.size(), 1.0).view());
  }

  // Improves the factors, and says whether they cure the imbalance. One that is only local may well be the
  // matrix's own, so it gets sweeps only if the factors cure it as they are.
  bool relax(Sums which, const Imbalance& given, Buffer<double>& factors) {
    const Imbalance at_first = imbalance(which, factors.view());
    if (!given.widespread() && !given.cured_by(at_first)) return false;
    if (at_first.mean < policy::negligible_imbalance) return true;
    const Buffer<double> first = clone(A_.exec(), factors);
    for (int sweep = 0; sweep < policy::scaling_sweeps; ++sweep) {
      if (sweep > 0) add_up(which, factors.view());
      for_each(A_.exec(), {A_.rows(), 4 * factors.bytes()},
               Relax{sums_.view(), first.view(), factors.span()});
      A_.halo().update(factors.span());
    }
    return given.cured_by(imbalance(which, factors.view()));
  }

 private:
  void add_up(Sums which, Span<const double> factors) {
    const Exec& exec = A_.exec();
    const Csr& A = A_.local();
    if (which == Sums::of_rows) {
      for_each_row(exec, A.pass(12, 24), SumRow{A.view(), diagonal_.view(), factors, sums_.span()});
      return;
    }
    Buffer<Offset> fixed = zeros<Offset>(exec, sums_.size());
    for_each_row(exec, A.pass(12, 32), AddToColumns{A.view(), diagonal_.view(), factors, fixed.span()});
    for_each(exec, {sums_.size(), 2 * sums_.bytes()}, FromFixedPoint{fixed.view(), sums_.span()});
    A_.halo().accumulate(sums_.span());
  }

  const DistMatrix& A_;
  Buffer<double> diagonal_;
  Buffer<double> sums_;
};

// The diagonal shows a scaling of the columns once, or twice if the rows have had the same.
std::optional<Buffer<double>> column_factors(Balancer& balancer, const Imbalance& given, bool symmetric) {
  if (!given.matters()) return std::nullopt;
  Buffer<double> factors = balancer.inverse_power(0.5);
  if (!symmetric) {
    Buffer<double> others = balancer.inverse_power(1);
    const double left = balancer.imbalance(Sums::of_rows, factors.view()).mean;
    if (balancer.imbalance(Sums::of_rows, others.view()).mean < left) factors = std::move(others);
  }
  if (!balancer.relax(Sums::of_rows, given, factors)) return std::nullopt;
  return factors;
}

std::optional<Buffer<double>> row_factors(Balancer& balancer, const std::optional<Buffer<double>>& columns) {
  const Imbalance given = balancer.imbalance(Sums::of_columns);
  if (!given.matters()) return std::nullopt;
  if (!columns) {
    std::optional<Buffer<double>> exact = balancer.symmetriser();
    if (exact &&
        balancer.imbalance(Sums::of_columns, exact->view()).mean < policy::exact_imbalance_left * given.mean)
      return exact;
  }
  Buffer<double> factors = balancer.inverse_power(1, columns ? columns->view() : Span<const double>());
  if (!balancer.relax(Sums::of_columns, given, factors)) return std::nullopt;
  return factors;
}

}  // namespace

Scaling one_sign(const DistMatrix& A, double sign) {
  Buffer<double> factors = diagonal_of(A);
  for_each(A.exec(), {factors.size(), 2 * factors.bytes()}, SignFactor{sign, factors.span()});
  return {std::move(factors), {}, true, false};
}

Scaling balancing(const DistMatrix& A, const Imbalance& of_rows, bool symmetric) {
  if (symmetric && !of_rows.matters()) return {};
  Balancer balancer(A);
  std::optional<Buffer<double>> columns = column_factors(balancer, of_rows, symmetric);
  if (symmetric)
    return columns ? Scaling{clone(A.exec(), *columns), std::move(*columns), true, true} : Scaling{};

  std::optional<Buffer<double>> rows = row_factors(balancer, columns);
  if (!columns) return rows ? Scaling{std::move(*rows), {}, true, false} : Scaling{};
  return {rows ? std::move(*rows) : filled(A.exec(), A.columns().size(), 1.0), std::move(*columns), true,
          true};
}

DistMatrix scaled(const DistMatrix& A, const Scaling& scaling) {
  const Exec& exec = A.exec();
  const Csr& given = A.local();
  Csr local{
      given.rows, given.columns, clone(exec, given.ptr), clone(exec, given.col), {exec, given.entries()}};
  for_each_row(exec, given.pass(20, 16),
               ScaleRow{given.view(), scaling.rows.view(), scaling.columns.view(), local.val.span()});
  return {exec, std::move(local), clone(exec, A.columns())};
}

}  // namespace cairn
