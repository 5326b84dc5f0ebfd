#include "drivers/tune/search.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace cairn::tuning {
namespace {

using Point = std::vector<std::size_t>;  // An index into the values of each axis.

// Where the budget's stages end. The rest is for the final comparison.
constexpr double end_of_sampling = 0.3;
constexpr double end_of_refining = 0.75;
constexpr double end_of_undoing = 0.9;
// A smaller gain is taken for noise.
constexpr double least_gain = 1.02;

Point with(Point point, std::size_t axis, std::size_t value) {
  point[axis] = value;
  return point;
}

int distance(const Point& a, const Point& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0, std::plus(), std::not_equal_to());
}

class Search {
 public:
  explicit Search(const SearchProblem& problem)
      : problem_(problem), first_(problem.axes.size()), best_(first_) {}

  SearchResult run() {
    visit(first_);
    sample();
    undo(end_of_refining);
    refine();
    undo(end_of_undoing);
    SearchResult result = confirm();
    result.changes = changes(best_);
    result.effects = effects();
    for (const auto& [point, cost] : costs_) result.tried.emplace_back(changes(point), cost);
    return result;
  }

 private:
  Setting setting(const Point& point) const {
    Setting values;
    for (std::size_t a = 0; a < point.size(); ++a)
      values[problem_.axes[a].name] = problem_.axes[a].values[point[a]];
    return values;
  }

  Setting changes(const Point& point) const {
    Setting values = setting(point);
    std::erase_if(values, [first = setting(first_)](const auto& v) { return first.at(v.first) == v.second; });
    return values;
  }

  // A promising setting is measured twice, since its first run may load kernels or grow the pool.
  double cost_of(const Point& point) {
    if (const auto known = costs_.find(point); known != costs_.end()) return known->second;
    double cost = problem_.cost(setting(point));
    if (cost < (costs_.empty() ? failed_cost : 2 * costs_.at(best_))) {
      cost = std::min(cost, problem_.cost(setting(point)));
    }
    return costs_[point] = cost;
  }

  bool visit(const Point& point) {
    const double cost = cost_of(point);
    const bool better = cost * least_gain < costs_.at(best_);
    if (better) best_ = point;
    return better;
  }

  // Half of the options keep their first values, which are seldom far from the best.
  Point random_point() {
    Point point = first_;
    for (std::size_t a = 0; a < point.size(); ++a) {
      if (random_() % 2 == 0) point[a] = random_() % problem_.axes[a].values.size();
    }
    return point;
  }

  // Each sample is the one of several random points that lies farthest from all before it.
  void sample() {
    constexpr int candidates = 8;
    constexpr std::size_t most_samples = 200;
    while (costs_.size() < most_samples && problem_.spent() < end_of_sampling) {
      std::pair<int, Point> farthest;
      for (int c = 0; c < candidates; ++c) {
        const Point point = random_point();
        int nearest = static_cast<int>(point.size());
        for (const auto& known : costs_) nearest = std::min(nearest, distance(point, known.first));
        farthest = std::max(farthest, std::pair(nearest, point));
      }
      if (farthest.first == 0) return;
      visit(farthest.second);
    }
  }

  void refine() {
    for (bool improved = true; improved;) {
      improved = false;
      for (std::size_t a = 0; a < best_.size(); ++a) {
        for (std::size_t v = 0; v < problem_.axes[a].values.size(); ++v) {
          if (problem_.spent() >= end_of_refining) return;
          improved = visit(with(best_, a, v)) || improved;
        }
      }
    }
  }

  void undo(double end) {
    for (std::size_t a = 0; a < best_.size() && problem_.spent() < end; ++a) {
      const Point plainer = with(best_, a, 0);
      if (cost_of(plainer) <= least_gain * costs_.at(best_)) best_ = plainer;
    }
  }

  // The least of many noisy costs is too low, so the verdict comes from new measurements.
  SearchResult confirm() {
    if (best_ == first_) return {.cost = costs_.at(first_), .first_cost = costs_.at(first_)};
    constexpr std::size_t most_rounds = 7;
    std::vector<double> winner;
    std::vector<double> first;
    do {
      winner.push_back(problem_.cost(setting(best_)));
      first.push_back(problem_.cost(setting(first_)));
    } while (winner.size() < most_rounds && problem_.spent() < 1);
    std::sort(winner.begin(), winner.end());
    std::sort(first.begin(), first.end());
    SearchResult result{.cost = winner[winner.size() / 2], .first_cost = first[(first.size() - 1) / 2]};
    if (winner.back() == failed_cost || result.cost * least_gain >= result.first_cost) {
      best_ = first_;
      result.cost = result.first_cost;
    }
    return result;
  }

  std::vector<Effect> effects() const {
    std::vector<Effect> found;
    for (std::size_t a = 0; a < best_.size() && costs_.at(best_) < failed_cost; ++a) {
      const Axis& axis = problem_.axes[a];
      std::vector<std::pair<double, std::size_t>> others;
      for (std::size_t v = 0; v < axis.values.size(); ++v) {
        const auto known = costs_.find(with(best_, a, v));
        if (known != costs_.end() && (v == 0) != (best_[a] == 0)) others.emplace_back(known->second, v);
      }
      if (others.empty()) continue;
      const auto [cost, other] = *std::min_element(others.begin(), others.end());
      found.push_back({axis.name, axis.values[best_[a]], axis.values[other], cost / costs_.at(best_) - 1});
    }
    std::stable_sort(found.begin(), found.end(),
                     [](const Effect& a, const Effect& b) { return a.loss > b.loss; });
    return found;
  }

  const SearchProblem& problem_;
  const Point first_;
  Point best_;
  std::map<Point, double> costs_;
  std::mt19937 random_;  // Its fixed seed keeps the ranks in step.
};

}  // namespace

SearchResult search(const SearchProblem& problem) { return Search(problem).run(); }

}  // namespace cairn::tuning
