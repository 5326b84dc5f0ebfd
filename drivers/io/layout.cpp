#include "drivers/io/layout.hpp"

#include <algorithm>

namespace cairn {

const FilePart& Layout::part_at(Offset position) const {
  return *std::partition_point(parts.begin(), parts.end() - 1,
                               [&](const FilePart& part) { return part.end <= position; });
}

std::string Layout::place(Offset position) const {
  const FilePart& part = part_at(position);
  return part.open().place(position - part.start);
}

}  // namespace cairn
