#include "amg/solver/vectors.hpp"

#include <cmath>

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// Up to this many vectors are read in one pass.
constexpr int group = 8;

struct Group {
  int count = 0;
  Span<const double> y[group];

  Group(const std::vector<Span<const double>>& ys, std::size_t first) {
    for (; count < group && first + count < ys.size(); ++count) y[count] = ys[first + count];
  }
};

struct Dots {
  using Sum = Totals<double, group>;
  Span<const double> x;
  Span<const double> weights;
  Group ys;

  CAIRN_HD void operator()(Index i, Sum& sums) const {
    const double weighted = weights.empty() ? x[i] : x[i] * weights[i] * weights[i];
    CAIRN_UNROLL
    for (int k = 0; k < group; ++k) {
      if (k < ys.count) sums[k] += weighted * ys.y[k][i];
    }
  }
};

struct Combine {
  Span<double> x;
  double keep;
  Totals<double, group> c;
  Group ys;

  CAIRN_HD void operator()(Index i) const {
    double sum = 0;
    CAIRN_UNROLL
    for (int k = 0; k < group; ++k) {
      if (k < ys.count) sum += c[k] * ys.y[k][i];
    }
    x[i] = keep == 0 ? sum : keep * x[i] + sum;
  }
};

struct Invert {
  double scale;
  Span<double> values;

  CAIRN_HD void operator()(Index i) const { values[i] = 1 / (scale * values[i]); }
};

struct Largest {
  using Sum = Maximum<double>;
  Span<const double> x;

  CAIRN_HD void operator()(Index i, Sum& most) const {
    most.merge({fabs(x[i]) < HUGE_VAL ? fabs(x[i]) : HUGE_VAL});
  }
};

template <class From, class To>
struct Convert {
  Span<const From> from;
  double factor;
  Span<To> to;
  Span<const double> factors;

  CAIRN_HD void operator()(Index i) const {
    to[i] = static_cast<To>((factors.empty() ? factor : factor * factors[i]) * from[i]);
  }
};

}  // namespace

std::vector<double> Vectors::dots(Span<const double> x, const std::vector<Span<const double>>& ys) const {
  const auto stage = exec.ledger().open(Stage::vectors);
  std::vector<double> results;
  for (std::size_t first = 0; first < ys.size(); first += group) {
    const Group some(ys, first);
    const auto sums = for_each(exec, {rows, Offset{8} * rows * (some.count + 1)}, Dots{x, weights, some});
    results.insert(results.end(), sums.value, sums.value + some.count);
  }
  comm.reduce(std::span(results), MPI_SUM);
  return results;
}

double Vectors::norm(Span<const double> x) const { return std::sqrt(dots(x, {x})[0]); }

void Vectors::combine(Span<double> x, double keep, const std::vector<double>& c,
                      const std::vector<Span<const double>>& ys) const {
  const auto stage = exec.ledger().open(Stage::vectors);
  for (std::size_t first = 0; first == 0 || first < ys.size(); first += group) {
    Combine kernel{x, first == 0 ? keep : 1, {}, {ys, first}};
    for (const int k : below(kernel.ys.count)) kernel.c[k] = c[first + k];
    for_each(exec, {rows, Offset{8} * rows * (kernel.ys.count + 2)}, kernel);
  }
}

void Vectors::invert(Span<double> x, double scale) const {
  const auto stage = exec.ledger().open(Stage::vectors);
  for_each(exec, {rows, Offset{16} * rows}, Invert{scale, x});
}

double Vectors::largest(Span<const double> x) const {
  const auto stage = exec.ledger().open(Stage::vectors);
  return comm.max(for_each(exec, {rows, Offset{8} * rows}, Largest{x}).value);
}

template <class From, class To>
void Vectors::convert(Span<const From> from, double factor, Span<To> to, Span<const double> factors) const {
  const auto stage = exec.ledger().open(Stage::vectors);
  for_each(exec, {rows, Offset{sizeof(From) + sizeof(To)} * rows},
           Convert<From, To>{from, factor, to, factors});
}
template void Vectors::convert(Span<const double>, double, Span<float>, Span<const double>) const;
template void Vectors::convert(Span<const float>, double, Span<double>, Span<const double>) const;
template void Vectors::convert(Span<const double>, double, Span<double>, Span<const double>) const;

}  // namespace cairn
