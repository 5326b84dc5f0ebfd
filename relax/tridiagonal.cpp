#include "relax/tridiagonal.hpp"

#include <cmath>

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

constexpr int lanes = 32;
constexpr int part_length = LineFactors<float>::part_length;
constexpr int slots = LineFactors<float>::slots;
constexpr int pair_bits = 16;

// Where item k of a part is, in an array with `items` for each part.
CAIRN_HD Offset place(Offset part, int k, int items) {
  return (part / lanes * items + k) * lanes + part % lanes;
}

// A line's parts, from its head on.
CAIRN_HD Range<Offset> parts_of(Index line, Span<const Index> lengths, Span<const Offset> first_tile) {
  const Offset first = first_tile[line / lanes] * lanes + line % lanes;
  return {first, first + Offset{ceil_div(lengths[line], part_length)} * lanes, lanes};
}

// Lines are sorted by length, so the last of a group is its longest.
struct CountTiles {
  using Sum = Totals<Offset, 1>;
  Span<const Index> lengths;
  Span<Offset> tiles;

  CAIRN_HD void operator()(Index line, Sum& points) const {
    points[0] += lengths[line];
    if (line % lanes == lanes - 1 || line == lengths.size - 1)
      tiles[line / lanes] = ceil_div(lengths[line], part_length);
  }
};

// A row of a line, in the direction of the walk. Past the end it is zero.
struct WalkedRow {
  Index point = no_link;
  Index next = no_link;
  double lower = 0;
  double diagonal = 0;
  double upper = 0;
};

// With a below the diagonal and c above it, the three values of a slot are
//   for a 1 x 1 pivot p:  a, 1 / p, c
//   for a 2 x 2 pivot B:  the first row's a and the first row of B^-1; its second row and the second row's c.
template <class T>
struct Factor {
  Span<const LineLinks> links;
  Span<const LineRow> rows;
  Span<const Index> heads;
  Span<const Index> lengths;
  Span<const Offset> first_tile;
  Span<std::uint32_t> shapes;
  Span<Index> points;
  Span<T> values;

  CAIRN_HD WalkedRow visit(Index point, Index previous) const {
    if (point == no_link) return {};
    const LineLinks here = links[point];
    const LineRow row = rows[point];
    const bool forward = here.side_after(previous) == 1;
    const Index next = forward ? here.to[1] : here.to[0];
    return {point, next, previous == no_link ? 0 : (forward ? row.to[0] : row.to[1]), row.diagonal,
            next == no_link ? 0 : (forward ? row.to[1] : row.to[0])};
  }
  CAIRN_HD WalkedRow after(const WalkedRow& row) const { return visit(row.next, row.point); }

  CAIRN_HD void store(Offset part, int slot, Index point, double first, double second, double third) const {
    points[place(part, slot, slots)] = point;
    values[place(part, 3 * slot, 3 * slots)] = static_cast<T>(first);
    values[place(part, 3 * slot + 1, 3 * slots)] = static_cast<T>(second);
    values[place(part, 3 * slot + 2, 3 * slots)] = static_cast<T>(third);
  }

  CAIRN_HD static double inverse(double value) { return value == 0 ? 0 : 1 / value; }

  CAIRN_HD void operator()(Index line) const {
    constexpr double golden = 0.6180339887498949;  // (sqrt 5 - 1) / 2 makes the entries grow least.
    WalkedRow one = visit(heads[line], no_link);
    WalkedRow two = after(one);
    int due = 0;  // Points that this part should still take.
    for (const Offset part : parts_of(line, lengths, first_tile)) {
      std::uint32_t shape = 0;
      int slot = 0;
      for (due += part_length; slot < due && one.point != no_link;) {
        WalkedRow three = after(two);
        const double largest = larger(larger(larger(fabs(one.upper), fabs(two.lower)), fabs(three.lower)),
                                      larger(fabs(two.diagonal), fabs(two.upper)));
        if (fabs(one.diagonal) * largest >= golden * fabs(one.upper * two.lower)) {
          const double over = inverse(one.diagonal);
          store(part, slot, one.point, one.lower, over, one.upper);
          shape |= 1U << slot++;
          two.diagonal -= two.lower * over * one.upper;
          one = two;
          two = three;
        } else {
          const double over = inverse(one.diagonal * two.diagonal - one.upper * two.lower);
          store(part, slot, one.point, one.lower, two.diagonal * over, -one.upper * over);
          store(part, slot + 1, two.point, -two.lower * over, one.diagonal * over, two.upper);
          shape |= (3U | (1U << pair_bits)) << slot;
          slot += 2;
          three.diagonal -= three.lower * (one.diagonal * over) * two.upper;
          one = three;
          two = after(one);
        }
      }
      due -= slot;
      shapes[part] = shape;
    }
  }
};

