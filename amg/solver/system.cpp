#include "amg/solver/system.hpp"

#include <cmath>

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

constexpr double epsilon = 0x1p-53;
// The rounding errors of a longer row would outgrow the estimate of its noise, so its sum is compensated.
constexpr int longest_plain_sum = 256;

template <class T>
struct ResidualRow {
  using Sum = Totals<double, 5>;
  using Streams = void;
  enum { most_registers = 40 };
  CsrView A;
  Span<const double> b;
  Span<const double> x;
  double inverse_unit;
  double scale;
  bool drop_noise;
  Span<T> r;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& squares) const {
    enum { product, terms, size };
    const double rhs = b[i];
    Totals<double, 3> row;
    if (A.row(i).size() <= longest_plain_sum) {
      A.for_row(team, i, [&](Index j, double a) { row.merge({{a * x[j], fabs(a * x[j]), fabs(a)}}); });
    } else {
      double surplus = 0;
      CAIRN_NO_UNROLL
      for (const Offset k : team.share(A.row(i))) {
        const double term = A.val[k] * x[A.col[k]] - surplus;
        const double before = row[product];
        row.merge({{term, fabs(term), fabs(A.val[k])}});
        surplus = (row[product] - before) - term;
      }
    }
    row = team.merge(row);
    if (!team.leads()) return;
    const double residual = (rhs - row[product]) * inverse_unit;
    const double noise = epsilon * (row[terms] + fabs(rhs)) * inverse_unit;
    const double weight = 1 / (scale * row[size]);
    r[i] = drop_noise && fabs(residual) <= 4 * noise ? 0 : static_cast<T>(residual);
    const double values[] = {residual, rhs * inverse_unit, residual * weight, rhs * inverse_unit * weight,
                             noise};
    CAIRN_UNROLL
    for (int n = 0; n < 5; ++n) squares[n] += values[n] * values[n];
  }
};

struct SquaredNorm {
  using Sum = Totals<double, 1>;
  Span<const double> b;
  double factor;

  CAIRN_HD void operator()(Index i, Sum& sum) const { sum[0] += (factor * b[i]) * (factor * b[i]); }
};

struct Invert {
  double scale;
  Span<double> values;

  CAIRN_HD void operator()(Index i) const { values[i] = 1 / (scale * values[i]); }
};

}  // namespace

System::System(const DistMatrix& A, const Properties& properties, Span<const double> b, Span<double> x,
               bool guess)
    : A_(A),
      b_(b),
      x_(x),
      vectors_{A.exec(), A.comm(), A.rows()},
      scale_(properties.scale),
      unit_(vectors_.largest(b)) {
  if (std::isinf(unit_)) throw Error(Fault::bad_input, "the right-hand side has a value that is not finite");
  if (guess && std::isinf(vectors_.largest(x))) {
    throw Error(Fault::bad_input, "the initial guess has a value that is not finite");
  }
  if (unit_ > 0) unit_ = std::ldexp(1.0, larger(std::ilogb(unit_), -1000));
  if (!guess || trivial()) forget_x();
}

void System::forget_x() {
  set_zero(A_.exec(), x_);
  x_is_zero_ = true;
}

template <class T>
Residual System::residual(Span<T> r) {
  const Exec& exec = A_.exec();
  const auto stage = exec.ledger().open(Stage::matvec);
  if (x_is_zero_ && !balanced_) {
    vectors_.convert(b_, 1 / unit_, r);
    const double norm =
        std::sqrt(A_.comm().sum(for_each(exec, {A_.rows(), b_.bytes()}, SquaredNorm{b_, 1 / unit_})[0]));
    return {norm, norm, 1, 1};
  }
  A_.halo().update(x_);
  auto squares = for_each_row(exec, A_.local().pass(12, 16 + sizeof(T)),
                              ResidualRow<T>{A_.local().view(), b_, x_, 1 / unit_, scale_, balanced_, r});
  A_.comm().reduce(std::span<double>(squares.value), MPI_SUM);
  for (double& square : squares.value) square = std::sqrt(square);
  return {squares[0], squares[1], squares[2], squares[3], squares[4]};
}
template Residual System::residual(Span<float>);
template Residual System::residual(Span<double>);

void System::balance() {
  weights_ = row_norms(A_.exec(), A_.local());
  for_each(A_.exec(), {A_.rows(), 2 * weights_.bytes()}, Invert{scale_, weights_.span()});
  vectors_.weights = weights_.view();
  balanced_ = true;
}

}  // namespace cairn
