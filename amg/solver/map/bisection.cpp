#include "amg/solver/map/bisection.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace cairn {
namespace {

// Distances in steps are coarse, and their ties would make the cut ragged. Averaging with the neighbours this
// many times turns them towards the graph's Fiedler vector, whose level sets are smooth.
constexpr int smoothing_sweeps = 12;

class Bisector {
 public:
  explicit Bisector(const SmallGraph& graph)
      : graph_(graph), parts_(graph.weights.size()), distances_(parts_.size()), positions_(parts_.size()) {}

  // Shares out `vertices`, which are all those that have the part `first` so far, among `count` parts.
  void split(std::span<Index> vertices, Index first, int count) {
    if (count == 1 || vertices.empty()) return;
    arrange(vertices);
    const int lower = count / 2;
    Offset wanted = 0;
    for (const Index v : vertices) wanted += graph_.weights[v];
    wanted = wanted * lower / count;
    std::size_t cut = 0;
    for (; cut < vertices.size() && 2 * wanted > graph_.weights[vertices[cut]]; ++cut)
      wanted -= graph_.weights[vertices[cut]];
    for (const Index v : vertices.subspan(cut)) parts_[v] = first + lower;
    split(vertices.first(cut), first, lower);
    split(vertices.subspan(cut), first + lower, count - lower);
  }

  const std::vector<Index>& parts() const { return parts_; }

 private:
  // The vertices that `start` is connected to within its part, nearest first. Their distances must be -1
  // before.
  std::vector<Index> search(Index start) {
    std::vector<Index> reached{start};
    distances_[start] = 0;
    for (std::size_t k = 0; k < reached.size(); ++k) {
      for (const Index w : graph_.neighbours[reached[k]]) {
        if (parts_[w] != parts_[start] || distances_[w] >= 0) continue;
        distances_[w] = distances_[reached[k]] + 1;
        reached.push_back(w);
      }
    }
    return reached;
  }

  std::vector<Index> search_from_far_end(const std::vector<Index>& reached) {
    for (const Index v : reached) distances_[v] = -1;
    return search(reached.back());
  }

  void smooth(const std::vector<Index>& piece) {
    for (const Index v : piece) {
      double sum = positions_[v];
      int terms = 1;
      for (const Index w : graph_.neighbours[v]) {
        if (parts_[w] != parts_[v]) continue;
        sum += positions_[w];
        ++terms;
      }
      positions_[v] = sum / terms;
    }
  }

  // Sorts each connected piece from one of its ends to the other, and puts the pieces one after another.
  void arrange(std::span<Index> vertices) {
    for (const Index v : vertices) distances_[v] = -1;
    std::vector<Index> order;
    for (const Index start : vertices) {
      if (distances_[start] >= 0) continue;
      std::vector<Index> piece = search_from_far_end(search(start));
      for (const Index v : piece) positions_[v] = distances_[v];
      piece = search_from_far_end(piece);
      for (const Index v : piece) positions_[v] -= distances_[v];
      for (int sweep = 0; sweep < smoothing_sweeps; ++sweep) smooth(piece);
      std::ranges::stable_sort(piece, {}, [&](Index v) { return positions_[v]; });
      order.insert(order.end(), piece.begin(), piece.end());
    }
    std::ranges::copy(order, vertices.begin());
  }

  const SmallGraph& graph_;
  std::vector<Index> parts_;
  std::vector<Index> distances_;
  std::vector<double> positions_;
};

}  // namespace

std::vector<Index> bisect_recursively(const SmallGraph& graph, int parts) {
  std::vector<Index> vertices(graph.weights.size());
  std::iota(vertices.begin(), vertices.end(), 0);
  Bisector bisector(graph);
  bisector.split(vertices, 0, parts);
  return bisector.parts();
}

}  // namespace cairn
