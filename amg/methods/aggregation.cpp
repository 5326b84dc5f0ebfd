#include "amg/methods/aggregation.hpp"

#include "interp/modes.hpp"
#include "linalg/dist/block_galerkin.hpp"
#include "linalg/dist/row_ranges.hpp"
#include "relax/block_smoother.hpp"

namespace cairn {
namespace {

class SmoothedTransfer final : public Transfer {
 public:
  SmoothedTransfer(std::shared_ptr<const BlockTransfer> matrices, NodeMatrix first)
      : matrices_(std::move(matrices)), first_(std::move(first)) {}

  DistMatrix coarse_matrix(const DistMatrix& A, Span<const double> norms,
                           const GalerkinOptions& options) override {
    const auto stage = A.exec().ledger().open(Stage::rap);
    const NodeMatrix nodes = first_ ? *first_ : with_graph(node_rows(A, matrices_->P.local.height));
    first_.reset();
    // The solve will need more than this for its copy of A, so the peak does not grow.
    const Offset room = larger<Offset>(A.local().bytes() / 6, Offset{32} << 20);
    return block_galerkin(nodes, norms, *matrices_, options.sign, room);
  }

  PackedTransfer pack(const OperatorOptions& /*options*/) const override { return pack_transfer(matrices_); }

  bool fits(const DistMatrix& A) const override {
    const BlockMatrix<float>& P = matrices_->P.local;
    return &matrices_->exec() == &A.exec() && P.pattern.rows * P.height == A.rows();
  }

  RowRanges ranges() const override {
    return row_ranges({matrices_->exec(), scalar_prolongator(*matrices_),
                       unknowns_of(matrices_->exec(), matrices_->P.columns, matrices_->P.local.width)});
  }

 private:
  std::shared_ptr<const BlockTransfer> matrices_;
  std::optional<NodeMatrix> first_;  // The matrix that P was made from, until its product is formed.
};

class Aggregation final : public Method {
 public:
  Aggregation(AggregationOptions options, const Geometry& geometry)
      : options_(std::move(options)), geometry_(geometry) {}

  const char* name() const override { return "aggregation"; }

  std::optional<Step> coarsen(const DistMatrix& A, const CoarseOwners& owners) override {
    const auto stage = A.exec().ledger().open(Stage::strength);
    const bool finest = depth_ == 0;
    AggregationSettings settings = options_.settings(depth_++);
    const auto hints = std::make_shared<NodeHints>();
    hints->size = finest ? options_.block_size : modes_.columns;
    hints->symmetric = options_.symmetric;
    if (finest && has_plain_modes()) hints->values = BlockValues::fixed16;
    NodeRows rows = node_rows(A, hints->size);
    measure_nodes(rows, options_.packing, *hints);
    NodeMatrix nodes = with_graph(std::move(rows));

    const NodeStrength S = node_strength(nodes, settings.strength);
    const Aggregates aggregates = aggregate(S.graph);
    DenseBlock modes = finest ? finest_modes(A) : clone(A.exec(), modes_);
    const int k = modes.columns;
    const Global kept = aggregates.partition.total() * k;  // Global, so all ranks leave together.
    if (kept == 0 || kept >= A.partition().total()) return std::nullopt;

    const Partition coarse = owners(aggregates.partition.scaled(k)).scaled(1, k);
    Tentative T = tentative_prolongator(nodes, aggregates, coarse, std::move(modes), S.fixed.view());
    settings.smoothing.omega /= hints->largest_eigenvalue;
    const auto prolongator = [&](const SmoothingOptions& smoothing) {
      return smoothed_prolongator(nodes, hints->inverse_diagonal.view(), S.graph, aggregates, T, smoothing);
    };
    std::optional<BlockMatrix<float>> left;
    if (options_.tentative_restriction) left = prolongator({.omega = 0, .most_blocks = 1}).local;
    const auto transfer =
        std::make_shared<BlockTransfer>(prolongator(settings.smoothing), std::move(left), T.halo);
    hints->inverse_diagonal = {};  // It is cheap to find again, and the peak of memory is still to come.
    modes_ = std::move(T.coarse_modes);
    return Step{std::make_unique<SmoothedTransfer>(transfer, std::move(nodes)),
                {.block_size = hints->size, .nodes = hints}};
  }

 private:
  // The constant, or rigid motions of nodes whose unknowns are all displacements, and so of one size.
  bool has_plain_modes() const {
    const int displacements = options_.use_coordinates ? geometry_.coordinates.columns : 1;
    return geometry_.near_null_space.columns == 0 && options_.block_size <= displacements;
  }

  DenseBlock finest_modes(const DistMatrix& A) const {
    if (geometry_.near_null_space.columns > 0) return clone(A.exec(), geometry_.near_null_space);
    const DenseBlock none{A.rows() / options_.block_size};
    return rigid_body_modes(A.exec(), A.comm(), options_.use_coordinates ? geometry_.coordinates : none,
                            options_.block_size);
  }

  AggregationOptions options_;
  const Geometry& geometry_;
  int depth_ = 0;
  DenseBlock modes_;  // Of the next level.
};

}  // namespace

std::unique_ptr<Method> make_aggregation(AggregationOptions options, const Geometry& geometry) {
  return std::make_unique<Aggregation>(std::move(options), geometry);
}

}  // namespace cairn
