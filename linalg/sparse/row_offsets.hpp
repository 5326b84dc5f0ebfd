// Kernels on the offsets of compressed rows.
#pragma once

#include "linalg/exec/kernel.hpp"

namespace cairn {

// Where each row starts, given the sorted rows of all entries.
struct FindRowStart {
  Span<const Index> sorted_rows;
  Span<Offset> ptr;

  CAIRN_HD void operator()(Index i) const { ptr[i] = lower_bound(sorted_rows, i); }
};

struct ListedLength {
  Span<const Offset> ptr;
  Span<const Index> rows;
  Span<Offset> lengths;

  CAIRN_HD void operator()(Offset n) const { lengths[n] = ptr[rows[n] + 1] - ptr[rows[n]]; }
};

}  // namespace cairn
