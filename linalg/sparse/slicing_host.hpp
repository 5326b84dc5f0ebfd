// The two passes of slicing.cpp that read the entries, vectorised for the host. A row has one lane, and the
// matrix is neither ragged nor exact.
#pragma once

#include "linalg/sparse/slice_parts.hpp"

namespace cairn::slicing {

template <class Source>
struct OnHost {
  SliceRows<Source> in;

  void measure(Span<SliceExtent> extents, Span<std::uint8_t> has_ghosts) const;
  void fill(const SliceStarts& starts, Sliced& A) const;
};

}  // namespace cairn::slicing
