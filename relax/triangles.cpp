#include "relax/triangles.hpp"

#include <cmath>

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// A wide band halves the steps and doubles the squares, which would be most of the bytes of shorter rows.
constexpr Offset shortest_rows_for_wide_band = 12;

// Where the entries of the row at one position go.
struct RowPlace {
  CAIRN_HD RowPlace(const SubdomainView& subdomains, Index position, int band)
      : subdomain(lower_bound(subdomains.starts, position + 1) - 1),
        own(subdomains.positions(subdomain)),
        band_first(position - (position - own.first) % band),
        band_last(band_first + band) {}

  // Of what SubdomainView::within gives.
  CAIRN_HD bool before_band(Index position) const { return position >= 0 && position < band_first; }
  CAIRN_HD bool after_band(Index position) const { return position >= band_last; }

  Offset subdomain;
  Range<Index> own;
  Index band_first;
  Index band_last;
};

struct MeasureRow {
  CsrView A;
  SubdomainView subdomains;
  int band;
  Span<Offset> counts;
  Span<double> inverse;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    enum { lower, upper, diagonal, outside };
    const RowPlace place(subdomains, n, band);
    Totals<double, 4> row;
    for (const Offset k : team.share(A.row(subdomains.order[n]))) {
      const Index position = subdomains.within(place.own, A.col[k]);
      row.merge(
          {{place.before_band(position) ? 1.0 : 0, place.after_band(position) ? 1.0 : 0,
            position == n ? A.val[k] : 0, position < 0 && A.col[k] < inverse.size ? fabs(A.val[k]) : 0}});
    }
    row = team.merge(row);
    if (!team.leads()) return;
    counts[n] = static_cast<Offset>(row[lower]);
    counts[inverse.size + n] = static_cast<Offset>(row[upper]);
    // For a definite A, sweeps converge if 2 |d_i| > |a_ii| + outside (Baker, Falgout, Kolev and Yang, 2011).
    // This d_i keeps a margin of |a_ii| / 3.
    const double size = fabs(row[diagonal]);
    inverse[n] = 1 / copysign(larger(size, 2 * size / 3 + row[outside] / 2), row[diagonal]);
  }
};

struct SplitRow {
  CsrView A;
  SubdomainView subdomains;
  int band;
  Span<const double> inverse;
  Span<const Offset> ptr;
  Span<InnerColumn> col;
  Span<double> val;
  Span<double> squares;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    const RowPlace place(subdomains, n, band);
    const Range<Offset> mine = team.share(A.row(subdomains.order[n]));
    int lower = 0;
    int upper = 0;
    for (const Offset k : mine) {
      const Index position = subdomains.within(place.own, A.col[k]);
      lower += place.before_band(position) ? 1 : 0;
      upper += place.after_band(position) ? 1 : 0;
    }
    Offset next_lower = ptr[n] + team.sum_before(lower);
    Offset next_upper = ptr[inverse.size + n] + team.sum_before(upper);
    const Offset square = first_square(place.subdomain, place.own.first, band) + (n - place.own.first) / band;
    for (const Offset k : mine) {
      const Index position = subdomains.within(place.own, A.col[k]);
      if (position < 0 || position == n) continue;
      const double value = A.val[k] * inverse[n];
      if (place.before_band(position) || place.after_band(position)) {
        const Offset at = position < n ? next_lower++ : next_upper++;
        col[at] = static_cast<InnerColumn>(position - place.own.first);
        val[at] = value;
      } else {
        squares[(square * band + position - place.band_first) * band + n - place.band_first] = value;
      }
    }
  }
};

// A lane finds a column of each inverse by substitution.
struct InvertSquare {
  int band;
  Span<double> squares;

  // The inverses' columns are padded, so that lanes use different banks.
  static Offset scratch_bytes(int band) { return Offset{band} * (2 * band + 1) * Offset{sizeof(double)}; }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n, std::byte* scratch) const {
    const Span<double> square = squares.from(n * band * band);
    auto* T = reinterpret_cast<double*>(scratch);
    double* inverses = T + Offset{band} * band;
    for (const int e : team.share(below(band * band))) T[e] = square[e];
    team.sync();
    for (const int c : team.share(below(band))) {
      double* x = inverses + Offset{c} * (band + 1);
      x[c] = 1;
      for (int r = c + 1; r < band; ++r) {
        double sum = 0;
        for (int k = c; k < r; ++k) sum -= T[k * band + r] * x[k];
        x[r] = sum;
      }
      for (int r = c - 1; r >= 0; --r) {
        double sum = 0;
        for (int k = c; k > r; --k) sum -= T[k * band + r] * x[k];
        x[r] = sum;
      }
    }
    team.sync();
    for (const int e : team.share(below(band * band))) square[e] = inverses[e + e / band];
  }
};

}  // namespace

Triangles split_into_triangles(const Exec& exec, const Csr& A, Index subdomain_rows) {
  const int band = A.entries() >= shortest_rows_for_wide_band * A.rows ? 32 : 16;
  Triangles t{find_subdomains(exec, A, smaller(subdomain_rows, most_triangle_rows)),
              band,
              {exec, A.rows},
              {exec, 2 * Offset{A.rows} + 1}};
  const SubdomainView subdomains = t.subdomains.view();
  for_each_row(exec, A.pass(16, 28),
               MeasureRow{A.view(), subdomains, band, t.ptr.span().from(1), t.inverse.span()});
  t.col = {exec, counts_to_offsets(exec, t.ptr.span())};
  t.val = {exec, t.col.size()};
  const Offset squares = first_square(t.subdomains.count(), A.rows, band);
  t.squares = zeros<double>(exec, squares * band * band);
  for_each_row(exec, A.pass(26, 28),
               SplitRow{A.view(), subdomains, band, t.inverse.view(), t.ptr.view(), t.col.span(),
                        t.val.span(), t.squares.span()});
  for_each_row(exec, {squares, 2 * t.squares.bytes(), band}, InvertSquare::scratch_bytes(band),
               InvertSquare{band, t.squares.span()});
  return t;
}

}  // namespace cairn
