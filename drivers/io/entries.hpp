// Reading the data lines of an input in shares, and bringing each entry to the rank of its row.
#pragma once

#include <map>

#include "drivers/io/layout.hpp"

namespace cairn {

struct Entry {
  Global row;  // Counted from 0, like the column.
  Global column;
  double value;
  Offset position;  // Of its line.
};

// The fewest bytes that a line of this form takes, its end included.
Offset shortest_line(LineForm form);

// The entries on the lines that begin in this rank's share of the bytes. Collective.
std::vector<Entry> read_share(const Comm& comm, const Layout& layout);

// The entries of one rank's rows.
class OwnedEntries {
 public:
  // Rank r owns the rows from starts[r] up to starts[r + 1]. Collective.
  OwnedEntries(const Comm& comm, const Layout& layout, const std::vector<Global>& starts,
               std::vector<Entry> share);

  // Calls visit(row, column, entry) in the order of the file, so that sums do not depend on the
  // number of ranks. In a symmetric file an entry is also visited as its mirror.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [reader, batch] : batches_) {
      for (const Entry& entry : batch) {
        if (owns(entry.row)) visit(entry.row, entry.column, entry);
        if (layout_.symmetric && entry.row != entry.column && owns(entry.column))
          visit(entry.column, entry.row, entry);
      }
    }
  }

  // Refuses the first entry that a symmetric file gives in both triangles, or an IJ part twice. The
  // search is slow, and is skipped where the caller has seen no repeated position. Collective.
  void refuse_clashes(const Comm& comm, bool any_repeats) const;

 private:
  bool owns(Global row) const { return row >= first_ && row < end_; }
  std::optional<std::pair<Entry, Entry>> first_clash() const;

  const Layout& layout_;
  Global first_;
  Global end_;
  std::map<int, std::vector<Entry>> batches_;  // By the rank that read them.
};

}  // namespace cairn
