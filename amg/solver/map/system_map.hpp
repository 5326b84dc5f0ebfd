// All that differs between the caller's system and the solver's. Everything above it speaks in the caller's
// numbering. Everything below it sees a well-ordered, well-scaled matrix.
#pragma once

#include "amg/methods/method.hpp"
#include "amg/solver/map/conditioning.hpp"
#include "amg/solver/map/null_space.hpp"
#include "amg/solver/map/order.hpp"

namespace cairn {

// What a caller has declared about the matrix, in the caller's numbering.
struct Declarations {
  Geometry geometry;
  DenseBlock null_space;
};

// A caller's array and its space.
template <class T>
struct Located {
  Span<T> values;
  const Exec& exec;
};

// Calls that are not plain accessors are collective.
class SystemMap {
 public:
  // Throws Error for a matrix or a declaration that cannot be used. It keeps an earlier order that fits.
  SystemMap(DistMatrix A, const Config& config, const Declarations& declared,
            const std::optional<Order>& earlier);
  // Does everything anew in another space.
  void move_to(const Exec& exec);

  // The caller's matrix, exactly, in the solver's numbering. The verdict rests on it.
  const DistMatrix& matrix() const { return A_; }
  const Properties& properties() const { return properties_; }
  const Conditioning& conditioning() const { return *conditioning_; }
  Buffer<double> take_norms() { return conditioning_->take_norms(); }
  const Geometry& geometry() const { return declared_.geometry; }
  const NullSpace& null_space() const { return *null_space_; }
  const Order& order() const { return order_; }
  bool kept_order() const { return kept_order_; }
  std::vector<std::string> notes() const;

  // Looks for constant null vectors, unless the options forbid it or it has looked. `one_part` says that the
  // graph is known to be connected.
  void find_null_space(bool one_part);

  Index callers_rows() const { return callers_rows_; }
  // The caller's array if the solver can work in it, or else `room` with this length. With `read`, it holds
  // the caller's values.
  template <class T>
  Span<T> take(Located<T> given, Offset length, Buffer<double>& room, bool read) const;
  void hand_back(Span<const double> values, Located<double> given) const;

 private:
  void renumber(const std::optional<Order>& earlier, Buffer<double>& norms);
  void condition(Buffer<double> norms);

  DistMatrix A_;
  Index callers_rows_;
  Order order_;
  bool kept_order_ = false;
  Config config_;
  Declarations declared_;
  Properties properties_;
  std::optional<Conditioning> conditioning_;
  std::optional<NullSpace> null_space_;
  bool symmetric_inside_ = false;  // Without the columns of the boundary rows.
  bool may_search_ = false;
};

}  // namespace cairn
