// The solve's matrix formats and the polynomial smoothers against dense references.
#include <cmath>

#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/elementwise.hpp"
#include "relax/smoother.hpp"
#include "tests/solver/dense.hpp"

namespace cairn::tests {
namespace {

class Operators : public OnEachBackend {
 protected:
  static DistOperator pack(const DistMatrix& A, const OperatorOptions& options) {
    return {make_operator(A.exec(), A.share_local(), A.rows(), options), A.share_halo()};
  }

  template <class T>
  Buffer<T> scatter(const DistMatrix& A, const Vector& whole) const {
    std::vector<T> mine(whole.begin() + A.partition().first(),
                        whole.begin() + A.partition().first() + A.rows());
    mine.resize(A.columns().size(), NAN);
    return upload(*exec, mine);
  }

  template <class T, bool WithLowBits = false>
  Vector times(const DistMatrix& A, const OperatorOptions& options, const Vector& x) const {
    Buffer<T> y(*exec, A.rows());
    multiply<WithLowBits>(pack(A, options), scatter<T>(A, x).span(), Store<T>{y.span()});
    return gather(A, y.view());
  }

  // One application from zero, in both of its forms, and one from its result.
  Vector smoothed(const Rows& rows, const SmootherOptions& options, const Vector& b) const {
    const DistMatrix A = distribute(rows, partitions(rows).back());
    const DistOperator packed = pack(A, {Format::csr});
    LevelHints hints;
    const auto smoother = make_smoother<double>(A, packed, options, hints);
    const Buffer<double> rhs = scatter<double>(A, b);
    Buffer<double> x(*exec, packed.columns());
    Buffer<double> spare(*exec, packed.columns());
    Iterate<double> iterate{x.span(), spare.span()};
    smoother->smooth(packed, rhs.view(), iterate, Sweep::first);
    const Vector from_zero = gather(A, iterate.x);
    const FirstPointStep<double> first{smoother->first_step(iterate.x), rhs.view()};
    for_each_element(*exec, first.work(), first);
    smoother->smooth(packed, rhs.view(), iterate, Sweep::rest_of_first);
    EXPECT_EQ(gather(A, iterate.x), from_zero);
    Buffer<double> share(*exec, 1);
    EXPECT_TRUE(smoother->smooth_and_finish(packed, rhs.view(), iterate, {share.data()}));
    const double dot = comm.sum(download(share)[0]);
    Vector result = gather(A, iterate.x);
    EXPECT_NEAR(dot, product({b}, result)[0], 1e-12 * std::abs(dot));
    return result;
  }
};

// With 12 decades of values, most slices are wide.
TEST_P(Operators, EveryFormatMultipliesToItsPrecision) {
  for (const Rows& rows :
       {random_matrix(333, 2), random_graph_laplacian(333, 3), random_graph_laplacian(333, 4, 12)}) {
    const Vector x = random_vector(rows.size(), 1);
    Vector expected = product(dense(rows), x);
    for (double& value : expected) value *= 0x1p-20;
    for (const Owners& owners : partitions(rows)) {
      const DistMatrix A = distribute(rows, owners);
      const auto error = [&](const Vector& y) { return distance({y}, {expected}); };
      EXPECT_LT(error(times<double>(A, {Format::csr, 0x1p-20}, x)), 1e-14);
      EXPECT_LT(error(times<double>(A, {Format::cusparse, 0x1p-20}, x)), 1e-14);
      EXPECT_LT(error(times<double>(A, {Format::sliced, 0x1p-20, Values::exact}, x)), 1e-14);
      EXPECT_LT(error(times<float>(A, {Format::csr, 0x1p-20}, x)), 1e-6);
      EXPECT_LT(error(times<double>(A, {Format::sliced, 0x1p-20}, x)), 0x1p-7);
      for (const bool ragged : {false, true}) {
        EXPECT_LT(error(times<float, true>(A, {Format::sliced, 0x1p-20, Values::with_low_bits, ragged}, x)),
                  2e-6);
        EXPECT_LT(error(times<float>(A, {Format::sliced, 0x1p-20, Values::rounded, ragged}, x)), 0x1p-7);
      }
    }
  }
}

TEST_P(Operators, ADeviceCanDoWithoutPadding) {
  Rows rows = grid_laplacian(640, 1, 1);
  for (int i = 0; i < 600; i += 32) {
    for (const int j : Range<int>{i + 2, i + 22}) rows[i][j] = -0.25;
  }
  const DistMatrix A = distribute(rows, partitions(rows)[0]);
  const OperatorOptions options{.format = Format::sliced, .avoid_padding = true};
  const Sliced packed = pack(A, options).local.sliced.value();
  EXPECT_EQ(packed.words.size() < A.local().entries(), !exec->on_host());
  const Vector x = random_vector(640, 1);
  EXPECT_LT(distance({times<float>(A, options, x)}, {product(dense(rows), x)}), 1e-6);
}

// Rows this long take several lanes each on a device. A coupling too faint to change a sum makes a slice
// wide.
TEST_P(Operators, RowsOfEveryLengthMultiplyExactly) {
  for (const int longest : {4, 21, 70, 300}) {
    Rows rows(301);
    Vector x(301);
    for (const int i : below(301)) {
      x[i] = i % 13;
      for (const int e : below(1 + i * i % longest)) rows[i][(i + e) % 301] = 1 + (i + e) % 509;
      if (i % 64 == 1) rows[i][i - 1] = 0x1p-70;
    }
    const DistMatrix A = distribute(rows, partitions(rows)[0]);
    EXPECT_EQ(times<double>(A, {Format::sliced, 1, Values::exact}, x), product(dense(rows), x));
    for (const bool ragged : {false, true})
      EXPECT_EQ((times<float, true>(A, {Format::sliced, 1, Values::with_low_bits, ragged}, x)),
                product(dense(rows), x));
  }
}

TEST_P(Operators, VeryLongRowsAreSummedInPieces) {
  constexpr int n = gpu_sizes::long_row + 50;
  Rows rows = grid_laplacian(n, 1, 1);
  Vector x(n);
  Vector expected(n);
  for (const int j : below(n)) {
    x[j] = j % 13;
    rows[7][j] = 1 + j % 5;
    rows[n - 1][j] = -1 - j % 3;
    if (j < gpu_sizes::long_row) rows[40][j] = 2;
  }
  for (const int i : below(n)) {
    for (const auto& [j, value] : rows[i]) expected[i] += value * x[j];
  }
  for (const Owners& owners : partitions(rows)) {
    const DistMatrix A = distribute(rows, owners);
    EXPECT_EQ(A.comm().sum(pack(A, {}).local.long_rows.rows.size()), exec->on_host() ? 0 : 2);
    EXPECT_EQ(times<double>(A, {Format::csr}, x), expected);
    EXPECT_EQ(times<float>(A, {}, x), expected);
  }
}

TEST_P(Operators, OnlySlicesWhoseRowsAllSumToZeroSkipTheirSums) {
  constexpr int n = 128;
  Rows rows(n);
  const Vector weights = random_vector(n, 1);
  for (const int i : below(n)) {
    const int before = (i + n - 1) % n;
    rows[i][before] = rows[before][i] = -2 - weights[i];
    rows[i][i] = 4 + weights[i] + weights[(i + 1) % n];
  }
  rows[70][70] += 0x1p-40;
  const DistMatrix A = distribute(rows, Owners(n));
  const Vector sums = times<float>(A, {Format::sliced}, Vector(n, 1));
  for (const int i : below(n)) EXPECT_NEAR(sums[i], i == 70 ? 0x1p-40 : 0, i == 70 ? 0x1p-48 : 0) << i;
  EXPECT_NEAR(times<double>(A, {Format::sliced, 0x1p200, Values::exact}, Vector(n, 1))[70], 0x1p160, 0x1p152);
  if (A.rows() == 0 || exec->on_host()) return;
  const std::vector<Slice> slices = download(pack(A, {Format::sliced}).local.sliced.value().slices);
  for (const int s : below(n / slice_lanes)) EXPECT_EQ(slices.at(s).has_sums(), s == 70 / slice_lanes);
}

TEST_P(Operators, RoundingKeepsSymmetryAndRowSums) {
  const Rows rows = random_graph_laplacian(200, 8, 3);
  const DistMatrix A = distribute(rows, partitions(rows)[0]);
  const Vector ones(200, 1);
  EXPECT_LT(distance({times<float>(A, {Format::sliced}, ones)}, {product(dense(rows), ones)}), 1e-6);
  const Vector x = random_vector(200, 1);
  const Vector y = random_vector(200, 2);
  const Vector Ax = times<float>(A, {Format::sliced}, x);
  EXPECT_NEAR(product({y}, Ax)[0], product({x}, times<float>(A, {Format::sliced}, y))[0],
              1e-7 * product({x}, Ax)[0]);
}

// Columns millions apart make a slice wide.
TEST_P(Operators, InterpolationAndItsTransposeArePackedExactly) {
  constexpr Index rows = 150;
  for (const Index columns : {20, exec->backend() == Backend::checking ? 30 : 9000000}) {
    std::vector<Slot> slots(Offset{4} * rows, {no_column, 0});
    std::vector<float> coarse(columns);
    std::vector<float> expected(rows);
    std::vector<float> expected_back(columns);
    for (const Index i : below(rows)) {
      for (const int s : below(i % 5)) {
        const Slot slot = slots[Offset{4} * i + s] = {(i + 5 * s) % 20 * (columns / 20),
                                                      static_cast<float>(i - 70 + s) / 256};
        coarse[slot.column] = static_cast<float>(slot.column % 7);
        expected[i] += slot.weight * coarse[slot.column];
        expected_back[slot.column] += slot.weight;
      }
    }
    EllMatrix P(*exec, rows, rows, 4, false);
    P.empty_rows();
    P.slots = upload(*exec, slots);
    const Transpose R = transpose(*exec, P, columns);
    const auto result = [&](const Operator& A, const std::vector<float>& x) {
      Buffer<float> y(*exec, A.shape.rows);
      multiply(A, below(A.shape.rows), upload(*exec, x).view(), Store<float>{y.span()});
      return download(y);
    };
    for (const OperatorOptions& options : std::vector<OperatorOptions>{
             {Format::csr}, {Format::sliced}, {.format = Format::sliced, .avoid_padding = true}}) {
      EXPECT_EQ(result(make_operator(*exec, SlotRows{P.view()}, {rows, columns, R.entries}, columns, options),
                       coarse),
                expected);
      if (columns > rows) continue;
      EXPECT_EQ(result(make_operator(*exec, TransposedRows{{R, P}}, {columns, rows, R.entries}, options),
                       std::vector<float>(rows, 1)),
                expected_back);
    }
  }
}

TEST_P(Operators, JacobiSmoothersMatchTheirFormulas) {
  const Rows rows = random_matrix(120, 4);
  const Vector b = random_vector(120, 5);
  for (const SmootherOptions& options : std::vector<SmootherOptions>{
           {Smoothing::jacobi, 0.7, 2}, {Smoothing::l1_jacobi, 1.5, 2}, {Smoothing::l1_jacobi, 0, 2}}) {
    Vector x(120);
    for (int sweep = 0; sweep < 4; ++sweep) {
      const Vector Ax = product(dense(rows), x);
      for (const int i : below(120)) {
        double l1 = 0;
        double most = 0;
        for (const auto& [j, value] : rows[i]) {
          l1 += std::abs(value);
          most = std::max(most, j == i ? 0 : std::abs(value));
        }
        const double d = rows[i].at(i);
        const double size = options.method == Smoothing::jacobi ? d : l1;
        x[i] +=
            (b[i] - Ax[i]) * (options.weight > 0 ? options.weight / size : 1 / (std::max(d, l1 / 2) + most));
      }
    }
    EXPECT_LT(distance({smoothed(rows, options, b)}, {x}), 1e-13);
  }
}

// The fp32 weights come from the packing pass, and keep 8 bits.
TEST_P(Operators, APackedMatrixGetsWeightsJustBelowThoseOfItsOriginal) {
  const Rows rows = random_matrix(120, 4);
  const DistMatrix A = distribute(rows, partitions(rows).back());
  const auto weights = [&](auto zero, const OperatorOptions& options, const SmootherOptions& method) {
    using T = decltype(zero);
    const DistOperator packed = pack(A, options);
    Buffer<T> x(*exec, packed.columns());
    Iterate<T> iterate{x.span()};
    LevelHints hints;
    make_smoother<T>(A, packed, method, hints)
        ->smooth(packed, scatter<T>(A, Vector(120, 1)).view(), iterate, Sweep::first);
    return gather(A, x.view());
  };
  for (const SmootherOptions& method :
       std::vector<SmootherOptions>{{}, {Smoothing::l1_jacobi, 1}, {Smoothing::jacobi, 1}}) {
    const Vector exact = weights(0.0, {Format::csr, 4}, method);
    for (const Format format : {Format::csr, Format::sliced}) {
      const Vector rounded = weights(0.0F, {format, 4, Values::rounded, true}, method);
      for (const int i : below(120)) EXPECT_NEAR(rounded[i] / exact[i], 1 - 0x1p-8, 0x1p-8 + 1e-6);
    }
  }
}

// On a ring the l1-scaled matrix has the eigenvalues sin^2(angle / 2), up to 1.
TEST_P(Operators, ChebyshevDampsEachModeByItsPolynomial) {
  constexpr int n = 64;
  constexpr int degree = 3;
  Rows ring(n);
  for (const int i : below(n)) ring[i] = {{i, 2}, {(i + 1) % n, -1}, {(i + n - 1) % n, -1}};
  const double lowest = 0.4 / (degree + 1);
  const auto chebyshev = [&](double lambda) {
    const double t = (1 + lowest - 2 * lambda) / (1 - lowest);
    return 4 * t * t * t - 3 * t;
  };
  for (const int mode : {3, 17, 32}) {
    const double angle = 2 * M_PI * mode / n;
    const double factor = chebyshev(std::pow(std::sin(angle / 2), 2)) / chebyshev(0);
    Vector x(n);
    for (const int i : below(n)) x[i] = std::cos(angle * i);
    const Vector b = product(dense(ring), x);
    for (double& value : x) value *= 1 - factor * factor;
    EXPECT_LT(distance({smoothed(ring, {Smoothing::chebyshev, 0, 1, degree}, b)}, {x}), 1e-12);
  }
}

INSTANTIATE_TEST_SUITE_P(All, Operators, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
