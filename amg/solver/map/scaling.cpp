#include "amg/solver/map/scaling.hpp"

#include <cmath>

#include "amg/solver/map/gather.hpp"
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

// A sum s that is negative falls short by the share -s / (2 - s) of its terms, if they have opposite signs.
struct Shortfall {
  using Sum = Totals<double, 1>;
  Span<const double> sums;

  CAIRN_HD void operator()(Index i, Sum& total) const {
    if (!(sums[i] >= 0)) total[0] += sums[i] > -HUGE_VAL ? -sums[i] / (2 - sums[i]) : 1;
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

  double imbalance(Sums which, Span<const double> factors) {
    add_up(which, factors);
    const double total = for_each(A_.exec(), {A_.rows(), sums_.bytes()}, Shortfall{sums_.view()})[0];
    return A_.comm().sum(total) / static_cast<double>(A_.partition().total());
  }
  double imbalance(Sums which) { return imbalance(which, filled(A_.exec(), diagonal_.size(), 1.0).view()); }

  // Improves the factors, and returns the imbalance that is left.
  double relax(Sums which, Buffer<double>& factors) {
    const double at_first = imbalance(which, factors.view());
    if (at_first < policy::negligible_imbalance) return at_first;
    const Buffer<double> first = clone(A_.exec(), factors);
    for (int sweep = 0; sweep < policy::scaling_sweeps; ++sweep) {
      if (sweep > 0) add_up(which, factors.view());
      for_each(A_.exec(), {A_.rows(), 4 * factors.bytes()},
               Relax{sums_.view(), first.view(), factors.span()});
      A_.halo().update(factors.span());
    }
    return imbalance(which, factors.view());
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
std::optional<Buffer<double>> column_factors(Balancer& balancer, bool symmetric) {
  const double imbalance = balancer.imbalance(Sums::of_rows);
  if (imbalance < policy::imbalance_to_scale) return std::nullopt;
  Buffer<double> factors = balancer.inverse_power(0.5);
  if (!symmetric) {
    Buffer<double> others = balancer.inverse_power(1);
    if (balancer.imbalance(Sums::of_rows, others.view()) < balancer.imbalance(Sums::of_rows, factors.view()))
      factors = std::move(others);
  }
  if (balancer.relax(Sums::of_rows, factors) > policy::imbalance_left * imbalance) return std::nullopt;
  return factors;
}

}  // namespace

Scaling one_sign(const DistMatrix& A, double sign) {
  Buffer<double> factors = diagonal_of(A);
  for_each(A.exec(), {factors.size(), 2 * factors.bytes()}, SignFactor{sign, factors.span()});
  return {std::move(factors), {}, true, false};
}

Scaling balancing(const DistMatrix& A, bool symmetric) {
  Balancer balancer(A);
  std::optional<Buffer<double>> columns = column_factors(balancer, symmetric);
  if (symmetric)
    return columns ? Scaling{clone(A.exec(), *columns), std::move(*columns), true, true} : Scaling{};

  const double imbalance = balancer.imbalance(Sums::of_columns);
  if (!columns && imbalance < policy::imbalance_to_scale) return {};
  Buffer<double> rows = imbalance < policy::imbalance_to_scale
                            ? filled(A.exec(), A.columns().size(), 1.0)
                            : balancer.inverse_power(1, columns ? columns->view() : Span<const double>());
  if (imbalance >= policy::imbalance_to_scale &&
      balancer.relax(Sums::of_columns, rows) > policy::imbalance_left * imbalance && !columns) {
    return {};
  }
  if (!columns) return {std::move(rows), {}, true, false};
  return {std::move(rows), std::move(*columns), true, true};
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
