// The first Ruge-Stueben pass. A CPU keeps the open points in a queue. A GPU's team instead searches all of a
// subdomain's points at each step, which lets its lanes change many measures at once. Both choose the same
// points.
#include "coarsen/ruge_stueben_passes.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

constexpr Index nobody = -1;

// Points by measure, each measure's in the order of their arrival.
class Queue {
 public:
  explicit Queue(Index points) : links_(points) {}

  void push(Index i, Index measure) {
    if (measure >= std::ssize(ends_)) ends_.resize(measure + 1);
    Ends& ends = ends_[measure];
    links_[i] = {ends.last, nobody, measure};
    (ends.last == nobody ? ends.first : links_[ends.last].next) = i;
    ends.last = i;
    highest_ = larger(highest_, measure);
  }

  // Returns the point's measure.
  Index remove(Index i) {
    const Link link = links_[i];
    Ends& ends = ends_[link.measure];
    (link.previous == nobody ? ends.first : links_[link.previous].next) = link.next;
    (link.next == nobody ? ends.last : links_[link.next].previous) = link.previous;
    return link.measure;
  }

  Index best() {
    while (highest_ >= 0 && ends_[highest_].first == nobody) --highest_;
    return highest_ < 0 ? nobody : ends_[highest_].first;
  }

 private:
  struct Link {
    Index previous, next, measure;
  };
  struct Ends {
    Index first = nobody, last = nobody;
  };
  std::vector<Link> links_;
  std::vector<Ends> ends_;
  Index highest_ = -1;
};

void pass_with_queue(const PointListView& S, const PointListView& dependants, Span<Mark> marks) {
  const auto points = static_cast<Index>(marks.size);
  Queue queue(points);
  std::vector<std::uint8_t> open(points);
  const auto open_among = [&](Span<const Index> list, const auto& visit) {
    for (const Offset k : below(list.size)) {
      if (open[list[k]] != 0) visit(list[k]);
    }
  };
  const auto make_fine = [&](Index i) {
    open[i] = 0;
    open_among(S[i], [&](Index j) { queue.push(j, queue.remove(j) + 1); });
  };
  for (const Index i : below(points)) {
    open[i] = marks[i] == Mark::fine && !dependants[i].empty() ? 1 : 0;
    if (open[i] != 0) queue.push(i, static_cast<Index>(dependants[i].size));
  }
  for (const Index i : below(points)) {
    if (dependants[i].empty()) make_fine(i);
  }
  for (Index best = queue.best(); best != nobody; best = queue.best()) {
    queue.remove(best);
    open[best] = 0;
    marks[best] = Mark::coarse;
    open_among(dependants[best], [&](Index i) {
      queue.remove(i);
      make_fine(i);
    });
    open_among(S[best], [&](Index j) {
      if (const Index measure = queue.remove(j) - 1; measure > 0) {
        queue.push(j, measure);
      } else {
        make_fine(j);
      }
    });
  }
}

// An open point's measure above its age, so that the largest key is next. Equal keys go in the order of their
// points. Both parts saturate, which can only change how ties are broken. A closed point's key is 0.
using Key = std::uint32_t;
constexpr int age_bits = 22;
constexpr Key oldest = (1U << age_bits) - 1;
constexpr Key highest_measure = ~0U >> age_bits;

CAIRN_HD Key measure_of(Key key) { return key >> age_bits; }
CAIRN_HD Key age_at(Offset time) { return oldest - static_cast<Key>(smaller<Offset>(time, oldest - 1)); }
CAIRN_HD Key key_of(Offset measure, Key age) {
  return static_cast<Key>(smaller<Offset>(measure, highest_measure)) << age_bits | age;
}

// One team's pass over one subdomain. All lanes hold the same clock.
template <class Team>
struct Search {
  static constexpr int keys_in_flight = 8;
  const Team& team;
  PointListView S;
  PointListView dependants;
  Range<Index> points;
  int lane_bits;  // This many lanes share a list of S.
  Index* lowers;  // In scratch memory: the last coarse point that depended on an open one.
  Index* keys;    // In scratch memory, from the subdomain's first point.
  Offset clock = 1;

  CAIRN_HD Key key(Index i) const { return static_cast<Key>(keys[i - points.first]); }
  CAIRN_HD void set(Index i, Key value) const { keys[i - points.first] = static_cast<Index>(value); }

  // The result does not depend on the order in which lanes raise a point. A failed exchange means that
  // another lane's succeeded, so the loop ends.
  CAIRN_HD void raise(Index j, Key age) const {
    for (Key seen = key(j); seen != 0;) {
      const Key raised = key_of(measure_of(seen) + 1, smaller(seen & oldest, age));
      const auto found = static_cast<Key>(
          team.replace(keys[j - points.first], static_cast<Index>(seen), static_cast<Index>(raised)));
      seen = found == seen ? 0 : found;
    }
  }

