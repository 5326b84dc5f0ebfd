#include "tests/classical/naive_coarsening.hpp"

#include <algorithm>

namespace cairn::tests::naive {
namespace {

Range<int> all(const Graph& S) { return below(static_cast<int>(S.size())); }

Points dependants(const Graph& S, int j) {
  Points points;
  for (const int i : all(S)) {
    if (S[i].contains(j)) points.insert(i);
  }
  return points;
}

Graph within_ranks(Graph S, const Owners& owners) {
  for (const int i : all(S)) std::erase_if(S[i], [&](int j) { return owners[j] != owners[i]; });
  return S;
}

// Of the points with the highest measure, the one that has had it longest is next.
Points first_pass(const Graph& S, const Graph& local) {
  std::map<int, std::pair<int, int>> open;  // Measure, and minus the time of its last change.
  int clock = 0;
  const auto change = [&](int j, int amount) { open[j] = {open[j].first + amount, --clock}; };
  const auto make_fine = [&](int i) {
    if (open.erase(i) == 0) return;
    for (const int j : local[i]) {
      if (open.contains(j)) change(j, 1);
    }
  };
  for (const int i : all(S)) {
    if (!S[i].empty()) change(i, static_cast<int>(dependants(local, i).size()));
  }
  for (const int i : all(S)) {
    if (dependants(local, i).empty()) make_fine(i);
  }
  Points coarse;
  while (!open.empty()) {
    const int c = std::ranges::max_element(open, {}, [](const auto& entry) { return entry.second; })->first;
    coarse.insert(c);
    open.erase(c);
    for (const int i : dependants(local, c)) make_fine(i);
    for (const int j : local[c]) {
      if (!open.contains(j)) continue;
      change(j, -1);
      if (open[j].first == 0) make_fine(j);
    }
  }
  return coarse;
}

Points second_pass(const Graph& S, const Graph& local, Points coarse) {
  for (const int i : all(S)) {
    if (coarse.contains(i)) continue;
    Points trial = coarse;
    for (const int j : local[i]) {
      if (!trial.contains(j) && !S[j].empty() && !meet(local[i], local[j], trial)) trial.insert(j);
    }
    if (trial.size() > coarse.size() + 1) {
      coarse.insert(i);
    } else {
      coarse = trial;
    }
  }
  return coarse;
}

// The contenders that no contending neighbour outranks, by their measures in `counted`.
Points winners(const Graph& S, const Graph& counted, const Points& contenders) {
  std::map<int, State> rank;
  for (const int i : contenders) rank[i] = priority(dependants(counted, i).size(), i);
  Points won = contenders;
  for (const int i : contenders) {
    for (const int j : S[i]) {
      if (rank.contains(j) && rank[i] != rank[j]) won.erase(rank[i] < rank[j] ? i : j);
    }
  }
  return won;
}

Points contenders(const Graph& S, const Graph& counted, const Points& coarse) {
  Points points;
  for (const int i : all(S)) {
    if (!coarse.contains(i) && !S[i].empty() && !dependants(counted, i).empty()) points.insert(i);
  }
  return points;
}

Points cljp(const Graph& S, Points coarse) {
  for (Graph left = S;;) {
    for (const int i : all(S)) {
      std::erase_if(left[i], [&](int j) {
        return coarse.contains(i) || coarse.contains(j) || meet(S[i], S[j], coarse);
      });
    }
    const Points open = contenders(S, left, coarse);
    if (open.empty()) return coarse;
    coarse.merge(winners(S, left, open));
  }
}

Points pmis(const Graph& S, Points coarse) {
  const auto covered = [&](int i) { return coarse.contains(i) || meet(S[i], S[i], coarse); };
  for (Points open = contenders(S, S, coarse); !open.empty(); std::erase_if(open, covered)) {
    Points won = winners(S, S, open);
    std::erase_if(won, covered);
    coarse.merge(won);
  }
  return coarse;
}

}  // namespace

Graph strength(const Rows& A, double theta) {
  Graph S(A.size());
  for (const int i : all(S)) {
    double least = 0;
    for (const auto& [j, value] : A[i]) least = std::min(least, value);
    for (const auto& [j, value] : A[i]) {
      if (value < theta * least) S[i].insert(j);
    }
  }
  return S;
}

bool meet(const Points& a, const Points& b, const Points& among) {
  return std::ranges::any_of(a, [&](int k) { return b.contains(k) && among.contains(k); });
}

Points coarsen(Coarsening method, const Graph& S, const Owners& owners) {
  if (method == Coarsening::pmis) return pmis(S, {});
  if (method == Coarsening::cljp) return cljp(S, {});
  const Graph local = within_ranks(S, owners);
  Points coarse = first_pass(S, local);
  if (method != Coarsening::hmis) coarse = second_pass(S, local, coarse);
  if (method == Coarsening::ruge_stueben) {
    Points completed = coarse;
    for (const int i : all(S)) {
      if (local[i] != S[i] && !meet(local[i], local[i], coarse)) completed.insert(i);
    }
    return completed;
  }
  std::erase_if(coarse, [&](int i) { return local[i] != S[i]; });
  return method == Coarsening::hmis ? pmis(S, coarse) : cljp(S, coarse);
}

Points coarsen_twice(Coarsening method, const Graph& S, const Owners& owners) {
  const Points first = coarsen(method, S, owners);
  const std::vector<int> point(first.begin(), first.end());
  Graph paths(point.size());
  Owners coarse_owners;
  for (const int a : all(paths)) {
    Points reached = S[point[a]];
    for (const int k : S[point[a]]) reached.insert(S[k].begin(), S[k].end());
    for (const int b : all(paths)) {
      if (b != a && reached.contains(point[b])) paths[a].insert(b);
    }
    coarse_owners.push_back(owners[point[a]]);
  }
  const Points second = coarsen(method, paths, coarse_owners);
  Points kept;
  for (const int a : all(paths)) {
    if (second.contains(a) || paths[a].empty()) kept.insert(point[a]);
  }
  return kept;
}

}  // namespace cairn::tests::naive
