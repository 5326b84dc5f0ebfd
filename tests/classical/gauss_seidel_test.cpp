// Hybrid Gauss-Seidel against a loop over the rows.
#include <cmath>

#include "relax/gauss_seidel.hpp"
#include "tests/classical/subdomain_owners.hpp"

namespace cairn::tests {
namespace {

using Vector = std::vector<double>;
constexpr double scale = 0.25;

struct Division {
  Owners ranks;
  Owners subdomains;
};

double guarded_diagonal(const Rows& A, const Division& by, int i) {
  double outside = 0;
  for (const auto& [j, value] : A[i])
    outside += by.ranks[j] == by.ranks[i] && by.subdomains[j] != by.subdomains[i] ? std::abs(value) : 0;
  return std::max(A[i].at(i), 2 * A[i].at(i) / 3 + outside / 2);
}

Vector naive_sweeps(const Rows& A, const Division& by, const SmootherOptions& options, const Vector& b,
                    Vector x) {
  const int rows = static_cast<int>(A.size());
  for (int sweep = 0; sweep < options.sweeps; ++sweep) {
    const Vector before_sweep = x;
    for (const int pass : below(options.method == Smoothing::gauss_seidel ? 1 : 2)) {
      const Vector before_pass = x;
      for (const int visit : below(rows)) {
        const int i = pass == 0 ? visit : rows - 1 - visit;
        double residual = b[i];
        for (const auto& [j, value] : A[i]) {
          const Vector& within_rank = by.subdomains[j] == by.subdomains[i] ? x : before_pass;
          residual -= scale * value * (by.ranks[j] == by.ranks[i] ? within_rank : before_sweep)[j];
        }
        x[i] += residual / (scale * guarded_diagonal(A, by, i));
      }
    }
  }
  return x;
}

Vector wave(std::size_t size, double frequency) {
  Vector values;
  for (const std::size_t i : below(size)) values.push_back(std::sin(frequency * (i + 1.0)));
  return values;
}

class GaussSeidel : public OnEachBackend {
 protected:
  // This rank's rows, and room for its ghosts.
  template <class T>
  Buffer<T> share(const DistMatrix& A, const Vector& whole) const {
    const auto first = whole.begin() + A.partition().first();
    std::vector<T> mine(first, first + A.rows());
    mine.resize(A.columns().size(), 1e9);
    return upload(*exec, mine);
  }

  template <class T>
  double error(const Rows& whole, const Owners& owners, SmootherOptions options, bool from_zero,
               Index subdomain_rows = 1024) const {
    options.subdomain_rows = subdomain_rows;
    const DistMatrix A = distribute(whole, owners);
    const DistOperator packed{make_operator(*exec, A.share_local(), A.rows(), {Format::csr, scale}),
                              A.share_halo()};
    const Vector b = wave(whole.size(), 0.7);
    const Vector start = wave(whole.size(), 1.9);
    Buffer<T> x = share<T>(A, start);
    Buffer<T> spare(*exec, x.size());
    Iterate<T> iterate{x.span(), spare.span()};
    make_gauss_seidel<T>(A, scale, options)
        ->smooth(packed, share<T>(A, b).view(), iterate, from_zero ? Sweep::first : Sweep::after_correction);

    const Vector actual = gather(A, iterate.x);
    const Division division{owners, exec->on_host() ? owners : subdomain_owners(A, subdomain_rows)};
    const Vector expected = naive_sweeps(whole, division, options, b, from_zero ? Vector(b.size()) : start);
    double difference = 0;
    double size = 0;
    for (const std::size_t i : below(b.size())) {
      difference += std::abs(actual[i] - expected[i]);
      size += std::abs(expected[i]);
    }
    return difference / size;
  }
};
INSTANTIATE_TEST_SUITE_P(Classical, GaussSeidel, all_backends, backend_name);

// The last matrix is a chain, whose rows can only be taken in turn.
TEST_P(GaussSeidel, RelaxesInRowOrderWithGhostsFrozen) {
  for (const Rows& A : {random_matrix(200, 4), grid_laplacian(7, 6, 5), grid_laplacian(50, 1, 1)}) {
    for (const Owners& owners : partitions(A)) {
      for (const Smoothing method : {Smoothing::gauss_seidel, Smoothing::symmetric_gauss_seidel}) {
        SCOPED_TRACE(testing::Message() << A.size() << " rows, method " << static_cast<int>(method));
        EXPECT_LT(error<double>(A, owners, {.method = method}, false), 1e-14);
        EXPECT_LT(error<double>(A, owners, {.method = method, .sweeps = 2}, true), 1e-14);
        EXPECT_LT(error<float>(A, owners, {.method = method}, true), 1e-6);
      }
    }
  }
}

// The dense matrix's rows are long enough for several lanes, and mostly leave their subdomains.
TEST_P(GaussSeidel, RelaxesSubdomainsSideBySide) {
  Rows dense(150);
  for (const int i : below(150)) {
    for (const int j : below(150)) dense[i][j] = i == j ? 100 : -1.0 / (1 + (i * j) % 3);
  }
  for (const Rows& A : {random_matrix(200, 4), grid_laplacian(7, 6, 5), dense}) {
    for (const Smoothing method : {Smoothing::gauss_seidel, Smoothing::symmetric_gauss_seidel}) {
      SCOPED_TRACE(testing::Message() << A.size() << " rows, method " << static_cast<int>(method));
      EXPECT_LT(error<double>(A, partitions(A).back(), {.method = method, .sweeps = 2}, true, 40), 1e-14);
      EXPECT_LT(error<float>(A, partitions(A).front(), {.method = method}, false, 7), 1e-6);
    }
  }
}

}  // namespace
}  // namespace cairn::tests
