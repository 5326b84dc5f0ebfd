#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "drivers/amg2006/semi_structured.hpp"
#include "drivers/compat/system_files.hpp"

namespace cairn::amg2006 {
namespace {

// Stops one byte past the limit, so that the parser refuses an endless file.
std::string read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(max_input_bytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    throw Error(Fault::bad_input, fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  }
  text.resize(file.gcount());
  return text;
}

void write_part(compat::RankFile& file, int dimensions, const std::vector<Patch>& patches, Global first_row,
                std::span<const double> values) {
  file.print("StructVector\n\nGrid:\n{}\n{}\n", dimensions, patches.size());
  for (std::size_t k = 0; k < patches.size(); ++k) {
    const Box& box = patches[k].box;
    const Cell high = plus(box.low, minus(box.size, {1, 1, 1}));
    file.print("{}:  ({})  x  ({})\n", k, fmt::join(box.low, ", "), fmt::join(high, ", "));
  }
  file.print("\nData:\n");
  for (std::size_t k = 0; k < patches.size(); ++k) {
    const Patch& patch = patches[k];
    for (const Global n : below(patch.box.cells())) {
      const Cell cell = plus(patch.box.low, nth_cell(n, patch.box.size));
      file.print("{}: ({}; 0) {:.14e}\n", k, fmt::join(cell, ", "), values[patch.first_row - first_row + n]);
    }
  }
  file.commit();
}

}  // namespace

Parts read_parts(const Comm& world, const std::string& path) {
  std::string text;
  world.collectively([&] {
    if (world.rank() == 0) text = read_text(path);
  });
  text.resize(world.max(std::int64_t{std::ssize(text)}));
  world.checkpoint();
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, world.handle());
  return parse_parts(text, path);
}

void write_part_vectors(std::string_view stem, const Layout& layout, int rank,
                        std::span<const double> values) {
  std::vector<std::vector<Patch>> by_part(layout.input().parts.size());
  for (const Patch& patch : layout.patches(rank)) by_part[patch.part].push_back(patch);
  for (std::size_t part = 0; part < by_part.size(); ++part) {
    compat::RankFile file(fmt::format("{}.{:02}.00", stem, part), rank);
    write_part(file, layout.input().dimensions, by_part[part], layout.first_row(rank), values);
  }
}

}  // namespace cairn::amg2006
