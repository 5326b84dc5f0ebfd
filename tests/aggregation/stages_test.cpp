// From strength to the smoothed prolongator, against naive serial references.
#include <set>

#include "coarsen/node_strength.hpp"
#include "coarsen/splitting.hpp"
#include "interp/modes.hpp"
#include "interp/smoothed.hpp"
#include "relax/block_jacobi.hpp"
#include "tests/aggregation/fixture.hpp"

namespace cairn::tests {
namespace {

constexpr NodeStrengthOptions options{0.2, 0.4, 1e-2};

// For each node, the weights of its strong couplings. A fixed node has none.
Rows naive_strength(const Body& body) {
  Rows S(body.nodes());
  for (const int i : below(static_cast<int>(body.A.size()))) {
    for (const auto& [j, a] : body.A[i]) {
      if (i / body.size != j / body.size)
        S[i / body.size][j / body.size] += a * a / body.A[i].at(i) / body.A[j].at(j);
    }
  }
  for (auto& row : S) {
    double strongest = 0;
    for (auto& [j, s] : row) strongest = std::max(strongest, s = std::sqrt(s));
    const auto leads = [&](const auto& s) { return s.second >= options.line_threshold * strongest; };
    const bool line = std::count_if(row.begin(), row.end(), leads) <= 2;
    std::erase_if(row, [&](const auto& s) {
      return strongest < 1e-3 || (line ? !leads(s) : s.second < options.threshold * strongest);
    });
    for (auto& [j, s] : row) s = 1 + std::round(4096 * s / strongest);
  }
  return S;
}

// Strongest first.
std::vector<Global> naive_ties(const std::map<int, double>& couplings, const std::vector<Global>& of_node) {
  std::map<Global, double> weights;
  for (const auto& [j, weight] : couplings) weights[of_node[j]] += weight;
  weights.erase(no_aggregate);
  std::vector<Global> order;
  order.reserve(weights.size());
  for (const auto& [aggregate, weight] : weights) order.push_back(aggregate);
  std::sort(order.begin(), order.end(), [&](Global a, Global b) {
    return std::pair(weights[a], scramble(a)) > std::pair(weights[b], scramble(b));
  });
  return order;
}

// In rounds, the open nodes with the highest priority within two couplings become roots, and close those
// around.
std::vector<Global> naive_aggregates(const Rows& S) {
  std::vector<State> states;
  for (const int i : below(static_cast<int>(S.size())))
    states.push_back(S[i].empty() ? dropped : priority(0, i));
  while (std::any_of(states.begin(), states.end(), undecided)) {
    const std::vector<State> before = states;
    for (const std::size_t i : below(S.size())) {
      State highest = before[i];
      for (const auto& [j, weight] : S[i]) {
        highest = std::max(highest, before[j]);
        for (const auto& [k, further] : S[j]) highest = std::max(highest, before[k]);
      }
      if (undecided(before[i]) && highest == before[i]) states[i] = chosen;
      if (undecided(before[i]) && highest == chosen) states[i] = dropped;
    }
  }
  std::vector<Global> of_node(S.size());
  Global count = 0;
  for (const std::size_t i : below(S.size())) of_node[i] = states[i] == chosen ? count++ : no_aggregate;
  for (int round = 0; round < 2; ++round) {
    const std::vector<Global> before = of_node;
    for (const std::size_t i : below(S.size())) {
      const std::vector<Global> ties = naive_ties(S[i], before);
      if (before[i] == no_aggregate && !ties.empty()) of_node[i] = ties[0];
    }
  }
  return of_node;
}

class Stages : public OnNodes {
 protected:
  // Its cells all differ, so that no coupling lies on a threshold. The nodes at x = 0 are fixed.
  static Body uneven(const std::array<int, 3>& cells,
                     const std::array<double, 3>& cell_size = {1, 0.9, 0.8}) {
    return make_body({cells, cell_size, 0.3, Support::identity, [](const std::array<int, 3>& cell) {
                        return 1 + scramble(cell[0] + 31 * cell[1] + 977 * cell[2]) * 0x1p-32;
                      }});
  }

