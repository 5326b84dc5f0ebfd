#include "amg/solver/map/system_map.hpp"

#include <fmt/format.h>

#include "amg/solver/nodes.hpp"

namespace cairn {

SystemMap::SystemMap(DistMatrix A, const Config& config, const Declarations& declared,
                     const std::optional<Order>& earlier)
    : A_(std::move(A)), callers_rows_(A_.rows()), config_(config) {
  const Exec& exec = A_.exec();
  const auto stage = exec.ledger().open(Stage::input);
  if (declared.null_space.columns > 0 && declared.null_space.rows != A_.rows()) {
    throw Error(Fault::bad_input,
                fmt::format("the null vectors have {} rows on rank {}, but the matrix has {}",
                            declared.null_space.rows, A_.comm().rank(), A_.rows()));
  }
  declared_ = {{clone(exec, declared.geometry.coordinates), clone(exec, declared.geometry.near_null_space)},
               clone(exec, declared.null_space)};
  Buffer<double> norms(exec, A_.rows());
  properties_ = survey(A_, norms.span());
  survey_nodes(A_, config, geometry(), properties_);
  renumber(earlier, norms);
  condition(std::move(norms));
}

void SystemMap::renumber(const std::optional<Order>& earlier, Buffer<double>& norms) {
  kept_order_ = earlier && earlier->fits(A_, properties_.block_size);
  order_ = kept_order_ ? *earlier : Order::choose(A_, config_, properties_);
  if (!order_.changes()) return;
  if (kept_order_) A_ = order_.forward(A_);
  norms = order_.forward({callers_rows_, 1, std::move(norms)}, 1).values;
  Geometry& geometry = declared_.geometry;
  geometry.coordinates = order_.forward(std::move(geometry.coordinates), properties_.block_size);
  geometry.near_null_space = order_.forward(std::move(geometry.near_null_space), 1);
  declared_.null_space = order_.forward(std::move(declared_.null_space), 1);
}

void SystemMap::condition(Buffer<double> norms) {
  Conditioning& conditioning = conditioning_.emplace(A_, properties_, std::move(norms));
  conditioning.eliminate_boundary_rows();
  symmetric_inside_ = conditioning.properties().symmetric;
  if (config_.preconditioner == Preconditioning::amg) {
    conditioning.scale_by_nodes();
    conditioning.give_rows_one_sign();
    conditioning.balance();
  }

  NullSpace& null_space = null_space_.emplace(A_);
  if (config_.null_space == NullSpaceChoice::constant) null_space.declare_constant();
  if (declared_.null_space.columns > 0) null_space.declare(declared_.null_space);
  may_search_ = config_.null_space == NullSpaceChoice::automatic && !null_space.declared();
}

void SystemMap::move_to(const Exec& exec) {
  conditioning_.reset();
  null_space_.reset();
  A_ = cairn::move_to(exec, A_);
  order_ = order_.moved_to(exec);
  for (DenseBlock* block :
       {&declared_.geometry.coordinates, &declared_.geometry.near_null_space, &declared_.null_space}) {
    *block = clone(exec, *block);
  }
  condition(row_norms(exec, A_.local()));
}

std::vector<std::string> SystemMap::notes() const {
  std::vector<std::string> notes = order_.notes();
  for (const auto* more : {&conditioning().notes(), &null_space().notes()})
    notes.insert(notes.end(), more->begin(), more->end());
  return notes;
}

void SystemMap::find_null_space(bool one_part) {
  const auto stage = A_.exec().ledger().open(Stage::input);
  if (std::exchange(may_search_, false)) null_space_->find(one_part, symmetric_inside_);
}

template <class T>
Span<T> SystemMap::take(Located<T> given, Offset length, Buffer<double>& room, bool read) const {
  const Exec& exec = A_.exec();
  if (&given.exec == &exec && given.values.size == length) return given.values;
  if (room.size() < length) room = {exec, length};
  if (read) copy(given.exec, given.values, exec, room.span());
  return room.span().first(length);
}
template Span<double> SystemMap::take(Located<double>, Offset, Buffer<double>&, bool) const;
template Span<const double> SystemMap::take(Located<const double>, Offset, Buffer<double>&, bool) const;

void SystemMap::hand_back(Span<const double> values, Located<double> given) const {
  if (values.data != given.values.data)
    copy(A_.exec(), values.first(given.values.size), given.exec, given.values);
}

}  // namespace cairn
