// Hybrid Gauss-Seidel against a loop over the rows.
#include <cmath>

#include "relax/smoother.hpp"
#include "tests/support/backends.hpp"

namespace cairn::tests {
namespace {

using Vector = std::vector<double>;
constexpr double scale = 0.25;

Vector naive_sweeps(const Rows& A, const Owners& owners, const SmootherOptions& options, const Vector& b,
                    Vector x) {
  const int rows = static_cast<int>(A.size());
  const int visits = options.method == Smoothing::gauss_seidel ? rows : 2 * rows;
  for (int sweep = 0; sweep < options.sweeps; ++sweep) {
    const Vector frozen = x;
    for (const int visit : below(visits)) {
      const int i = visit < rows ? visit : 2 * rows - 1 - visit;
      double residual = b[i];
      for (const auto& [j, value] : A[i])
        residual -= scale * value * (owners[j] == owners[i] ? x[j] : frozen[j]);
      x[i] += residual / (scale * A[i].at(i));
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
  double error(const Rows& whole, const Owners& owners, const SmootherOptions& options,
               bool from_zero) const {
    const DistMatrix A = distribute(whole, owners);
    const DistOperator packed{make_operator(*exec, A.share_local(), A.rows(), {Format::csr, scale}),
                              A.share_halo()};
    const Vector b = wave(whole.size(), 0.7);
    const Vector start = wave(whole.size(), 1.9);
    Buffer<T> x = share<T>(A, start);
    Buffer<T> spare(*exec, x.size());
    Iterate<T> iterate{x.span(), spare.span()};
    LevelHints hints;
    make_smoother<T>(A, packed, options, hints)
        ->smooth(packed, share<T>(A, b).view(), iterate, from_zero ? Sweep::first : Sweep::after_correction);

    const Vector actual = gather(A, iterate.x);
    const Vector expected = naive_sweeps(whole, owners, options, b, from_zero ? Vector(b.size()) : start);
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

}  // namespace
}  // namespace cairn::tests
