#include "coarsen/ruge_stueben.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace cairn {
namespace {

constexpr Index nobody = -1;

struct Lists {
  std::vector<Offset> ptr{0};
  std::vector<Index> points;

  Index size() const { return static_cast<Index>(ptr.size() - 1); }
  std::span<const Index> operator[](Index i) const {
    return {points.data() + ptr[i], points.data() + ptr[i + 1]};
  }
};

Lists transposed(const Lists& lists) {
  Lists result{std::vector<Offset>(lists.ptr.size() + 1), std::vector<Index>(lists.points.size())};
  for (const Index j : lists.points) ++result.ptr[j + 2];
  std::partial_sum(result.ptr.begin(), result.ptr.end(), result.ptr.begin());
  for (const Index i : below(lists.size())) {
    for (const Index j : lists[i]) result.points[result.ptr[j + 1]++] = i;
  }
  result.ptr.pop_back();
  return result;
}

// Points by measure, each measure's in the order of their arrival. That order is what gives a regular
// grid a regular coarse grid.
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

class LocalSplitting {
 public:
  LocalSplitting(const Strength& S, Passes passes) {
    copy_graph(S);
    first_pass();
    if (passes == Passes::both) second_pass();
  }

  bool coarse(Index i) const { return marks_[i] == Mark::coarse; }
  bool on_border(Index i) const { return on_border_[i]; }
  bool covered(Index i) const {
    return std::ranges::any_of(S_[i], [&](Index j) { return coarse(j); });
  }

 private:
  enum class Mark : std::uint8_t { open, fine, coarse, isolated };

  // Keeps the strong couplings between owned points.
  void copy_graph(const Strength& S) {
    const Index rows = S.A.rows();
    const auto stage = S.A.exec().ledger().open(Stage::copies);
    const std::vector<Offset> starts = download(S.starts);
    const std::vector<std::uint8_t> degree = download(S.degree);
    const std::vector<Index> strong = download(S.strong);
    const GraphView graph{S.group_bits, {starts.data(), std::ssize(starts)}, {degree.data(), rows}};
    on_border_.resize(rows);
    S_.ptr = {0};
    for (const Index i : below(rows)) {
      for (const Offset k : graph.row(i)) {
        if (strong[k] >= rows) on_border_[i] = true;
        if (strong[k] < rows) S_.points.push_back(strong[k]);
      }
      std::sort(S_.points.begin() + S_.ptr.back(), S_.points.end());  // Lanes list them in their own order.
      S_.ptr.push_back(std::ssize(S_.points));
      marks_.push_back(degree[i] == 0 ? Mark::isolated : Mark::open);
    }
  }

  // A point's measure counts the open points that depend on it once, and the fine ones twice.
  void first_pass() {
    const Lists dependants = transposed(S_);
    Queue queue(S_.size());
    const auto make_fine = [&](Index i) {
      marks_[i] = Mark::fine;
      for (const Index j : S_[i]) {
        if (marks_[j] == Mark::open) queue.push(j, queue.remove(j) + 1);
      }
    };
    for (const Index i : below(S_.size())) {
      if (marks_[i] == Mark::open && !dependants[i].empty())
        queue.push(i, static_cast<Index>(dependants[i].size()));
    }
    for (const Index i : below(S_.size())) {
      if (marks_[i] == Mark::open && dependants[i].empty()) make_fine(i);
    }
    for (Index best = queue.best(); best != nobody; best = queue.best()) {
      queue.remove(best);
      marks_[best] = Mark::coarse;
      for (const Index i : dependants[best]) {
        if (marks_[i] != Mark::open) continue;
        queue.remove(i);
        make_fine(i);
      }
      for (const Index j : S_[best]) {
        if (marks_[j] != Mark::open) continue;
        if (const Index measure = queue.remove(j) - 1; measure > 0) {
          queue.push(j, measure);
        } else {
          make_fine(j);
        }
      }
    }
  }

  void second_pass() {
    std::vector<Index> serves(S_.size(), nobody);
    for (const Index i : below(S_.size())) {
      if (marks_[i] != Mark::fine) continue;
      if (const Index added = point_to_add(i, serves); added != nobody) marks_[added] = Mark::coarse;
    }
  }

  // The one fine neighbour of i that shares no coarse point with it or, if that is not enough, i.
  // serves[c] is set to i for the points c that i can interpolate from.
  Index point_to_add(Index i, std::vector<Index>& serves) const {
    for (const Index j : S_[i]) {
      if (coarse(j)) serves[j] = i;
    }
    Index added = nobody;
    for (const Index j : S_[i]) {
      if (marks_[j] != Mark::fine || std::ranges::any_of(S_[j], [&](Index c) { return serves[c] == i; }))
        continue;
      if (added != nobody) return i;
      added = j;
      serves[j] = i;
    }
    return added;
  }

  Lists S_;
  std::vector<bool> on_border_;  // Whether the point depends on a ghost.
  std::vector<Mark> marks_;
};

template <class Rule>
Buffer<State> chosen_where(const Strength& S, const Rule& rule) {
  std::vector<State> states(S.A.columns().size(), dropped);
  for (const Index i : below(S.A.rows())) states[i] = rule(i) ? chosen : dropped;
  const auto stage = S.A.exec().ledger().open(Stage::copies);
  return upload(S.A.exec(), states);
}

}  // namespace

Buffer<State> ruge_stueben_interior(const Strength& S, Passes passes) {
  const LocalSplitting local(S, passes);
  return chosen_where(S, [&](Index i) { return local.coarse(i) && !local.on_border(i); });
}

Splitting ruge_stueben(const Strength& S) {
  const LocalSplitting local(S, Passes::both);
  const auto rule = [&](Index i) { return local.coarse(i) || (local.on_border(i) && !local.covered(i)); };
  return make_splitting(S, chosen_where(S, rule).view());
}

}  // namespace cairn
