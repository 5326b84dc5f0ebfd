// The second Ruge-Stueben pass.
#include "coarsen/ruge_stueben_passes.hpp"
#include "coarsen/strength.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// More coarse points cannot part a pair that shares one. So the sequential pass need visit only the couplings
// between fine points that share none now.
struct FindSuspects {
  PointListView S;
  Span<const Mark> marks;
  Span<std::uint8_t> suspect_couplings;
  Span<std::uint8_t> suspect;

  CAIRN_HD bool share_coarse(Span<const Index> a, Span<const Index> b) const {
    for (Offset m = 0, n = 0; m < a.size && n < b.size;) {
      const Index x = a[m];
      const Index y = b[n];
      if (x == y && marks[x] == Mark::coarse) return true;
      m += x <= y ? 1 : 0;
      n += y <= x ? 1 : 0;
    }
    return false;
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Span<const Index> list = S[i];
    bool lacking = false;
    for (const Offset e : team.share(below(marks[i] == Mark::fine ? list.size : 0))) {
      const bool parted = marks[list[e]] == Mark::fine && !share_coarse(list, S[list[e]]);
      suspect_couplings[S.ptr[i] + e] = parted ? 1 : 0;
      lacking |= parted;
    }
    lacking = team.any(lacking);
    if (team.leads()) suspect[i] = lacking ? 1 : 0;
  }
};

struct AddPoints {
  SubdomainView subdomains;
  PointListView S;
  int lane_bits;  // This many lanes share a neighbour's list.
  Span<const std::uint8_t> suspect_couplings;
  Span<const std::uint8_t> suspect;
  Span<Mark> marks;

  // Each array but the first has an element for each of the subdomain's points, from point `first` on.
  struct Scratch {
    Index first;
    Index* met;     // met[e] == i once i's e-th neighbour is known to need no new coarse point.
    Index* serves;  // serves[c] == i if i can interpolate from c.
    Mark* marks;
    std::uint8_t* suspect;
  };
  static Offset scratch_bytes(Index points) { return Offset{most_strong} * 4 + Offset{points} * 6; }

  // The place in i's list of the first fine neighbour that shares no coarse point with it, or the list's
  // length.
  template <class Team>
  CAIRN_HD int first_lacking(const Team& team, const Scratch& at, Index i, Span<const Index> list) const {
    const auto unmet = [&](int e) { return at.met[e] != i; };
    auto lacking = static_cast<int>(list.size);
    team.sync();
    for (const int n : team.share(below(lacking << lane_bits))) {
      if (!unmet(n >> lane_bits)) continue;
      const Span<const Index> beyond = S[list[n >> lane_bits]];
      bool found = false;
      for (int e = n & ((1 << lane_bits) - 1); e < beyond.size && !found; e += 1 << lane_bits)
        found = at.serves[beyond[e] - at.first] == i;
      if (found) at.met[n >> lane_bits] = i;
    }
    team.sync();
    for (const int e : team.share(below(lacking))) {
      if (unmet(e)) lacking = smaller(lacking, e);
    }
    return team.min(lacking);
  }

  // Adds the one fine neighbour that shares no coarse point with i or, if that is not enough, i itself.
  template <class Team>
  CAIRN_HD void mend(const Team& team, const Scratch& at, Index i) const {
    const Span<const Index> list = S[i];
    for (const Offset e : team.share(below(list.size))) {
      const bool cleared = suspect_couplings[S.ptr[i] + e] == 0;
      const Mark mark = at.marks[list[e] - at.first];
      if (mark == Mark::coarse) at.serves[list[e] - at.first] = i;
      if (mark != Mark::fine || cleared) at.met[e] = i;
    }
    const int lacking = first_lacking(team, at, i, list);
    if (lacking == list.size) return;
    if (team.leads()) at.serves[list[lacking] - at.first] = at.met[lacking] = i;
    const Index added = first_lacking(team, at, i, list) == list.size ? list[lacking] : i;
    if (team.leads()) at.marks[added - at.first] = marks[added] = Mark::coarse;
    team.sync();
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset subdomain, std::byte* scratch) const {
    const Range<Index> points = subdomains.positions(subdomain);
    auto* words = reinterpret_cast<Index*>(scratch);
    auto* bytes = reinterpret_cast<std::uint8_t*>(words + most_strong + points.size());
    const Scratch at{points.first, words, words + most_strong, reinterpret_cast<Mark*>(bytes),
                     bytes + points.size()};
    for (const Index n : team.share(below(most_strong + points.size()))) words[n] = -1;
    for (const Index n : team.share(below(points.size()))) {
      at.marks[n] = marks[points.first + n];
      at.suspect[n] = suspect[points.first + n];
    }
    team.sync();
    for (const Index n : below(points.size())) {
      if (at.suspect[n] != 0 && at.marks[n] == Mark::fine) mend(team, at, points.first + n);
    }
  }
};

}  // namespace

void second_pass(const Exec& exec, const SubdomainGraph& graph, Span<Mark> marks) {
  const PointLists& S = graph.S;
  Buffer<std::uint8_t> suspect_couplings(exec, S.points.size());
  Buffer<std::uint8_t> suspect(exec, S.size());
  if (exec.on_host()) {  // A thread would only do the work twice.
    for (auto* flags : {&suspect_couplings, &suspect}) exec.set_bytes(flags->data(), 1, flags->bytes());
  } else {
    for_each_row(exec, {S.size(), S.bytes(), lanes_for(S.size(), 4 * S.points.size())},
                 FindSuspects{S.view(), marks, suspect_couplings.span(), suspect.span()});
  }
  const Subdomains& subdomains = graph.subdomains;
  for_each_row(exec, {subdomains.count(), S.bytes(), subdomain_lanes},
               AddPoints::scratch_bytes(subdomains.largest),
               AddPoints{subdomains.view(), S.view(), exec.on_host() ? 0 : graph.list_lane_bits(),
                         suspect_couplings.view(), suspect.view(), marks});
}

}  // namespace cairn
