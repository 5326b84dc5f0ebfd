#include "relax/lines.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// The three largest strengths, and the points of the first two.
struct Strongest {
  double strength[3] = {};
  Index point[2] = {no_link, no_link};

  CAIRN_HD void add(double value, Index j) {
    if (!(value > strength[2])) return;
    strength[2] = smaller(value, strength[1]);
    if (value > strength[0]) {
      strength[1] = strength[0];
      point[1] = point[0];
      strength[0] = value;
      point[0] = j;
    } else if (value > strength[1]) {
      strength[1] = value;
      point[1] = j;
    }
  }
  CAIRN_HD void merge(const Strongest& other) {
    add(other.strength[0], other.point[0]);
    add(other.strength[1], other.point[1]);
    add(other.strength[2], no_link);
  }
};

struct Propose {
  CsrView A;
  Index rows;
  double contrast;
  bool symmetric;
  Span<LineLinks> wishes;

  CAIRN_HD double entry(Index i, Index j) const {
    for (const Offset k : A.row(i)) {
      if (A.col[k] == j) return A.val[k];
    }
    return 0;
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const HeldRow row(team, A, i);
    double diagonal = 0;
    row.for_each([&](Index j, double a) { diagonal += j == i ? a : 0; });
    const double s = team.sum(diagonal) < 0 ? -1 : 1;
    Strongest found;
    row.for_each([&](Index j, double a) {
      if (j == i || a == 0) return;
      found.add(symmetric || j >= rows ? -s * a : larger(-s * a, -s * entry(j, i)), j);
    });
    found = team.merge(found);
    if (!team.leads()) return;
    const double bar = contrast * found.strength[2];
    wishes[i] = {{found.strength[0] > bar && found.point[0] < rows ? found.point[0] : no_link,
                  found.strength[1] > bar && found.point[1] < rows ? found.point[1] : no_link}};
  }
};

struct KeepMutual {
  Span<const LineLinks> wishes;
  Span<LineLinks> links;

  CAIRN_HD Index if_mutual(Index i, Index j) const {
    return j != no_link && (wishes[j].to[0] == i || wishes[j].to[1] == i) ? j : no_link;
  }
  CAIRN_HD void operator()(Index i) const {
    links[i] = {{if_mutual(i, wishes[i].to[0]), if_mutual(i, wishes[i].to[1])}};
  }
};

enum Role : std::uint8_t { untraced, follower, head };

// Both ends of a path walk it. If it is short enough, the end with the lower number becomes its head. Until
// then, the other end reads no role but its own, and either value of that makes it do nothing.
struct Trace {
  Span<const LineLinks> links;
  Index longest;
  Span<std::uint8_t> roles;
  Span<Index> lengths;

  // Returns the last point visited, or no_link if the path is too long.
  template <class Visit>
  CAIRN_HD Index walk(Index point, const Visit& visit) const {
    Index previous = no_link;
    for (Index step = 0; step < longest; ++step) {
      visit(point);
      const LineLinks here = links[point];
      const Index next = here.side_after(previous) == 0 ? here.to[0] : here.to[1];
      if (next == no_link) return point;
      previous = point;
      point = next;
    }
    return no_link;
  }

  CAIRN_HD void operator()(Index i) const {
    if (links[i].count() != 1 || roles[i] != untraced) return;
    Index length = 0;
    if (walk(i, [&](Index) { ++length; }) < i) return;
    walk(i, [&](Index point) { roles[point] = follower; });
    roles[i] = head;
    lengths[i] = length;
  }
};

// Cuts about one in `spacing` of the links that no line has taken, and counts the points that had any.
struct Cut {
  using Sum = Totals<Offset, 1>;
  Span<const std::uint8_t> roles;
  std::uint32_t spacing;
  Span<LineLinks> links;

  CAIRN_HD Index unless_cut(Index i, Index j) const {
    const Global both = (Global{smaller(i, j)} << 32) | static_cast<std::uint32_t>(larger(i, j));
    return j == no_link || scramble(both) % spacing == 0 ? no_link : j;
  }
  CAIRN_HD void operator()(Index i, Sum& left) const {
    const LineLinks here = links[i];
    if (roles[i] != untraced || here.count() == 0) return;
    links[i] = {{unless_cut(i, here.to[0]), unless_cut(i, here.to[1])}};
    ++left[0];
  }
};

struct FlagHeads {
  Span<std::uint8_t> roles;

  CAIRN_HD void operator()(Index i) const { roles[i] = roles[i] == head ? 1 : 0; }
};

template <class From>
struct Pick {
  Span<const Index> values;
  Span<const From> positions;
  Span<Index> picked;

  CAIRN_HD void operator()(Index n) const { picked[n] = values[positions[n]]; }
};

template <class From>
Buffer<Index> pick(const Exec& exec, const Buffer<Index>& values, const Buffer<From>& positions) {
  Buffer<Index> picked(exec, positions.size());
  for_each(exec, {picked.size(), 3 * picked.bytes()},
           Pick<From>{values.view(), positions.view(), picked.span()});
  return picked;
}

}  // namespace

Buffer<LineLinks> strongest_links(const Exec& exec, const Csr& A, double contrast, bool symmetric) {
  Buffer<LineLinks> wishes(exec, A.rows);
  Buffer<LineLinks> links(exec, A.rows);
  for_each_row(exec, A.pass(12, 8), Propose{A.view(), A.rows, contrast, symmetric, wishes.span()});
  for_each(exec, {A.rows, 2 * links.bytes()}, KeepMutual{wishes.view(), links.span()});
  return links;
}

// Each round cuts what is left eight times as often, and the last one cuts every link.
Lines trace_lines(const Exec& exec, Buffer<LineLinks> links, Index longest) {
  const Work pass{links.size(), links.bytes() + links.size()};
  Buffer<std::uint8_t> roles = zeros<std::uint8_t>(exec, links.size());
  Buffer<Index> length_at(exec, links.size());
  for (std::uint32_t spacing = larger(longest / 2, 1);; spacing = larger(spacing / 8, 1U)) {
    for_each(exec, {pass.count, 3 * pass.bytes},
             Trace{links.view(), longest, roles.span(), length_at.span()});
    if (for_each(exec, pass, Cut{roles.view(), spacing, links.span()})[0] == 0 || spacing == 1) break;
  }
  for_each(exec, {roles.size(), 2 * roles.bytes()}, FlagHeads{roles.span()});
  const Buffer<Index> heads = positions_of(exec, roles.view());
  Buffer<Index> lengths = pick(exec, length_at, heads);
  const Buffer<std::uint32_t> order = sort_keys(exec, lengths, longest);
  return {std::move(links), pick(exec, heads, order), std::move(lengths)};
}

}  // namespace cairn
