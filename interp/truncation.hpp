// From a list of summed weights to a row of P.
#pragma once

#include "interp/row_list.hpp"
#include "linalg/sparse/fixed_point.hpp"

namespace cairn {

struct Truncation {
  int most;      // Weights kept.
  float factor;  // Of the largest, below which weights are dropped.
  int bits;      // Of the largest weight that are kept; 0 for all of fp64's.

  // Keeps the largest weights, at most K, and scales them to sum to `sum`. Unscaled, the list's
  // weights are to be multiplied by `unit`.
  template <int K, int N>
  CAIRN_HD void write_row(RowList<N>& list, double unit, double sum, const EllWriter& P, Index i) const {
    list.rank(scramble(i));
    Slot kept[K] = {};
    double kept_sum = 0;
    int count = 0;
    for_each_kept<K>(most, [&](int n) {
      kept[n] = list.next_largest();
      if (kept[n].weight == 0 || fabsf(kept[n].weight) < factor * fabsf(kept[0].weight)) return false;
      kept_sum += kept[n].weight;
      ++count;
      return true;
    });
    if (count == 0) return;

    // Weights of both signs can leave a kept sum near zero, which cannot be scaled up.
    double scale = sum / kept_sum;
    if (!(scale * unit > 0 && fabs(scale) < 1024 * fabs(unit))) scale = unit;
    constexpr double ceiling = 0.99 * largest_weight;
    const double largest = fabs(scale * kept[0].weight);
    if (!(largest < HUGE_VAL)) return;
    if (largest > ceiling) scale *= ceiling / largest;

    // Rounding the running sum, and not each weight, keeps the row's sum.
    const double grid = fixed_point_scale(smaller(largest, ceiling), bits);
    const double spacing = inverse_of_power(grid);
    Offset k = P.start(i);
    double running = 0;
    double written = 0;
    for_each_kept<K>(count, [&](int n) {
      running += kept[n].weight;
      const double reached = bits > 0 ? rint(running * scale * grid) * spacing : running * scale;
      if (reached != written) P.set(k++, kept[n].column, reached - written);
      written = reached;
      return true;
    });
  }

 private:
  // step(0), step(1), ... until one is false. Unrolled for a short row, to keep it in registers.
  template <int K, class Step>
  CAIRN_HD static void for_each_kept(int count, const Step& step) {
    if constexpr (K == 4) {
      (void)(count > 0 && step(0) && count > 1 && step(1) && count > 2 && step(2) && count > 3 && step(3));
    } else {
      for (int n = 0; n < count && step(n);) ++n;
    }
  }
};

}  // namespace cairn
