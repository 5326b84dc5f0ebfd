// Each interpolation against its formula, written out on dense matrices.
#include "interp/interpolation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coarsen/coarsen.hpp"
#include "tests/classical/naive_coarsening.hpp"
#include "tests/solver/dense.hpp"

namespace cairn::tests {
namespace {

double sum_of(const Vector& row) { return std::accumulate(row.begin(), row.end(), 0.0); }

void add(Vector& to, double factor, const Vector& from) {
  for (const std::size_t j : below(to.size())) to[j] += factor * from[j];
}

// For matrices with no isolated points.
class Formulas {
 public:
  Formulas(const Rows& rows, const Vector& kinds)
      : A(dense(rows)), S(naive::strength(rows, 0.25)), n(std::ssize(A)) {
    for (const int i : below(n)) {
      if (kinds[i] == static_cast<int>(coarse_point)) coarse.insert(i);
    }
    injection.assign(n, Vector(coarse.size()));
    int column = 0;
    for (const int i : coarse) injection[i][column++] = 1;
  }

  Dense standard(Interpolation method) const {
    if (method == Interpolation::direct) return pass(injection);
    return each_fine_row(injection, [&](int i, Vector& row) {
      double diagonal = sum_of(A[i]);
      for (const int k : S[i]) {
        Vector onward(row.size());
        for (const int m : coarse) {
          const bool counts = method == Interpolation::classical ? S[i].contains(m) : S[k].contains(m);
          if (coarse.contains(k) ? m == k : counts) add(onward, A[k][m], injection[m]);
        }
        if (sum_of(onward) == 0) continue;
        const double total = sum_of(onward) + (coarse.contains(k) ? 0 : kept_back(method, k, i));
        add(row, A[i][k] / total, onward);
        diagonal -= A[i][k] * sum_of(onward) / total;
      }
      return -1 / diagonal;
    });
  }

  // Forms the empty rows that have a strong neighbour whose row is not.
  Dense pass(const Dense& P) const {
    return each_fine_row(P, [&](int i, Vector& row) {
      if (sum_of(P[i]) != 0) {
        row = P[i];
        return 1.0;
      }
      double used = 0;
      for (const int k : S[i]) {
        add(row, A[i][k], P[k]);
        used += sum_of(P[k]) != 0 ? A[i][k] : 0;
      }
      return used == 0 ? 0 : -(sum_of(A[i]) - A[i][i]) / (used * A[i][i]);
    });
  }

  Dense sweep(const Dense& P) const {
    return each_fine_row(P, [&](int i, Vector& row) {
      double diagonal = sum_of(A[i]);
      for (const int k : S[i]) {
        add(row, A[i][k], P[k]);
        diagonal -= A[i][k];
      }
      return -1 / diagonal;
    });
  }

  Dense injection;

 private:
  double kept_back(Interpolation method, int k, int i) const {
    if (method != Interpolation::extended_e) return method == Interpolation::extended_i ? A[k][i] : 0;
    Vector fine;
    for (const int m : S[k]) {
      if (!coarse.contains(m)) fine.push_back(A[k][m]);
    }
    return fine.empty() ? 0 : sum_of(fine) / static_cast<double>(fine.size());
  }

  // form(i, row) adds up a row and returns its factor.
  template <class Form>
  Dense each_fine_row(Dense P, const Form& form) const {
    for (const int i : below(n)) {
      if (coarse.contains(i)) continue;
      Vector row(coarse.size());
      const double factor = form(i, row);
      P[i].assign(row.size(), 0);
      add(P[i], factor, row);
    }
    return P;
  }

  Dense A;
  naive::Graph S;
  int n;
  naive::Points coarse;
};

class Interpolations : public OnEachBackend {
 protected:
  static constexpr double fp32_sums = 5e-5;  // Weights are summed in fp32 and lose 6 bits to ties.

