// Packs the row sources into the sliced form.
#pragma once

#include <functional>
#include <optional>

#include "linalg/sparse/row_sources.hpp"
#include "linalg/sparse/sliced.hpp"

namespace cairn {

struct Packing {
  double scale = 1;                 // A power of two that brings the values into fp32's range.
  Values values = Values::rounded;  // Not exact on the host.
  bool despite_padding = false;
  bool may_be_ragged = false;
  // Entries from this column on count in a row's sum and shape, but are stored as padding: see border.hpp.
  Index first_ghost = INT32_MAX;
  // Takes a flag for each row that has such entries. It runs before the words are written, so that the host
  // need not wait for those.
  std::function<void(Span<const std::uint8_t>)> make_border;
};

// Empty if the rows' lengths differ so much that most of the words would be padding.
template <class Source>
std::optional<Sliced> to_sliced(const Exec& exec, const Source& source, const Shape& shape,
                                const Packing& packing);

}  // namespace cairn
