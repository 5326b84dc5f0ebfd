#include "amg/solver/map/symmetriser.hpp"

#include <cmath>

#include "amg/solver/policy/map.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// A row j takes w_j = max_i |w_i a_ij| / max_i |a_ji|, over the rows i that have their factors. The first
// maximum is its flux. Doubles that are not negative compare as their bits do.
struct Front {
  CsrView A;
  Span<double> factors;  // Zero until a row has one.
  Span<double> fresh;    // Those of the front, and zero elsewhere.
  Span<double> flux;
};

struct Announce : Front {
  CAIRN_HD void operator()(Index i) const {
    if (fresh[i] == 0) return;
    const double w = factors[i] = fresh[i];
    fresh[i] = 0;
    for (const Offset k : A.row(i))
      atomic_max(reinterpret_cast<Offset&>(flux[A.col[k]]), bits_as<Offset>(fabs(w * A.val[k])));
  }
};

struct Adopt : Front {
  using Sum = Totals<Offset, 1>;

  CAIRN_HD void operator()(Index j, Sum& adopted) const {
    if (flux[j] == 0 || factors[j] != 0) return;
    double coupling = 0;
    for (const Offset k : A.row(j)) coupling = larger(coupling, factors[A.col[k]] != 0 ? fabs(A.val[k]) : 0);
    if (coupling == 0) return;
    fresh[j] = flux[j] / coupling;
    ++adopted[0];
  }
};

// Gives the rows without couplings their factors, and finds the last other row that has none, counted from 1.
struct FindUnreached : Front {
  using Sum = Maximum<Index>;
  Span<const double> diagonal;

  CAIRN_HD void operator()(Index i, Sum& last) const {
    if (factors[i] != 0) return;
    bool coupled = false;
    for (const Offset k : A.row(i)) coupled = coupled || (A.col[k] != i && A.val[k] != 0);
    if (coupled) {
      last.merge({i + 1});
    } else {
      factors[i] = 1 / fabs(diagonal[i]);
    }
  }
};

// The largest magnitude and the largest inverse of one, for the factors and for the diagonal.
struct Extremes {
  struct Sum {
    double value[4] = {};
    CAIRN_HD void merge(const Sum& other) {
      CAIRN_UNROLL
      for (int k = 0; k < 4; ++k) value[k] = larger(value[k], other.value[k]);
    }
  };
  Span<const double> factors;
  Span<const double> diagonal;

  CAIRN_HD void operator()(Index i, Sum& extremes) const {
    extremes.merge({{factors[i], 1 / factors[i], fabs(diagonal[i]), 1 / fabs(diagonal[i])}});
  }
};

// Returns the rounds that are left.
int spread_factors(const DistMatrix& A, const Front& front, int rounds) {
  const Work work{A.rows(), front.fresh.bytes()};
  for (Offset adopted = 1; adopted > 0 && rounds > 0; --rounds) {
    for_each(A.exec(), work, Announce{front});
    A.halo().accumulate(front.flux, Merge::largest);
    A.halo().update(front.factors);
    adopted = A.comm().sum(for_each(A.exec(), work, Adopt{front})[0]);
  }
  return rounds;
}

}  // namespace

std::optional<Buffer<double>> symmetrising_factors(const DistMatrix& A, Span<const double> diagonal) {
  const Exec& exec = A.exec();
  Buffer<double> factors = zeros<double>(exec, A.columns().size());
  Buffer<double> fresh = zeros<double>(exec, A.rows());
  Buffer<double> flux = zeros<double>(exec, factors.size());
  const Front front{A.local().view(), factors.span(), fresh.span(), flux.span()};
  const Global first = A.partition().first();
  for (int searches = 0, rounds = policy::most_layers;; ++searches) {
    const Index mine = for_each(exec, {A.rows(), fresh.bytes()}, FindUnreached{front, diagonal}).value;
    const Global last = A.comm().max(mine > 0 ? first + mine : 0);
    if (last == 0) break;
    if (searches == policy::most_searches || rounds == 0) return std::nullopt;
    if (mine > 0 && last == first + mine) {
      const double seed = 1 / std::abs(download_one(exec, diagonal, mine - 1));
      exec.upload(fresh.data() + mine - 1, &seed, sizeof(seed));
    }
    rounds = spread_factors(A, front, rounds);
  }

  Extremes::Sum extremes = for_each(exec, {A.rows(), 2 * fresh.bytes()}, Extremes{factors.view(), diagonal});
  A.comm().reduce(std::span<double>(extremes.value), MPI_MAX);
  const double* most = extremes.value;
  if (!(most[0] * most[1] <= policy::symmetriser_reach * (most[2] * most[3]))) return std::nullopt;
  A.halo().update(factors.span());
  return factors;
}

}  // namespace cairn