  template <class Check>
  void on_each_partition(bool aggressive, const Check& check) {
    for (const Owners& owners : partitions(rows)) {
      const DistMatrix A = distribute(rows, owners);
      const Strength S = strong_couplings(A, {0.25, 1});
      const Splitting cf = coarsen(S, {}, aggressive);
      check(Formulas(rows, gather(A, cf.kinds.view())), [&](const InterpolationOptions& options) {
        return dense(interpolate(S, cf, options, aggressive));
      });
    }
  }

  Rows rows = random_graph_laplacian(200, 5);
};

TEST_P(Interpolations, MatchTheirFormulasAlsoWhenEveryListOverflows) {
  on_each_partition(false, [](const Formulas& formulas, const auto& form) {
    for (const Interpolation method : {Interpolation::direct, Interpolation::classical,
                                       Interpolation::extended_i, Interpolation::extended_e}) {
      for (const Index capacity : {0, 1}) {
        EXPECT_LT(distance(form({method, 0, 32, 0, true, capacity}), formulas.standard(method)), fp32_sums)
            << static_cast<int>(method);
      }
    }
  });
}

TEST_P(Interpolations, MultipassAndItsSweepMatchTheirFormulas) {
  on_each_partition(true, [](const Formulas& formulas, const auto& form) {
    const Dense plain = formulas.pass(formulas.pass(formulas.injection));
    EXPECT_LT(distance(form({{}, 0, 32, 0, true}), plain), fp32_sums);
    EXPECT_LT(distance(form({{}, 1, 32, 0, true}), formulas.sweep(plain)), fp32_sums);
  });
}

TEST_P(Interpolations, RegistersGiveTheBitsThatScratchMemoryGives) {
  for (const bool aggressive : {false, true}) {
    on_each_partition(aggressive, [](const Formulas& /*formulas*/, const auto& form) {
      EXPECT_EQ(form({{}, 1, 4, 0.1, false}), form({{}, 1, 4, 0.1, false, 1}));
    });
  }
}

TEST_P(Interpolations, TruncationKeepsTheLargestWeightsAndTheirSum) {
  on_each_partition(false, [](const Formulas& formulas, const auto& form) {
    Dense expected = formulas.standard(Interpolation::direct);
    for (Vector& row : expected) {
      Vector sorted = row;
      std::ranges::sort(sorted, std::greater());
      for (double& weight : row) weight = weight >= std::max(sorted[1], 0.5 * sorted[0]) ? weight : 0;
      const double kept = sum_of(row);
      for (double& weight : row) weight *= kept > 0 ? sum_of(sorted) / kept : 0;
    }
    EXPECT_LT(distance(form({Interpolation::direct, 0, 2, 0.5, true}), expected), fp32_sums);
    EXPECT_LT(distance(form({Interpolation::direct, 0, 2, 0.5, false}), expected), 0x1p-7);
  });
}

TEST_P(Interpolations, RoundedWeightsStillInterpolateConstantsExactly) {
  rows = random_graph_laplacian(200, 6, 2, 0);
  on_each_partition(true, [](const Formulas& /*formulas*/, const auto& form) {
    for (const Vector& row : form({})) EXPECT_EQ(sum_of(row), 1);
  });
}

// As if those couplings were to a boundary outside the matrix.
TEST_P(Interpolations, CouplingsToIsolatedPointsAreLeftOut) {
  Rows with = rows;
  with.push_back({{200, 1}});
  for (int i = 0; i < 200; i += 5) {
    with[i][i] = rows[i][i] += 0.2;
    with[i][200] = -0.2;
  }
  const auto form = [&](const Rows& matrix) {
    const Strength S = strong_couplings(distribute(matrix, Owners(matrix.size())), {0.25, 1});
    Dense P = dense(interpolate(S, coarsen(S, {}, false), {{}, 0, 32, 0, true}, false));
    P.resize(200);
    return P;
  };
  EXPECT_LT(distance(form(with), form(rows)), fp32_sums);
}

INSTANTIATE_TEST_SUITE_P(All, Interpolations, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
