// From a table of summed weights to a row of P.
#pragma once

#include "amg/sparse/slots.hpp"
#include "amg/sparse/table.hpp"

namespace cairn {

using Weights = Table<std::int32_t>;

struct Truncation {
  int most;       // Weights kept.
  double factor;  // Of the largest, below which weights are dropped.
  int bits;       // Of the largest weight that are kept; 0 for all of fp64's.

  // Keeps the largest weights and scales them to sum to `sum`; a table step is worth `step`. Equal
  // weights are ranked by a hash, so that no direction is favoured. `kept` is scratch for `most`.
  template <class Team>
  CAIRN_HD void write_row(const Team& team, const Weights& table, double step, double sum,
                          std::uint64_t* kept, const SlotsWriter& P, Index i) const {
    constexpr std::uint32_t mix = 0x9E3779B1U;
    constexpr std::uint32_t unmix = 0x0E8B2F51U;
    static_assert(mix * unmix == 1);
    const std::uint32_t salt = scramble(i);
    const auto rank_of = [&](Index entry) {
      const std::int32_t value = table.value(entry);
      const auto size_and_sign = static_cast<std::uint64_t>(value < 0 ? -2 * value + 1 : 2 * value);
      return size_and_sign << 32 | ((static_cast<std::uint32_t>(table.column(entry)) ^ salt) * mix);
    };
    const auto value_of = [](std::uint64_t rank) {
      const auto size = static_cast<std::int32_t>(rank >> 33);
      return (rank >> 32 & 1) != 0 ? -size : size;
    };

    const Index entries = table.count();
    int count = 0;
    std::int32_t kept_sum = 0;
    std::uint32_t least = 1;
    for (std::uint64_t previous = UINT64_MAX; count < smaller(most, entries); ++count) {
      std::uint64_t best = 0;
      for (const Index entry : team.share(below(entries))) {
        const std::uint64_t rank = rank_of(entry);
        if (rank < previous) best = larger(best, rank);
      }
      previous = team.max(best);
      const auto size = static_cast<std::uint32_t>(previous >> 33);
      if (size < least) break;
      if (count == 0) least = larger(least, static_cast<std::uint32_t>(factor * size));
      if (team.leads()) kept[count] = previous;
      kept_sum += value_of(previous);
    }
    if (!team.leads() || count == 0) return;

    // Weights of both signs can leave a kept sum near zero, which cannot be scaled up.
    double scale = kept_sum != 0 ? sum / kept_sum : 0;
    if (!(scale / step > 0 && scale / step < 1024)) scale = step;
    const double largest = fabs(scale * value_of(kept[0]));
    if (largest > 0.99 * largest_weight) scale *= 0.99 * largest_weight / largest;

    // Rounding the running sum, and not each weight, keeps the row's sum.
    const double grid = fixed_point_scale(smaller(largest, 0.99 * largest_weight), bits);
    const double spacing = bits_as<double>((std::uint64_t{2046} << 52) - bits_as<std::uint64_t>(grid));
    Offset k = P.start(i);
    std::int32_t running = 0;
    double written = 0;
    for (int n = 0; n < count; ++n) {
      running += value_of(kept[n]);
      const double reached = bits > 0 ? rint(running * scale * grid) * spacing : running * scale;
      const auto column = static_cast<Index>((static_cast<std::uint32_t>(kept[n]) * unmix) ^ salt);
      if (reached != written) P.set(k++, column, reached - written);
      written = reached;
    }
  }
};

}  // namespace cairn
