#include "relax/block_smoother.hpp"

#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "relax/block_jacobi.hpp"
#include "relax/chebyshev.hpp"

namespace cairn {
namespace {

// The estimate of the largest eigenvalue is from below.
constexpr double eigenvalue_margin = 1.05;

// x = before + tau D^-1 r. An empty `before` stands for zero.
template <int N, class T>
struct BlockStep {
  BlockSize<N> size;
  Span<const T> inverse;
  Span<const T> r;
  Span<const T> before;
  T tau;
  Span<T> x;

  CAIRN_HD void operator()(Index i) const {
    T d[BlockSize<N>::most];
    load_row(size, inverse, i, d);
    T sum = 0;
    CAIRN_UNROLL
    for (int c = 0; c < size; ++c) sum += d[c] * r[i - i % size + c];
    x[i] = (before.empty() ? 0 : before[i]) + tau * sum;
  }
};

// Aggregates are large, so smoothing reaches further down the spectrum than it does for classical coarsening.
constexpr double block_spectrum_bottom = 0.25;

std::vector<double> steps_for(const SmootherOptions& options, double eigenvalue) {
  const int degree = options.method == Smoothing::chebyshev ? options.chebyshev_degree : 1;
  std::vector<double> sweep = chebyshev_steps(degree, eigenvalue_margin * eigenvalue, block_spectrum_bottom);
  // Long steps would amplify complex eigenvalues. Those of convection fill the unit disc about 1.
  if (!options.symmetric_matrix) sweep.assign(degree, 1.6 / larger(eigenvalue, 2.0));
  if (options.method == Smoothing::jacobi && options.weight != 0) sweep = {options.weight};
  std::vector<double> steps;
  for (int n = 0; n < options.sweeps; ++n) steps.insert(steps.end(), sweep.begin(), sweep.end());
  return steps;
}

template <class T>
class BlockPolynomial final : public Smoother<T> {
 public:
  BlockPolynomial(Buffer<T> inverse, int size, std::vector<double> steps, std::string name)
      : inverse_(std::move(inverse)), size_(size), steps_(std::move(steps)), name_(std::move(name)) {}

  void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, Sweep sweep) const override {
    for (const std::size_t k : below(steps_.size())) {
      const bool from_zero = k == 0 && sweep == Sweep::first;
      if (!from_zero) multiply(A, iterate.x, AddProduct<T>{b, -1, iterate.spare});
      const Span<const T> r = from_zero ? b : Span<const T>(iterate.spare);
      const Span<const T> before = from_zero ? Span<T>() : iterate.x;
      with_size(size_, [&]<int N>(BlockSize<N> size) {
        for_each(A.exec(), {A.rows(), inverse_.bytes() + 3 * Offset{sizeof(T)} * A.rows()},
                 BlockStep<N, T>{size, inverse_.view(), r, before, static_cast<T>(steps_[k]), iterate.x});
      });
    }
  }

  std::string name() const override { return name_; }

  std::unique_ptr<Smoother<double>> widened() const override {
    return std::make_unique<BlockPolynomial<double>>(converted<double>(inverse_.exec(), inverse_), size_,
                                                     steps_, name_);
  }

 private:
  Buffer<T> inverse_;
  int size_;
  std::vector<double> steps_;
  std::string name_;
};

bool may_round(const OperatorOptions& options) {
  return options.values != Values::exact &&
         (options.format == Format::automatic || options.format == Format::sliced);
}

// The sliced format keeps only the constant vector, so larger nodes stay in CSR if they have no format of
// their own.
DistOperator pack_scalars(const DistMatrix& A, const NodeHints& hints, OperatorOptions options) {
  if (may_round(options) && (hints.size > 1 || hints.values == BlockValues::fp32) &&
      options.values == Values::rounded)
    options.format = Format::csr;
  return {make_operator(A.exec(), A.share_local(), A.rows(), options), A.share_halo()};
}

bool packs_blocks(const NodeHints& hints, const OperatorOptions& options) {
  return may_round(options) && can_pack_blocks(hints.size) && options.values == Values::rounded;
}

DistOperator pack_rows(const NodeRows& A, const NodeHints& hints, const OperatorOptions& options) {
  if (!packs_blocks(hints, options)) return pack_scalars(A.scalars, hints, options);
  return {pack_blocks(A.scalars.exec(), A.view(), A.pattern.columns, options.scale, hints.values),
          A.scalars.share_halo()};
}

template <class T>
double estimate(const DistMatrix& A, const DistOperator& packed, const NodeHints& hints) {
  const Buffer<T> inverse = scaled_inverse<T>(A.exec(), hints.inverse_diagonal.view(), packed.local.scale);
  return largest_eigenvalue(packed, A.partition(), inverse.view(), hints.size, hints.symmetric);
}

}  // namespace

DistOperator pack_nodes(const DistMatrix& A, NodeHints& hints, const OperatorOptions& options) {
  const auto stage = A.exec().ledger().open(Stage::packing);
  if (!packs_blocks(hints, options)) return pack_scalars(A, hints, options);
  const NodeRows rows = node_rows(A, hints.size);
  hints.inverse_diagonal = inverse_diagonal(A.exec(), rows.view());
  return pack_rows(rows, hints, options);
}

void measure_nodes(const NodeRows& A, const OperatorOptions& options, NodeHints& hints) {
  const Exec& exec = A.scalars.exec();
  const auto stage = exec.ledger().open(Stage::spectrum);
  hints.inverse_diagonal = inverse_diagonal(exec, A.view());
  const DistOperator packed = pack_rows(A, hints, options);
  hints.largest_eigenvalue = may_round(options) ? estimate<float>(A.scalars, packed, hints)
                                                : estimate<double>(A.scalars, packed, hints);
}

template <class T>
std::unique_ptr<Smoother<T>> make_block_smoother(const DistMatrix& A, const DistOperator& packed,
                                                 const SmootherOptions& options, NodeHints& hints) {
  if (!packed.local.blocks)
    hints.inverse_diagonal = inverse_diagonal(A.exec(), node_rows(A, hints.size).view());
  if (hints.largest_eigenvalue == 0) hints.largest_eigenvalue = estimate<T>(A, packed, hints);
  const Buffer<double> inverse = std::move(hints.inverse_diagonal);
  return std::make_unique<BlockPolynomial<T>>(
      scaled_inverse<T>(A.exec(), inverse.view(), packed.local.scale), hints.size,
      steps_for(options, std::exchange(hints.largest_eigenvalue, 0)),
      std::string(hints.size > 1 ? "block-" : "") +
          (options.method == Smoothing::chebyshev ? "chebyshev" : "jacobi"));
}
template std::unique_ptr<Smoother<float>> make_block_smoother(const DistMatrix&, const DistOperator&,
                                                              const SmootherOptions&, NodeHints&);
template std::unique_ptr<Smoother<double>> make_block_smoother(const DistMatrix&, const DistOperator&,
                                                               const SmootherOptions&, NodeHints&);

}  // namespace cairn
