// From entries in any order and on any rank to each rank's rows.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "drivers/io/stored.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

struct Entry {
  Global row;  // Counted from 0, like the column.
  Global column;
  double value;
  Offset position;  // Of its line, in a text input.
};

// The entries of one rank's rows.
class OwnedEntries {
 public:
  // With `mirrored`, an entry off the diagonal stands for its mirror too. Collective.
  OwnedEntries(const Comm& comm, const RowStarts& starts, Array<Entry> share, bool mirrored = false);

  // Calls visit(row, column, entry) in the order of the file, so that sums do not depend on the
  // number of ranks.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [reader, batch] : batches_) for_rows(own_rows(), batch, visit);
  }

  // Each row in the order of the file, with its repeats.
  LocalRows rows() const;
  // Repeats are summed, and what is not given is zero.
  Vectors vectors(Global count) const;
  const RowShare& share() const { return share_; }

 private:
  Range<Global> own_rows() const { return {share_.first_row, share_.first_row + share_.rows}; }
  static bool within(Range<Global> rows, Global row) { return row >= rows.first && row < rows.last; }

  template <class Visit>
  void for_rows(Range<Global> rows, std::span<const Entry> entries, const Visit& visit) const {
    for (const Entry& entry : entries) {
      if (within(rows, entry.row)) visit(entry.row, entry.column, entry);
      if (mirrored_ && entry.row != entry.column && within(rows, entry.column))
        visit(entry.column, entry.row, entry);
    }
  }

  RowShare share_;
  bool mirrored_;
  std::map<int, Array<Entry>> batches_;  // By the rank that read them.
};

RowShare share_of(const Comm& comm, const RowStarts& starts);

// This rank's part of `count` things that the ranks share evenly.
Range<Offset> even_part(const Comm& comm, Offset count);

// Sorts each row and sums its repeats. Returns whether there were any.
bool sort_and_merge(LocalRows& A);

struct BadDiagonal {
  Global row;
  const char* fault;  // Such as "is empty".
};
// The first of this rank's rows whose diagonal is missing or zero.
std::optional<BadDiagonal> first_bad_diagonal(const LocalRows& A);

// There must be at least one vector.
DenseRows table_of(const Vectors& vectors);

// Refuses a matrix that is not square or has no rows.
void require_square(const std::string& place, Global rows, Global columns);

}  // namespace cairn
