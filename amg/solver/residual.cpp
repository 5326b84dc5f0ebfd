#include "amg/solver/residual.hpp"

#include <cmath>

#include "amg/solver/policy/solve.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

constexpr double epsilon = 0x1p-53;
// The rounding errors of a longer row would outgrow the estimate of its noise, so its matrix gets Kahan's
// sum.
constexpr int longest_plain_sum = 256;
// A plain sum of n terms is off by at most n plus this many times eps (|A| |x| + |b|).
constexpr int further_roundings = 4;

// What both kernels do with a row's sums.
template <class T>
struct FinishRow {
  double inverse_unit;
  double scale;
  bool drop_noise;
  Span<T> r;

  CAIRN_HD void operator()(Index i, double rhs, double difference, double terms, double size,
                           double* squares) const {
    const double residual = difference * inverse_unit;
    const double noise = epsilon * (terms + fabs(rhs)) * inverse_unit;
    const double weight = 1 / (scale * size);
    r[i] = drop_noise && fabs(residual) <= policy::rounding_level * noise ? 0 : static_cast<T>(residual);
    const double values[] = {residual, rhs * inverse_unit, residual * weight, rhs * inverse_unit * weight,
                             noise};
    CAIRN_UNROLL
    for (int n = 0; n < 5; ++n) squares[n] += values[n] * values[n];
  }
};

template <class T, bool WithKahan>
struct ResidualRow {
  using Sum = Totals<double, 5>;
  using Streams = void;
  enum { most_registers = WithKahan ? 64 : 40 };
  CsrView A;
  Span<const double> b;
  Span<const double> x;
  FinishRow<T> finish;

  CAIRN_HD Offset entries_of(Index i) const { return A.row(i).size(); }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& squares) const {
    enum { product, terms, size };
    const double rhs = b[i];
    Totals<double, 3> row;
    double surplus = 0;
    A.for_row(team, i, [&](Index j, double a) {
      const double term = WithKahan ? a * x[j] - surplus : a * x[j];
      const double before = row[product];
      row.merge({{term, fabs(term), fabs(a)}});
      surplus = (row[product] - before) - term;
    });
    row = team.merge(row);
    if (team.leads()) finish(i, rhs, rhs - row[product], row[terms], row[size], squares.value);
  }
};

// high + low, where `low` collects exactly what each addition to `high` rounds away (Ogita, Rump and Oishi's
// Dot2, 2005). Its own roundings add up to at most eps times `slack`.
struct TwoPartSum {
  double high = 0;
  double low = 0;
  double slack = 0;

  CAIRN_HD void merge(const TwoPartSum& other) {
    const double sum = high + other.high;
    const double taken = sum - high;
    const double lost = ((high - (sum - taken)) + (other.high - taken)) + other.low;
    high = sum;
    low += lost;
    slack += other.slack + fabs(lost) + fabs(low);
  }
};

template <class T>
struct CompensatedResidualRow {
  using Sum = Totals<double, 6>;
  CsrView A;
  Span<const double> b;
  Span<const double> x;
  FinishRow<T> finish;

  CAIRN_HD Offset entries_of(Index i) const { return A.row(i).size(); }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& squares) const {
    TwoPartSum sum;
    Totals<double, 2> magnitudes;
    for (const Offset k : team.share(A.row(i))) {
      const double a = A.val[k];
      const double product = fma(a, x[A.col[k]], 0.0);  // A plain product could be fused into the sum.
      sum.merge({product, fma(a, x[A.col[k]], -product)});
      magnitudes.merge({{fabs(product), fabs(a)}});
    }
    sum = team.merge(sum);
    magnitudes = team.merge(magnitudes);
    if (!team.leads()) return;
    sum.merge({-b[i]});
    finish(i, b[i], -(sum.high + sum.low), magnitudes[0], magnitudes[1], squares.value);
    const double error = epsilon * sum.slack * finish.inverse_unit;
    squares[5] += error * error;
  }
};

struct SquaredNorm {
  using Sum = Totals<double, 1>;
  Span<const double> values;
  double factor;

  CAIRN_HD void operator()(Index i, Sum& sum) const { sum[0] += (factor * values[i]) * (factor * values[i]); }
};

template <class Kernel>
SumOf<Kernel> norms_by(const DistMatrix& A, const Work& work, const Kernel& kernel) {
  auto squares = for_each_row(A.exec(), work, kernel);
  A.comm().reduce(std::span<double>(squares.value), MPI_SUM);
  for (double& square : squares.value) square = std::sqrt(square);
  return squares;
}

}  // namespace

template <class T>
Residual true_residual(const DistMatrix& A, Span<const double> b, Span<double> x,
                       const ResidualOptions& options, Span<T> r) {
  const auto stage = A.exec().ledger().open(Stage::matvec);
  A.halo().update(x);
  const Work work = A.local().pass(12, 16 + sizeof(T));
  const FinishRow<T> finish{1 / options.unit, options.scale, options.drop_noise, r};
  if (options.summation == Summation::compensated) {
    const auto norms = norms_by(A, work, CompensatedResidualRow<T>{A.local().view(), b, x, finish});
    return {norms[0], norms[1], norms[2], norms[3], norms[4], norms[5]};
  }
  const auto norms = options.longest_row > longest_plain_sum
                         ? norms_by(A, work, ResidualRow<T, true>{A.local().view(), b, x, finish})
                         : norms_by(A, work, ResidualRow<T, false>{A.local().view(), b, x, finish});
  const auto roundings =
      static_cast<double>(smaller<Offset>(options.longest_row, longest_plain_sum) + further_roundings);
  return {norms[0], norms[1], norms[2], norms[3], norms[4], roundings * norms[4]};
}
template Residual true_residual(const DistMatrix&, Span<const double>, Span<double>, const ResidualOptions&,
                                Span<float>);
template Residual true_residual(const DistMatrix&, Span<const double>, Span<double>, const ResidualOptions&,
                                Span<double>);

double norm_in_units(const DistMatrix& A, Span<const double> values, double unit) {
  const auto stage = A.exec().ledger().open(Stage::vectors);
  return std::sqrt(
      A.comm().sum(for_each(A.exec(), {A.rows(), values.bytes()}, SquaredNorm{values, 1 / unit})[0]));
}

}  // namespace cairn
