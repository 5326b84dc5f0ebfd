// The vectors that A maps to zero, as far as they are known. Every call that changes or uses them is
// collective.
#pragma once

#include <string>

#include "amg/solver/map/parts.hpp"
#include "amg/solver/vectors.hpp"
#include "linalg/sparse/dense_block.hpp"

namespace cairn {

class NullSpace {
 public:
  explicit NullSpace(DistMatrix A) : A_(std::move(A)) {}

  // What the caller vouches for: the constant on each floating part, or on the whole if there is no such
  // part; and vectors. Throws Error for vectors that are not finite.
  void declare_constant();
  void declare(const DenseBlock& vectors);
  // Finds the constant null vectors. `one_part` says that the graph is known to be connected. `symmetric`
  // says that A's range is orthogonal to them.
  void find(bool one_part, bool symmetric);

  Global dimension() const { return std::ssize(basis_) + (parts_ ? parts_->count() : 0); }
  bool declared() const { return declared_; }
  // Whether a declared vector has turned out not to be a null vector.
  bool doubtful() const { return doubtful_; }
  // Whether a b that can be met has no part in it.
  bool applies_to_b() const { return dimension() > 0 && (declared_ || symmetric_); }
  const std::vector<std::string>& notes() const { return notes_; }

  // Takes the null space's part out of the owned values, and returns that part's norm.
  double remove(Span<double> values) const;

 private:
  // False if the vector depends on those before it.
  bool add(Buffer<double> vector);

  DistMatrix A_;
  std::optional<FloatingParts> parts_;
  std::vector<Buffer<double>> basis_;  // Orthonormal, and orthogonal to the parts' constants.
  bool declared_ = false;
  bool doubtful_ = false;
  bool symmetric_ = false;
  std::vector<std::string> notes_;
};

}  // namespace cairn
