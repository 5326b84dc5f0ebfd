#include "linalg/sparse/recipe.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/product_terms.hpp"
#include "linalg/sparse/row_builder.hpp"

namespace cairn {
namespace {

template <class Word, class T>
CAIRN_HD Word load_as(const T& first) {
  Word word;
  memcpy(&word, __builtin_assume_aligned(&first, sizeof(Word)), sizeof(Word));
  return word;
}

struct FourPlaces {
  std::uint64_t word;
  int bits;

  CAIRN_HD Index operator[](int n) const {
    return static_cast<Index>(word >> (n * bits)) & ((1 << bits) - 1);
  }
};

template <class Narrow, class Wide>
struct PlacesSpan {
  Span<Narrow> narrow;
  Span<Wide> wide;

  // Places k to k + 3 in one load, where k is a multiple of 4.
  CAIRN_HD FourPlaces four(Offset k) const {
    if (!wide.empty()) return {load_as<std::uint64_t>(wide[k]), 16};
    return {load_as<std::uint32_t>(narrow[k]), 8};
  }
  CAIRN_HD const void* address(Offset k) const {
    return wide.empty() ? static_cast<const void*>(narrow.data + k) : wide.data + k;
  }
  CAIRN_HD void set(Offset k, Offset place) const {
    if (wide.empty()) narrow[k] = static_cast<std::uint8_t>(place);
    if (!wide.empty()) wide[k] = static_cast<std::uint16_t>(place);
  }
};
using PlacesView = PlacesSpan<const std::uint8_t, const std::uint16_t>;
using PlacesWriter = PlacesSpan<std::uint8_t, std::uint16_t>;

PlacesView view(const Places& places) { return {places.narrow.view(), places.wide.view()}; }
PlacesWriter writer(Places& places) { return {places.narrow.span(), places.wide.span()}; }
Offset bytes_of(const Places& places) { return places.narrow.bytes() + places.wide.bytes(); }

Places make_places(const Exec& exec, Offset count, Index longest) {
  return {{exec, longest <= 256 ? count : 0}, {exec, longest <= 256 ? 0 : count}};
}

// Where the places start for a row of A times one of its slots in P: at a multiple of 4.
CAIRN_HD Offset first_in_left(const EllView& P, Offset slot, Range<Offset> entries) {
  const Offset room_before = (entries.first + 3 * (slot >> P.width_bits)) & ~3;
  return (room_before << P.width_bits) + (slot & (P.width() - 1)) * ((entries.size() + 3) & ~3);
}

// Where the place is for entry k of R A times a slot of P.
CAIRN_HD Offset at_in_product(const EllView& P, Offset k, Offset slot) {
  return (k << P.width_bits) + (slot & (P.width() - 1));
}

struct LeftPattern {
  static constexpr bool has_values = false;
  LeftProduct RA;

  template <class Team>
  CAIRN_HD double operator()(const Team& team, Index row, TableOf<Team>& /*inner*/,
                             TableOf<Team>& result) const {
    team.sync();
    RA.for_terms(team, row, [&](Offset /*slot*/, Range<Offset> entries, Range<Index> mine) {
      for (const Index e : mine) result.add(team, RA.A.col[entries.first + e], 0);
    });
    return 0;
  }
};

struct LongestRow {
  using Sum = Maximum<Index>;
  CsrView A;

  CAIRN_HD void operator()(Index i, Sum& longest) const {
    longest.merge(Sum{static_cast<Index>(A.row(i).size())});
  }
};

Index longest_row(const Exec& exec, const Csr& A) {
  return for_each(exec, {A.rows, A.ptr.bytes()}, LongestRow{A.view()}).value;
}

struct FindPlaces {
  LeftProduct RA;
  CsrView left;
  CsrView product;
  PlacesWriter in_left;
  PlacesWriter in_product;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index row) const {
    const EllView& P = RA.R.P;
    const Span<const Index> inner = left.columns_of(row);
    RA.for_terms(team, row, [&](Offset slot, Range<Offset> entries, Range<Index> mine) {
      const Offset first = first_in_left(P, slot, entries);
      for (const Index e : mine) in_left.set(first + e, lower_bound(inner, RA.A.col[entries.first + e]));
    });
    const Span<const Index> outer = product.columns_of(row);
    for (const Offset k : team.share(left.row(row))) {
      P.for_slots(left.col[k], [&](const Slot& slot, Offset at) {
        in_product.set(at_in_product(P, k, at), lower_bound(outer, slot.column));
      });
    }
  }
};

// The sums of a row of R A come first in scratch memory, and then those of its row of R A P.
struct FollowRow {
  LeftProduct RA;
  Span<const double> norms;
  CsrView left;
  CsrView product;
  PlacesView in_left;
  PlacesView in_product;
  PendingRows pending;
  Index capacity;
  Span<Index> col;
  Span<double> val;
  Span<double> magnitudes;