  struct Built {
    NodeMatrix A;
    NodeStrength S;
    Aggregates aggregates;
    Tentative T;
  };
  Built build(const Body& body, const Owners& owners) const {
    NodeMatrix A = nodes_of(body, owners);
    NodeStrength S = node_strength(A, options);
    Aggregates aggregates = aggregate(S.graph);
    const Dense B = rigid_modes(body);
    DenseBlock modes{A.scalars.rows(), static_cast<int>(B[0].size()),
                     upload(*exec, own_rows(B, A.scalars.partition()))};
    Tentative T =
        tentative_prolongator(A, aggregates, aggregates.partition.onto(2), std::move(modes), S.fixed.view());
    return {std::move(A), std::move(S), std::move(aggregates), std::move(T)};
  }
  Dense prolongator(const Built& built, const SmoothingOptions& smoothing) const {
    return whole(smoothed_prolongator(built.A, inverse_diagonal(*exec, built.A.view()).view(), built.S.graph,
                                      built.aggregates, built.T, smoothing),
                 built.A.graph.partition());
  }
  Dense coarse_modes(const Tentative& T) const {
    return all_rows(download(T.coarse_modes.values), T.columns.partition.scaled(T.modes), T.modes);
  }
  // Zero in the fixed nodes.
  static Dense free_modes(const Body& body) {
    Dense B = rigid_modes(body);
    for (const std::size_t i : below(B.size())) {
      if (body.coordinates[i - i % body.size] == 0) B[i].assign(B[i].size(), 0);
    }
    return B;
  }
};

TEST_P(Stages, RigidBodyModesAreAboutTheCentre) {
  for (const Body& body : {uneven({3, 2, 1}), uneven({3, 2, 0})}) {
    const Partition nodes = nodes_of(body, node_partitions(body).back()).graph.partition();
    const auto first = body.coordinates.begin() + nodes.first() * body.size;
    const DenseBlock coordinates{nodes.count(), body.size,
                                 upload(*exec, Vector(first, first + Offset{nodes.count()} * body.size))};
    const DenseBlock modes = rigid_body_modes(*exec, comm, coordinates, body.size);
    Body centred = body;
    for (const std::size_t n : below(body.coordinates.size()))
      centred.coordinates[n] -= std::array{1.5, 0.9, 0.4}[n % body.size];
    EXPECT_LT(distance(all_rows(download(modes.values), nodes.scaled(body.size), modes.columns),
                       rigid_modes(centred)),
              1e-14);
  }
}

TEST_P(Stages, StrengthAndAggregatesMatchTheReferenceOnAnyPartition) {
  for (const Body& body : {uneven({7, 3, 3}), uneven({12, 7, 0}), uneven({4, 3, 5}, {1, 0.9, 0.1})}) {
    const Rows strength = naive_strength(body);
    const std::vector<Global> expected = naive_aggregates(strength);
    ASSERT_GT(*std::max_element(expected.begin(), expected.end()), 3);
    for (const Owners& owners : node_partitions(body)) {
      const NodeMatrix A = nodes_of(body, owners);
      const NodeStrength S = node_strength(A, options);
      const std::vector<Offset> starts = download(S.graph.starts);
      const std::vector<std::uint8_t> degree = download(S.graph.degree);
      const std::vector<Global> strong = download(to_global(*exec, A.graph.columns(), S.graph.strong.view()));
      const std::vector<float> weights = download(S.graph.weights);
      Vector mine(Offset{A.graph.rows()} * body.nodes());
      for (const Offset i : below(A.graph.rows())) {
        for (const Offset k : Range<Offset>{starts[i], starts[i] + degree[i]})
          mine[i * body.nodes() + strong[k]] += strong[k] == A.graph.partition().first() + i ? 0 : weights[k];
      }
      EXPECT_LT(distance(all_rows(mine, A.graph.partition(), body.nodes()), dense(strength)), 1.5 / 4096);
      EXPECT_EQ(gather(A.graph, aggregate(S.graph).of_node.view()), Vector(expected.begin(), expected.end()));
    }
  }
}

// An aggregate whose nodes lie on a line cannot tell a rotation about that line from rest.
TEST_P(Stages, TentativeProlongatorIsOrthonormalAndSpansTheModes) {
  Body line = uneven({9, 1, 1});
  for (const std::size_t n : below(line.coordinates.size()))
    line.coordinates[n] = line.coordinates[n - n % 3] * (1 + n % 3);
  for (const auto& [body, rank] : {std::pair(uneven({6, 2, 2}), 6), std::pair(line, 5)}) {
    const Built built = build(body, node_partitions(body).back());
    const Dense T = prolongator(built, {.omega = 0});
    EXPECT_LT(distance(product(T, coarse_modes(built.T)), free_modes(body)), 1e-6);
    const Dense gram = product(transposed(T), T);
    Dense expected(gram.size(), Vector(gram.size()));
    int kept = 0;
    for (const std::size_t c : below(gram.size())) {
      expected[c][c] = gram[c][c] == 0 ? 0 : 1;
      kept += gram[c][c] == 0 ? 0 : 1;
    }
    EXPECT_LT(distance(gram, expected), 1e-6);
    EXPECT_EQ(kept, rank * built.aggregates.partition.total());
  }
}

TEST_P(Stages, SmoothingMatchesTheDenseFormulaAndShortRowsKeepTheModes) {
  for (const Body& body : {uneven({7, 5, 2}), uneven({9, 7, 0})}) {
    const Built built = build(body, node_partitions(body).back());
    const Dense inverse =
        all_rows(download(inverse_diagonal(*exec, built.A.view())), built.A.scalars.partition(), body.size);
    const auto smooth = [&](Dense X) {
      const Dense AX = product(dense(body.A), X);
      for (const std::size_t i : below(X.size())) {
        for (const std::size_t n : below(X[i].size() * body.size))
          X[i][n / body.size] -=
              0.5 * inverse[i][n % body.size] * AX[i - i % body.size + n % body.size][n / body.size];
      }
      return X;
    };
    const Dense expected = smooth(prolongator(built, {.omega = 0}));
    const Rows strength = naive_strength(body);
    const std::vector<Global> of_node = naive_aggregates(strength);
    for (const int most : {longest_smoothed_row, 2}) {
      const Dense P = prolongator(built, {0.5, most});
      EXPECT_LT(distance(product(P, coarse_modes(built.T)), smooth(free_modes(body))), 1e-6);
      int shortened = 0;
      for (const std::size_t i : below(P.size())) {
        const std::size_t node = i / body.size;
        std::set<Global> kept{of_node[node]};
        for (const Global tie : naive_ties(strength[node], of_node)) {
          if (std::ssize(kept) < most) kept.insert(tie);
        }
        bool whole_row = true;
        for (const std::size_t c : below(P[i].size())) {
          if (kept.contains(static_cast<Global>(c) / built.T.modes)) continue;
          EXPECT_EQ(P[i][c], 0);
          whole_row = whole_row && expected[i][c] == 0;
        }
        shortened += whole_row ? 0 : 1;
        for (const std::size_t c : below(whole_row ? P[i].size() : 0))
          EXPECT_NEAR(P[i][c], expected[i][c], 1e-6);
      }
      EXPECT_LT(shortened, std::ssize(P) / 2);
      EXPECT_TRUE(most > 2 || shortened > 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Stages, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
