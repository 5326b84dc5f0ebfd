#include "relax/line_smoother.hpp"

#include <cmath>

#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "relax/point_steps.hpp"
#include "relax/tridiagonal.hpp"

namespace cairn {
namespace {

// One thread walks a line during setup, and joins its parts in each solve.
constexpr Index longest_line = 1024;
// The largest eigenvalues of M^-1 A are those of a mass matrix, which are many, so they show quickly.
constexpr int power_steps = 5;
// The mean relative error of a packed value.
constexpr double packing_error = 0x1p-9;

// M's rows. Three things are added to the diagonal of a row on a line.
//
// A line may end at a strong coupling, as at the edge of a rank's rows. As in l1-Jacobi, the end's diagonal
// gains the strongest coupling that is left out, which keeps the step from overshooting there.
//
// Couplings of both signs cancel for a vector that is smooth along the lines, but their rounding errors do
// not, and M^-1 would magnify those. So M gains `rounding` times the positive couplings.
//
// With quadratic elements, the two strongest couplings can outweigh the diagonal, and M would be indefinite.
// So the diagonal is at least their sum, and a little more for a line that is tied to nothing.
template <class T>
struct FormRow {
  CsrView A;
  double scale;
  double rounding;
  Span<const LineLinks> links;
  Span<LineRow> rows;
  Span<Weight<T>> W;  // Zero on a line.

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    enum { diagonal, first, second, sum, norm };
    const LineLinks here = links[i];
    Totals<double, 5> row;
    double left_out = 0;
    A.for_row(team, i, [&](Index j, double a) {
      row[diagonal] += j == i ? a : 0;
      row[first] += j == here.to[0] ? a : 0;
      row[second] += j == here.to[1] ? a : 0;
      row[sum] += a;
      row[norm] += fabs(a);
      if (j != i && j != here.to[0] && j != here.to[1]) left_out = larger(left_out, fabs(a));
    });
    row = team.merge(row);
    left_out = here.count() == 1 ? team.max(left_out) : 0;
    if (!team.leads()) return;
    const double s = row[diagonal] < 0 ? -1 : 1;
    const double d = s * row[diagonal];
    const double positive = (row[norm] + s * row[sum]) / 2 - d;
    const double least = (1 + 0x1p-22) * fabs(row[first] + row[second]);
    rows[i] = {s * scale * (larger(d, least) + left_out + rounding * positive),
               {scale * row[first], scale * row[second]}};
    W[i] = Weight<T>::of(here.count() > 0 ? T{0} : static_cast<T>(s / (scale * larger(d, row[norm] / 2))));
  }
};

// Takes the step at a point off the lines, and leaves the residual at one on them.
template <class T>
struct StepOffLines : PointStep<T> {
  CAIRN_HD void operator()(Index i, const typename PointStep<T>::Row& row, T product) const {
    this->next[i] = row.w == 0 ? row.b - product : this->stepped(i, row, product);
  }
};

// The sums of |x y| and |y z|.
template <class T>
struct PowerSums {
  using Sum = Totals<double, 2>;
  Span<const T> x;
  Span<const T> y;
  Span<const T> z;

  CAIRN_HD void operator()(Index i, Sum& sums) const {
    sums[0] += fabs(static_cast<double>(x[i]) * y[i]);
    sums[1] += fabs(static_cast<double>(z[i]) * y[i]);
  }
};

template <class T>
class LineJacobi final : public Smoother<T> {
 public:
  LineJacobi(LineSolver<T> lines, Buffer<Weight<T>> W, int sweeps, double omega)
      : lines_(std::move(lines)), W_(std::move(W)), sweeps_(sweeps), omega_(static_cast<T>(omega)) {}

  std::string name() const override { return "line"; }

  std::unique_ptr<Smoother<double>> widened() const override {
    return std::make_unique<LineJacobi<double>>(lines_.widened(), widened_weights(W_), sweeps_, omega_);
  }