// What passes from part to part: the forward substitution's last value, and the backward one's.
template <class T>
struct Flows {
  T forward;
  T backward;
};

template <class T>
struct FactorsView {
  Span<const std::uint32_t> shapes;
  Span<const Index> points;
  Span<const T> values;
};

// One part, held in registers.
template <class T>
struct Part {
  std::uint32_t shape;
  Index point[slots];
  T f[slots][3];
  T v[slots];

  CAIRN_HD bool has(int s) const { return (shape >> s & 1) != 0; }
  CAIRN_HD bool begins_pair(int s) const { return s >= 0 && (shape >> (pair_bits + s) & 1) != 0; }

  // An empty r stands for zeros.
  CAIRN_HD Part(const FactorsView<T>& factors, Offset part, Span<const T> r) : shape(factors.shapes[part]) {
    CAIRN_UNROLL
    for (int s = 0; s < slots; ++s) {
      point[s] = has(s) ? factors.points[place(part, s, slots)] : 0;
      CAIRN_UNROLL
      for (int k = 0; k < 3; ++k) f[s][k] = has(s) ? factors.values[place(part, 3 * s + k, 3 * slots)] : 0;
    }
    CAIRN_UNROLL
    for (int s = 0; s < slots; ++s) v[s] = has(s) && !r.empty() ? r[point[s]] : 0;
  }

  // Turns v from the right-hand side into the solution, and returns what flows out.
  CAIRN_HD Flows<T> solve(Flows<T> flows) {
    CAIRN_UNROLL
    for (int s = 0; s < slots; ++s) {
      if (!has(s) || begins_pair(s - 1)) continue;
      const T y = v[s] - f[s][0] * flows.forward;
      if (s + 1 < slots && begins_pair(s)) {
        v[s] = f[s][1] * y + f[s][2] * v[s + 1];
        flows.forward = v[s + 1] = f[s + 1][0] * y + f[s + 1][1] * v[s + 1];
      } else {
        flows.forward = v[s] = f[s][1] * y;
      }
    }
    CAIRN_UNROLL
    for (int s = slots - 1; s >= 0; --s) {
      if (!has(s) || begins_pair(s)) continue;
      const T pull = f[s][2] * flows.backward;
      flows.backward = v[s] -= f[s][1] * pull;
      if (s > 0 && begins_pair(s - 1)) flows.backward = v[s - 1] -= f[s - 1][2] * pull;
    }
    return flows;
  }
};

enum Spike { forward_through, turned_back, backward_through };

template <class T>
struct FindSpikes {
  FactorsView<T> factors;
  Span<T> spikes;

  CAIRN_HD void operator()(Offset part) const {
    const Flows<T> from_before = Part<T>(factors, part, {}).solve({1, 0});
    spikes[place(part, forward_through, 3)] = from_before.forward;
    spikes[place(part, turned_back, 3)] = from_before.backward;
    spikes[place(part, backward_through, 3)] = Part<T>(factors, part, {}).solve({0, 1}).backward;
  }
};

template <class T>
struct SolveAlone {
  FactorsView<T> factors;
  Span<const T> r;
  Span<T> flows;

  CAIRN_HD void operator()(Offset part) const {
    const Flows<T> out = Part<T>(factors, part, r).solve({0, 0});
    flows[place(part, 0, 2)] = out.forward;
    flows[place(part, 1, 2)] = out.backward;
  }
};

// Replaces what flows out of each part on its own by what flows into it. Loads go in batches, since a line's
// thread would otherwise wait for each in turn.
template <class T>
struct JoinParts {
  static constexpr int batch = 8;
  Span<const Index> lengths;
  Span<const Offset> first_tile;
  Span<const T> spikes;
  Span<T> flows;

  template <bool Forward>
  CAIRN_HD void sweep(Offset first, int count) const {
    constexpr int side = Forward ? 0 : 1;
    const auto part = [&](int n) { return first + Offset{Forward ? n : count - 1 - n} * lanes; };
    T in = 0;
    for (int done = 0; done < count; done += batch) {
      T own[batch];
      T through[batch];
      CAIRN_UNROLL
      for (int u = 0; u < batch; ++u) {
        const Offset p = part(smaller(done + u, count - 1));
        own[u] = flows[place(p, side, 2)];
        if (!Forward) own[u] += spikes[place(p, turned_back, 3)] * flows[place(p, 0, 2)];
        through[u] = spikes[place(p, Forward ? forward_through : backward_through, 3)];
      }
      CAIRN_UNROLL
      for (int u = 0; u < batch; ++u) {
        if (done + u < count) flows[place(part(done + u), side, 2)] = in;
        in = own[u] + through[u] * in;
      }
    }
  }

