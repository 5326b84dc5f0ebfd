// Setup's matrices seen through one interface, for the code that converts them for the solve. A source
// gives rows; a row has a length and entries.
#pragma once

#include "linalg/sparse/ell.hpp"

namespace cairn {

struct RowEntry {
  Index column;
  double value;
};

// The last entry takes the diagonal's place.
struct OffDiagonalRows {
  static constexpr bool square = true;
  CsrView A;

  struct Row {
    const CsrView& A;
    Index i;
    Range<Offset> entries;
    RowEntry last;

    CAIRN_HD Index length() const { return static_cast<Index>(entries.size() - 1); }
    CAIRN_HD RowEntry stored(Index e) const { return {A.col[entries.first + e], A.val[entries.first + e]}; }
    CAIRN_HD RowEntry off_diagonal(const RowEntry& entry) const { return entry.column == i ? last : entry; }
    CAIRN_HD RowEntry operator[](Index e) const { return off_diagonal(stored(e)); }
    CAIRN_HD Index column(Index e) const {
      const Index j = A.col[entries.first + e];
      return j == i ? last.column : j;
    }
  };
  CAIRN_HD Row row(Index i) const {
    const Range<Offset> entries = A.row(i);
    return {A, i, entries, {A.col[entries.last - 1], A.val[entries.last - 1]}};
  }
};

struct SlotRows {
  static constexpr bool square = false;
  EllView P;

  struct Row {
    const EllView& P;
    Offset start;
    Index used;

    CAIRN_HD Index length() const { return used; }
    CAIRN_HD RowEntry operator[](Index e) const { return {P.slots[start + e].column, P.weight(start + e)}; }
    CAIRN_HD Index column(Index e) const { return P.slots[start + e].column; }
  };
  CAIRN_HD Row row(Index i) const {
    Index used = 0;
    P.for_slots(i, [&](const Slot&, Offset) { ++used; });
    return {P, P.start(i), used};
  }
};

struct TransposedRows {
  static constexpr bool square = false;
  TransposeView R;

  struct Row {
    const TransposeView& R;
    Range<Offset> entries;

    CAIRN_HD Index length() const { return static_cast<Index>(entries.size()); }
    CAIRN_HD RowEntry operator[](Index e) const {
      return {R.column(entries.first + e), R.weight(entries.first + e)};
    }
  };
  CAIRN_HD Row row(Index i) const { return {R, R.row(i)}; }
};

struct Shape {
  Index rows;
  Index columns;
  Offset entries;
};

}  // namespace cairn
