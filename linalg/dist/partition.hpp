// Which rank owns which consecutive rows.
#pragma once

#include <memory>
#include <vector>

#include "linalg/dist/comm.hpp"

namespace cairn {

class Partition {
 public:
  // Collective. This rank owns `count` rows. Tests number the rows from a large `base`, to reach global
  // indices that no test could fill.
  Partition(const Comm& comm, Offset count, Global base = 0);

  const Comm& comm() const { return *comm_; }
  Global first() const { return (*starts_)[comm_->rank()]; }
  Index count() const { return static_cast<Index>((*starts_)[comm_->rank() + 1] - first()); }
  Global total() const { return starts_->back() - starts_->front(); }
  Global end() const { return starts_->back(); }  // Past the last row.
  const std::vector<Global>& starts() const { return *starts_; }
  int owner(Global row) const;
  // How many ranks own rows.
  int owners() const;
  // The same rows on about `ranks` ranks: the first of each run of neighbouring owners takes theirs.
  Partition onto(int ranks) const;
  // The same partition, in whose collectives only the ranks that own rows take part.
  Partition among_owners() const;
  // The partition of `times` rows for each `over` of these, as between nodes and their unknowns.
  Partition scaled(int times, int over = 1) const;

  bool operator==(const Partition& other) const { return *starts_ == *other.starts_; }

 private:
  const Comm* comm_;
  std::shared_ptr<const std::vector<Global>> starts_;
};

}  // namespace cairn