  void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, Sweep sweep) const override {
    if (sweep == Sweep::first) solve(b, omega_, iterate.x);
    for (int n = sweep == Sweep::first ? 1 : 0; n < sweeps_; ++n) {
      multiply(A, iterate.x, StepOffLines<T>{{W_.view(), b, iterate.x, omega_, iterate.spare}},
               iterate.take_ghosts());
      lines_.solve(iterate.spare, iterate.x, omega_, iterate.spare);
      std::swap(iterate.x, iterate.spare);
    }
  }

  // omega = 1.7 / rho, with rho 1.1 times the power method's estimate for M^-1 A, as for point Jacobi. That
  // estimate is from below, so omega stays under 0.9: for an M-matrix, rho is at most 2.
  void choose_weight(const DistMatrix& A, const DistOperator& packed) {
    Buffer<T> x = random_start<T>(A, packed.columns());
    Buffer<T> y(A.exec(), A.rows());
    Buffer<T> z(A.exec(), packed.columns());
    for (int step = 0; step < power_steps; ++step) {
      if (step > 0) std::swap(x, z);
      multiply(packed, x.span(), Store<T>{y.span()});
      solve(y.view(), 1, z.span());
    }
    auto sums = for_each(A.exec(), {A.rows(), 3 * y.bytes()}, PowerSums<T>{x.view(), y.view(), z.view()});
    A.comm().reduce(std::span<double>(sums.value), MPI_SUM);
    omega_ = static_cast<T>(sums[1] > 0 ? smaller(1.7 / 1.1 * sums[0] / sums[1], 0.9) : 0.9);
  }

 private:
  // x = omega M^-1 b
  void solve(Span<const T> b, T omega, Span<T> x) const {
    const FirstPointStep<T> off_lines{{W_.view(), omega, x}, b};
    if (lines_.covered() < W_.size()) for_each_element(W_.exec(), off_lines.work(), off_lines);
    lines_.solve(b, {}, omega, x);
  }

  LineSolver<T> lines_;
  Buffer<Weight<T>> W_;
  int sweeps_;
  T omega_;
};

template <class T>
std::unique_ptr<LineJacobi<T>> with_given_weight(const DistMatrix& A, const Operator& packed,
                                                 const SmootherOptions& options, Buffer<LineLinks> links) {
  const Exec& exec = A.exec();
  if (links.empty())
    links = strongest_links(exec, A.local(), options.line_contrast, options.symmetric_matrix);
  const Lines lines = trace_lines(exec, std::move(links), longest_line);
  Buffer<LineRow> rows(exec, A.rows());
  Buffer<Weight<T>> W(exec, A.rows());
  const double rounding = packed.rounded() ? packing_error : 0;
  for_each_row(
      exec, A.local().pass(12, 34),
      FormRow<T>{A.local().view(), packed.scale, rounding, lines.links.view(), rows.span(), W.span()});
  return std::make_unique<LineJacobi<T>>(LineSolver<T>(exec, lines, rows.view()), std::move(W),
                                         options.sweeps, options.weight);
}

}  // namespace

template <class T>
std::unique_ptr<Smoother<T>> make_line_smoother(const DistMatrix& A, const DistOperator& packed,
                                                const SmootherOptions& options, Buffer<LineLinks> links) {
  std::unique_ptr<LineJacobi<T>> smoother = with_given_weight<T>(A, packed.local, options, std::move(links));
  if (options.weight == 0) smoother->choose_weight(A, packed);
  return smoother;
}
template std::unique_ptr<Smoother<float>> make_line_smoother(const DistMatrix&, const DistOperator&,
                                                             const SmootherOptions&, Buffer<LineLinks>);
template std::unique_ptr<Smoother<double>> make_line_smoother(const DistMatrix&, const DistOperator&,
                                                              const SmootherOptions&, Buffer<LineLinks>);

}  // namespace cairn