  template <class Team>
  CAIRN_HD void sum_left(const Team& team, Index row, double scale, const FixedSums& sums) const {
    RA.for_terms(team, row, [&](Offset slot, Range<Offset> entries, Range<Index> mine) {
      const double weight = RA.R.P.weight(slot) * scale;
      const Offset first = first_in_left(RA.R.P, slot, entries);
      for (Index e = 4 * mine.first; e < mine.last; e += 4 * mine.step) {
        const FourPlaces places = in_left.four(first + e);
        double values[4];
        CAIRN_UNROLL
        for (int u = 0; u < 4; ++u) values[u] = e + u < mine.last ? RA.A.val[entries.first + e + u] : 0;
        CAIRN_UNROLL
        for (int u = 0; u < 4; ++u) {
          if (e + u < mine.last) sums.add(team, places[u], static_cast<std::int64_t>(weight * values[u]));
        }
      }
    });
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n, std::byte* scratch) const {
    const EllView& P = RA.R.P;
    const Index row = pending.row(n);
    const Range<Offset> inner = left.row(row);
    const Range<Offset> outer = product.row(row);
    const auto split = static_cast<Index>(inner.size());
    if (split + outer.size() > capacity) return pending.fail(team, row);
    for (const Offset k : team.share(Range<Offset>{inner.first, inner.last, 16})) {
      prefetch(left.col.data + k);
      prefetch(in_product.address(k << P.width_bits));
    }

    const FixedSums sums(team, scratch, split + static_cast<Index>(outer.size()));
    const double magnitude = term_magnitude(team, RA.R, norms, row);
    const double scale = product_scale(magnitude);
    if (team.leads()) magnitudes[row] = magnitude;
    team.sync();
    sum_left(team, row, scale, sums);
    team.sync();

    for (const Index e : team.share(below(split))) {
      const auto value = static_cast<double>(sums[e]);
      const Offset k = inner.first + e;
      FourPlaces places = in_product.four(k << P.width_bits);
      P.for_slots(left.col[k], [&](const Slot& slot, Offset at) {
        const int n = static_cast<int>(at & (P.width() - 1));
        if (n > 0 && n % 4 == 0) places = in_product.four(at_in_product(P, k, at));
        const double weight = P.exact.empty() ? slot.weight : P.exact[at];
        sums.add(team, split + places[n % 4], static_cast<std::int64_t>(value * weight));
      });
    }
    team.sync();

    for (const Index e : team.share(below(static_cast<Index>(outer.size())))) {
      col[outer.first + e] = product.col[outer.first + e];
      val[outer.first + e] = static_cast<double>(sums[split + e]) * inverse_of_power(scale);
    }
  }
};

Offset bytes_read(const Recipe& recipe, const Transpose& R, const EllMatrix& P) {
  return recipe.left.bytes() + recipe.product.bytes() + bytes_of(recipe.in_left) +
         bytes_of(recipe.in_product) + P.bytes() + 4 * R.entries;
}

}  // namespace

std::optional<Recipe> record_recipe(const Exec& exec, const Transpose& R, const Csr& A, const EllMatrix& P,
                                    const Csr& product) {
  Csr left =
      build_rows(exec, LeftPattern{{R, A, P}}, R.rows, {1, A.columns}, A.col.bytes() + 4 * R.entries, 0);
  const Index longest_left = longest_row(exec, left);
  const Index longest_product = longest_row(exec, product);
  if (larger(longest_left, longest_product) > 65536) return std::nullopt;

  const Offset left_entries = left.entries();
  Recipe recipe{std::move(left),
                {product.rows, product.columns, clone(exec, product.ptr), clone(exec, product.col)},
                make_places(exec, (A.entries() + Offset{3} * A.rows) << P.width_bits, longest_left),
                make_places(exec, left_entries << P.width_bits, longest_product),
                longest_left + longest_product};
  for_each_row(exec, {R.rows, bytes_read(recipe, R, P) + A.col.bytes(), lanes_for(R.rows, 2 * left_entries)},
               FindPlaces{{R, A, P},
                          recipe.left.view(),
                          recipe.product.view(),
                          writer(recipe.in_left),
                          writer(recipe.in_product)});
  return recipe;
}

Product follow_recipe(const Exec& exec, const Recipe& recipe, const Transpose& R, const Csr& A,
                      Span<const double> norms, const EllMatrix& P, Index first_capacity) {
  const Csr& pattern = recipe.product;
  Product result{{R.rows,
                  pattern.columns,
                  clone(exec, pattern.ptr),
                  {exec, pattern.entries()},
                  {exec, pattern.entries()}},
                 {exec, R.rows}};
  const Offset bytes = bytes_read(recipe, R, P) + A.val.bytes() + 2 * norms.bytes() + result.matrix.bytes();
  const double mean = static_cast<double>(recipe.left.entries() + pattern.entries()) / larger(R.rows, 1);
  const Index first = first_capacity > 0 ? first_capacity : static_cast<Index>(2 * mean) + 16;
  const LeftProduct RA(R, A, P, {.entries = 4});
  const auto launch = [&](const PendingRows& pending) {
    const Index capacity = pending.capacity(first, recipe.longest);
    const int lanes = power_of_two(larger(capacity / 12.0, lanes_to_fill(pending.count)), 4, 256);
    for_each_row(exec, {pending.count, bytes * pending.count / R.rows, lanes}, FixedSums::bytes_for(capacity),
                 FollowRow{RA, norms, recipe.left.view(), pattern.view(), view(recipe.in_left),
                           view(recipe.in_product), pending, capacity, result.matrix.col.span(),
                           result.matrix.val.span(), result.magnitudes.span()});
  };
  if (first < recipe.longest) {
    until_none_overflow(exec, R.rows, launch);
  } else if (R.rows > 0) {
    launch({R.rows, 1});  // No row can overflow, so there is nothing to wait for.
  }
  return result;
}

}  // namespace cairn
