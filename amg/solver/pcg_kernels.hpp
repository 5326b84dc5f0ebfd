// PCG's passes over its vectors. Their elements have a part for each system, and so have the scalars.
#pragma once

#include <array>

#include "amg/solver/pcg_scalars.hpp"
#include "linalg/exec/kernel.hpp"
#include "linalg/sparse/batch.hpp"
#include "relax/point_steps.hpp"

namespace cairn {

template <class T>
struct ResidualDots {
  static constexpr int width = width_of<T>;
  using Sum = Totals<double, residual_sums * width>;
  Span<const T> r;
  Span<const T> z;
  Span<const T> q;  // May be empty.

  CAIRN_HD void operator()(Index i, Sum& dots) const {
    CAIRN_UNROLL
    for (int n = 0; n < width; ++n) {
      dots[r_z * width + n] += static_cast<double>(part(r[i], n)) * part(z[i], n);
      if (!q.empty()) dots[q_z * width + n] += static_cast<double>(part(q[i], n)) * part(z[i], n);
    }
  }
};

// Also takes the last iteration's step in x, while p is at hand.
template <class T>
struct NextDirection {
  Span<const T> z;
  const PcgScalars* scalars;
  Span<T> p;
  std::array<Span<double>, width_of<T>> x;  // Empty for a system that takes no part.

  CAIRN_HD void operator()(Index i) const {
    const T fresh = z[i];
    T direction = p[i];
    double x_i[width_of<T>];
    CAIRN_UNROLL
    for (int n = 0; n < width_of<T>; ++n) x_i[n] = is_batch<T> && x[n].empty() ? 0 : x[n][i];
    CAIRN_UNROLL
    for (int n = 0; n < width_of<T>; ++n) {
      if (is_batch<T> && scalars[n].ends) continue;
      const auto beta = static_cast<PartOf<T>>(scalars[n].beta);
      const double step = scalars[n].step_taken;
      const PartOf<T> old = part(direction, n);
      if (step != 0) x[n][i] = x_i[n] + step * old;
      part(direction, n) = beta == 0 ? part(fresh, n) : part(fresh, n) + beta * old;
    }
    p[i] = direction;
  }
};

// Also takes the next cycle's first step, whose x may be q.
template <class T>
struct NextResidual {
  Span<const T> q;
  const PcgScalars* scalars;
  Span<T> r;
  FirstStep<T> step;

  struct Element {
    T r;
    PartOf<T> factor;
  };
  CAIRN_HD Element load(Offset i) const {
    T value = r[i];
    const T product = q[i];
    CAIRN_UNROLL
    for (int n = 0; n < width_of<T>; ++n) {
      const PartOf<T> next = part(value, n) - static_cast<PartOf<T>>(scalars[n].alpha) * part(product, n);
      part(value, n) = scalars[n].ends ? part(value, n) : next;
    }
    return {value, step.factor(i)};
  }
  CAIRN_HD void operator()(Offset i, const Element& element) const {
    r[i] = element.r;
    step.take(i, element.factor, element.r);
  }
};

template <class T>
struct LastStep {
  Span<const T> p;
  int system;
  double step;
  Span<double> x;

  CAIRN_HD double load(Offset i) const { return x[i] + step * part(p[i], system); }
  CAIRN_HD void operator()(Offset i, double value) const { x[i] = value; }
};

template <class T>
struct ProductDots {
  static constexpr int width = width_of<T>;
  using Sum = Totals<double, product_sums * width>;
  static constexpr Offset bytes = 2 * sizeof(T);
  Span<const T> p;
  Span<const T> r;
  Span<const double> weights;
  Span<T> q;

  CAIRN_HD T load(Index i) const { return r[i]; }
  CAIRN_HD void operator()(Index i, T r_i, T product, Sum& dots) const {
    const T p_i = p[i];
    q[i] = product;
    CAIRN_UNROLL
    for (int n = 0; n < width; ++n) {
      dots[p_q * width + n] += static_cast<double>(part(p_i, n)) * part(product, n);
      const double weighted_r = weights.empty() ? part(r_i, n) : part(r_i, n) * weights[i];
      const double weighted_q = weights.empty() ? part(product, n) : part(product, n) * weights[i];
      dots[r_r * width + n] += weighted_r * weighted_r;
      dots[r_q * width + n] += weighted_r * weighted_q;
      dots[q_q * width + n] += weighted_q * weighted_q;
    }
  }
};

struct SetPart {
  Span<const float> values;
  int system;
  Span<Batch> batch;

  CAIRN_HD float load(Offset i) const { return values[i]; }
  CAIRN_HD void operator()(Offset i, float value) const { batch[i].part[system] = value; }
};

}  // namespace cairn