  // Makes the points candidate(0), ... candidate(count - 1) fine, as if in turn, but for those that are
  // `nobody`. It leaves them to be closed.
  template <class Candidate>
  CAIRN_HD void raise_neighbours(Index count, const Candidate& candidate) {
    for (const Offset n : team.share(below(Offset{count} << lane_bits))) {
      const Index i = candidate(static_cast<Index>(n >> lane_bits));
      if (i == nobody) continue;
      const Span<const Index> list = S[i];
      const Key age = age_at(clock + (n >> lane_bits));
      for (int e = static_cast<int>(n) & ((1 << lane_bits) - 1); e < list.size; e += 1 << lane_bits)
        raise(list[e], age);
    }
    clock += count;
    team.sync();
  }

  CAIRN_HD Index best() const {
    Key most = 0;
    Index where = 0;
    for (Index first = team.lane(); first < points.size(); first += keys_in_flight * team.size()) {
      CAIRN_UNROLL
      for (int u = 0; u < keys_in_flight; ++u) {
        const Index n = first + u * team.size();
        const Key next = n < points.size() ? static_cast<Key>(keys[n]) : 0;
        where = next > most ? n : where;
        most = larger(most, next);
      }
    }
    const std::uint64_t all = team.max(std::uint64_t{most} << 32 | ~static_cast<Key>(where));
    return all >> 32 == 0 ? nobody : points.first + static_cast<Index>(~static_cast<Key>(all));
  }

  // Each open point of the list loses one, in turn, and is fine if that leaves it none.
  CAIRN_HD void lower(Span<const Index> list) {
    while (!list.empty()) {
      auto last = static_cast<int>(list.size);
      for (const int e : team.share(below(last))) {
        if (measure_of(key(list[e])) == 1) last = smaller(last, e);
      }
      last = team.min(last);
      for (const int e : team.share(below(smaller<int>(last + 1, list.size)))) {
        const Key before = key(list[e]);
        if (before != 0) set(list[e], e == last ? 0 : key_of(measure_of(before) - 1, age_at(clock)));
      }
      ++clock;
      team.sync();
      if (last == list.size) return;
      raise_neighbours(1, [&](Index) { return list[last]; });
      list = list.from(last + 1);
    }
  }

  CAIRN_HD void run(Span<Mark> marks) {
    if (team.leads()) *lowers = nobody;
    for (const Index i : team.share(points))
      set(i, marks[i] == Mark::fine && !dependants[i].empty() ? key_of(dependants[i].size, oldest) : 0);
    team.sync();
    raise_neighbours(points.size(), [&](Index n) {
      return dependants[points.first + n].empty() ? points.first + n : nobody;
    });
    for (Index c = best(); c != nobody; c = best()) {
      const Span<const Index> covered = dependants[c];
      const Span<const Index> needed = S[c];
      const Index watched = team.lane() < needed.size ? needed[team.lane()] : c;  // Loaded early.
      raise_neighbours(static_cast<Index>(covered.size),
                       [&](Index e) { return key(covered[e]) != 0 ? covered[e] : nobody; });
      for (const Offset e : team.share(below(covered.size))) set(covered[e], 0);
      if (team.leads()) {
        set(c, 0);
        marks[c] = Mark::coarse;
      }
      team.sync();
      if (key(watched) != 0) *lowers = c;
      team.sync();
      if (*lowers == c || needed.size > team.size()) lower(needed);
    }
  }
};

struct PassWithSearch {
  SubdomainView subdomains;
  PointListView S;
  PointListView dependants;
  int lane_bits;
  Span<Mark> marks;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset subdomain, std::byte* scratch) const {
    auto* words = reinterpret_cast<Index*>(scratch);
    Search<Team>{team, S, dependants, subdomains.positions(subdomain), lane_bits, words, words + 1}.run(
        marks);
  }
};

}  // namespace

void first_pass(const Exec& exec, const SubdomainGraph& graph, Span<Mark> marks) {
  const Offset bytes = graph.S.bytes() + graph.dependants.bytes();
  if (exec.on_host()) {
    exec.ledger().book_kernel(bytes);
    return pass_with_queue(graph.S.view(), graph.dependants.view(), marks);
  }
  const Subdomains& subdomains = graph.subdomains;
  for_each_row(exec, {subdomains.count(), bytes, subdomain_lanes},
               (subdomains.largest + 1) * Offset{sizeof(Key)},
               PassWithSearch{subdomains.view(), graph.S.view(), graph.dependants.view(),
                              graph.list_lane_bits(), marks});
}

}  // namespace cairn
