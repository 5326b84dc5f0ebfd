// A new order for the rows and columns of a matrix, in which rows may also change ranks.
#pragma once

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/sparse/dense_block.hpp"

namespace cairn {

// A rank's new rows are those that it keeps, and then those that it gets, in the order of their senders.
// Every call but the accessors is collective.
class Renumbering {
 public:
  // Every row stays on its rank. New row k is the old row origins[k].
  static Renumbering within_ranks(const Partition& partition, Buffer<std::uint32_t> origins);
  // Each row goes to the rank given, and rows that travel together keep their order.
  static Renumbering across_ranks(const Partition& partition, const Buffer<Index>& ranks);
  Renumbering clone(const Exec& exec) const;

  const Exec& exec() const { return origins_.exec(); }
  Index rows_before() const { return static_cast<Index>(origins_.size()); }
  Index rows_after() const { return after_.owned(); }
  bool crosses_ranks() const { return halo_ != nullptr; }

  // The entries of a row keep their order.
  DistMatrix forward(const DistMatrix& A) const;
  // Each row has `width` consecutive values.
  void forward(Span<const double> before, Span<double> after, int width = 1) const;
  void backward(Span<const double> after, Span<double> before) const;
  // Each row of the block belongs to this many consecutive rows, which must have stayed together.
  DenseBlock forward(const DenseBlock& block, int rows_per_node) const;

 private:
  Renumbering(Buffer<std::uint32_t> origins, Columns after, bool crosses_ranks);
  Index kept() const { return rows_before() - static_cast<Index>(after_.ghosts.size()); }
  Buffer<Global> new_numbers(const DistMatrix& A) const;
  DistMatrix reordered(const DistMatrix& A) const;
  DistMatrix redistributed(const DistMatrix& A) const;

  Buffer<std::uint32_t> origins_;  // The old rows that stay, in their new order, and then those that leave.
  Columns after_;                  // Its ghosts are the new numbers of the rows that leave.
  std::unique_ptr<Halo> halo_;     // Null if no rank's rows leave.
};

}  // namespace cairn
