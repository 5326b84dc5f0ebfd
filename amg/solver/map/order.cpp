#include "amg/solver/map/order.hpp"

#include <array>
#include <cmath>

#include "amg/solver/map/locality.hpp"
#include "amg/solver/map/repartition.hpp"
#include "amg/solver/policy/map.hpp"

namespace cairn {
namespace {

// Sequential coarseners and smoothers give results that depend on the order, and a user who asks for one may
// count on that. A graph without short cycles has no geometry, and so no good order.
bool may_pay(const Config& config, const Properties& properties) {
  const Smoothing smoother = config.smoother.method;
  // Aggregation multiplies by whole blocks, so it gains too little to be worth a second copy of A.
  if (properties.rotations_fit || properties.near_null_vectors > 0) return false;
  return config.preconditioner == Preconditioning::amg && config.coarsening.method == Coarsening::pmis &&
         smoother != Smoothing::gauss_seidel && smoother != Smoothing::symmetric_gauss_seidel &&
         properties.short_cycle_share >= policy::least_short_cycle_share;
}

// The ghosts of a cube of this rank's rows, if it had the given couplings per node.
double ghosts_of_a_cube(const DistMatrix& A, int block_size) {
  const double nodes = 1.0 * A.rows() / block_size;
  const double couplings =
      static_cast<double>(A.local().entries()) / larger(nodes, 1.0) / block_size / block_size;
  const double depth = larger((std::cbrt(couplings) - 1) / 2, 1.0);
  return 6 * std::pow(nodes, 2.0 / 3) * depth * block_size;
}

}  // namespace

Order Order::choose(DistMatrix& A, const Config& config, const Properties& properties) {
  Order order;
  order.rows_ = properties.rows;
  const bool forced = config.reorder == Choice::on;
  if (config.reorder == Choice::off || !(forced || may_pay(config, properties)) || !properties.whole_nodes)
    return order;
  const Comm& comm = A.comm();
  const int block = order.block_size_ = properties.block_size;
  const auto is_scattered = [&] {
    return forced ||
           (A.rows() >= policy::fewest_rows_to_reorder && scatter_of(A, block) > policy::most_scatter);
  };
  enum { scattered, ghosts, least_ghosts };
  std::array<double, 3> sums{is_scattered() ? 1.0 : 0.0, static_cast<double>(A.columns().ghosts.size()),
                             ghosts_of_a_cube(A, block)};
  comm.reduce(std::span<double>(sums), MPI_SUM);
  const bool large_halos = sums[ghosts] > policy::most_ghosts_over_cube * sums[least_ghosts] &&
                           properties.rows >= policy::fewest_rows_to_repartition * comm.size();
  if (comm.size() > 1 && (forced || large_halos)) {
    if (const std::optional<Buffer<Index>> ranks = better_ranks(A, block)) {
      order.add(Renumbering::across_ranks(A.partition(), *ranks), A);
      sums[scattered] = comm.any(is_scattered()) ? 1 : 0;
    }
  }
  if (sums[scattered] > 0) order.add(Renumbering::within_ranks(A.partition(), local_order(A, block)), A);
  return order;
}

void Order::add(Renumbering step, DistMatrix& A) {
  A = step.forward(A);
  steps_.push_back(std::make_shared<const Renumbering>(std::move(step)));
}

bool Order::fits(const DistMatrix& A, int block_size) const {
  if (!changes()) return rows_ == A.partition().total();
  const Renumbering& first = *steps_.front();
  return !A.comm().any(&first.exec() != &A.exec() || first.rows_before() != A.rows() ||
                       block_size_ % block_size != 0);
}

Order Order::moved_to(const Exec& exec) const {
  Order moved = *this;
  for (auto& step : moved.steps_) step = std::make_shared<const Renumbering>(step->clone(exec));
  return moved;
}

std::vector<std::string> Order::notes() const {
  std::vector<std::string> notes;
  notes.reserve(steps_.size());
  for (const auto& step : steps_) {
    notes.emplace_back(step->crosses_ranks()
                           ? "the rows are shared anew among the ranks, for smaller halos"
                           : "the rows are renumbered inside the solver, for better locality");
  }
  return notes;
}

DistMatrix Order::forward(DistMatrix A) const {
  for (const auto& step : steps_) A = step->forward(A);
  return A;
}

DenseBlock Order::forward(DenseBlock block, int rows_per_node) const {
  for (const auto& step : steps_) block = step->forward(block, rows_per_node);
  return block;
}

void Order::forward(Span<const double> callers, Span<double> solvers) const {
  const Renumbering& first = *steps_.front();
  if (steps_.size() == 1) return first.forward(callers, solvers);
  Buffer<double> between(first.exec(), first.rows_after());
  first.forward(callers, between.span());
  steps_.back()->forward(between.view(), solvers);
}

void Order::backward(Span<const double> solvers, Span<double> callers) const {
  const Renumbering& first = *steps_.front();
  if (steps_.size() == 1) return first.backward(solvers, callers);
  Buffer<double> between(first.exec(), first.rows_after());
  steps_.back()->backward(solvers, between.span());
  first.backward(between.view(), callers);
}

}  // namespace cairn
