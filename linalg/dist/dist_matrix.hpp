// A square matrix whose rows are spread over the ranks. One rank is the case with no ghosts.
#pragma once

#include "linalg/dist/halo.hpp"
#include "linalg/sparse/csr.hpp"

namespace cairn {

// Every row has a diagonal entry. Copies share their arrays.
class DistMatrix {
 public:
  // Collective.
  DistMatrix(const Exec& exec, Csr local, Columns columns, std::uint64_t pattern = 0);

  const Exec& exec() const { return halo_->exec(); }
  const Comm& comm() const { return partition().comm(); }
  const Partition& partition() const { return columns_->partition; }
  const Columns& columns() const { return *columns_; }
  const Csr& local() const { return *local_; }
  const Halo& halo() const { return *halo_; }
  Index rows() const { return local_->rows; }
  // Over all ranks. Collective.
  Offset total_entries() const { return comm().sum(local_->entries()); }
  // Of an assembled matrix: a hash of the offsets and columns that this rank gave.
  std::uint64_t pattern() const { return pattern_; }

  std::shared_ptr<const Csr> share_local() const { return local_; }
  std::shared_ptr<const Columns> share_columns() const { return columns_; }
  // The same matrix, in whose collectives only the ranks that own rows take part.
  DistMatrix among_owners() const;
  std::shared_ptr<const Halo> share_halo() const { return halo_; }

 private:
  std::shared_ptr<const Csr> local_;
  std::shared_ptr<const Columns> columns_;
  std::shared_ptr<const Halo> halo_;
  std::uint64_t pattern_;
};

// Copies nothing if A is already there.
DistMatrix move_to(const Exec& exec, DistMatrix A);

// Copies of A's rows for its ghosts.
GlobalRows fetch_ghost_rows(const DistMatrix& A);

// The listed rows, with global columns.
GlobalRows export_rows(const Exec& exec, const Csr& A, const Columns& columns, Span<const Index> rows);

}  // namespace cairn
