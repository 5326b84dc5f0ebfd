#include "drivers/io/layout.hpp"

#include <algorithm>

#include "drivers/io/hypre_ij.hpp"
#include "drivers/io/matrix_market.hpp"
#include "drivers/io/text_file.hpp"

namespace cairn {

const FilePart& Layout::part_at(Offset position) const {
  return *std::partition_point(parts.begin(), parts.end() - 1,
                               [&](const FilePart& part) { return part.end <= position; });
}

std::string Layout::place(Offset position) const {
  const FilePart& part = part_at(position);
  return TextFile(part.path).place(position - part.start);
}

Layout read_layout(const Comm& comm, const std::string& path, Content content) {
  Layout layout;
  comm.collectively([&] {
    const std::optional<std::string> prefix = ij_prefix(path);
    if (comm.any(prefix.has_value()) && !prefix) refuse_input(path, "not every rank sees these files");
    layout = prefix ? ij_layout(comm, *prefix, content) : matrix_market_layout(TextFile(path));
    layout.name = path;
    const Offset bytes = layout.bytes();
    if (comm.max(bytes) != bytes) refuse_input(path, "the ranks see different files under this name");
  });
  return layout;
}

}  // namespace cairn