  CAIRN_HD void operator()(Index line) const {
    const Range<Offset> parts = parts_of(line, lengths, first_tile);
    sweep<true>(parts.first, static_cast<int>(parts.size() / lanes));
    sweep<false>(parts.first, static_cast<int>(parts.size() / lanes));
  }
};

template <class T>
struct SolveJoined {
  FactorsView<T> factors;
  Span<const T> r;
  Span<const T> flows;
  Span<const T> base;
  T weight;
  Span<T> out;

  CAIRN_HD void operator()(Offset n) const {
    Part<T> part(factors, n, r);
    T start[slots];
    CAIRN_UNROLL
    for (int s = 0; s < slots; ++s) start[s] = part.has(s) && !base.empty() ? base[part.point[s]] : 0;
    part.solve({flows[place(n, 0, 2)], flows[place(n, 1, 2)]});
    CAIRN_UNROLL
    for (int s = 0; s < slots; ++s) {
      if (part.has(s)) out[part.point[s]] = start[s] + weight * part.v[s];
    }
  }
};

template <class T>
FactorsView<T> view_of(const LineFactors<T>& factors) {
  return {factors.shapes.view(), factors.points.view(), factors.values.view()};
}

template <class T>
LineFactors<T> factor(const Exec& exec, const Lines& lines, Span<const LineRow> rows) {
  const Offset count = lines.heads.size();
  LineFactors<T> F{clone(exec, lines.lengths), {exec, ceil_div(count, lanes) + 1}};
  F.covered =
      for_each(exec, {count, 4 * count}, CountTiles{F.lengths.view(), F.first_tile.span().from(1)})[0];
  const Offset parts = lanes * counts_to_offsets(exec, F.first_tile.span());
  F.shapes = zeros<std::uint32_t>(exec, parts);
  F.points = {exec, slots * parts};
  F.values = {exec, Offset{3} * slots * parts};
  F.spikes = {exec, 3 * parts};
  for_each(exec, {count, (36 + 3 * Offset{sizeof(T)}) * F.covered},
           Factor<T>{lines.links.view(), rows, lines.heads.view(), F.lengths.view(), F.first_tile.view(),
                     F.shapes.span(), F.points.span(), F.values.span()});
  for_each(exec, {parts, 3 * Offset{sizeof(T)} * F.covered}, FindSpikes<T>{view_of(F), F.spikes.span()});
  return F;
}

}  // namespace

template <class T>
LineSolver<T>::LineSolver(const Exec& exec, const Lines& lines, Span<const LineRow> rows)
    : LineSolver(exec, factor<T>(exec, lines, rows)) {}

template <class T>
LineSolver<T>::LineSolver(const Exec& exec, LineFactors<T> factors)
    : exec_(exec), factors_(std::move(factors)), flows_(exec, 2 * factors_.shapes.size()) {}

template <class T>
void LineSolver<T>::solve(Span<const T> r, Span<const T> base, T weight, Span<T> out) const {
  const LineFactors<T>& F = factors_;
  const Offset vector = F.covered * Offset{sizeof(T)};
  const Offset read = 4 * F.covered + 4 * vector + F.shapes.bytes() + flows_.bytes();
  for_each(exec_, {F.shapes.size(), read}, SolveAlone<T>{view_of(F), r, flows_.span()});
  for_each(exec_, {F.lengths.size(), F.spikes.bytes() + 2 * flows_.bytes()},
           JoinParts<T>{F.lengths.view(), F.first_tile.view(), F.spikes.view(), flows_.span()});
  for_each(exec_, {F.shapes.size(), read + (base.empty() ? 1 : 2) * vector},
           SolveJoined<T>{view_of(F), r, flows_.view(), base, weight, out});
}

template <class T>
LineSolver<double> LineSolver<T>::widened() const {
  const LineFactors<T>& F = factors_;
  LineFactors<double> wide{clone(exec_, F.lengths),
                           clone(exec_, F.first_tile),
                           clone(exec_, F.shapes),
                           clone(exec_, F.points),
                           converted<double>(exec_, F.values),
                           {exec_, F.spikes.size()},
                           F.covered};
  // Spikes that were summed in fp32 would not quite fit the factors.
  for_each(exec_, {wide.shapes.size(), wide.values.bytes()},
           FindSpikes<double>{view_of(wide), wide.spikes.span()});
  return {exec_, std::move(wide)};
}

template class LineSolver<float>;
template class LineSolver<double>;

}  // namespace cairn
