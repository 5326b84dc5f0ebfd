#include "drivers/io/system.hpp"

#include <fmt/format.h>

#include "drivers/common/room.hpp"
#include "drivers/io/text_file.hpp"

namespace cairn {
namespace {

int rows_per_node(const std::string& coordinates, Global nodes, Global rows, int block_size) {
  constexpr int most = 255;  // The limit of the option block-size.
  if (block_size > 0 && nodes != rows / block_size) {
    refuse_input(coordinates, fmt::format("this has {} nodes, but {} rows in blocks of {} make {}", nodes,
                                          rows, block_size, rows / block_size));
  }
  if (nodes < 1 || rows % nodes != 0 || rows / nodes > most || (nodes <= 3 && rows > 6 * nodes)) {
    refuse_input(coordinates,
                 fmt::format("this has {} rows, but the matrix's {} do not belong to so many nodes; "
                             "give one node per row",
                             nodes, rows));
  }
  return static_cast<int>(rows / nodes);
}

}  // namespace

DenseRows read_dense(const Comm& comm, const std::string& path, const RowShare& share) {
  const Vectors vectors = read_vectors(comm, path, share, room_for_vectors(comm));
  DenseRows dense{static_cast<int>(vectors.size())};
  comm.collectively([&] {
    dense.values.reserve(share.rows * dense.columns);
    for (Offset i = 0; i < share.rows; ++i) {
      for (const Array<double>& vector : vectors) dense.values.push_back(vector[i]);
    }
  });
  return dense;
}

LinearSystem read_system(const Comm& comm, const std::string& path, const std::string& coordinates,
                         int block_size, const RoomCheck& check) {
  LinearSystem system;
  comm.collectively([&] {
    const Global nodes = coordinates.empty() ? 0 : count_rows(comm, coordinates);
    system.A = read_matrix(comm, path, {check, block_size, nodes});
    system.hints.block_size = block_size;
    if (coordinates.empty()) return;

    const int size = rows_per_node(coordinates, nodes, system.A.global_rows, block_size);
    system.hints = {.coordinates = read_dense(comm, coordinates,
                                              {nodes, system.A.first_row / size, system.A.rows() / size}),
                    .block_size = size};
    const int axes = system.hints.coordinates.columns;
    if (axes != 2 && axes != 3) {
      refuse_input(coordinates, fmt::format("coordinates have 2 or 3 columns, but this has {}", axes));
    }
  });
  return system;
}

}  // namespace cairn
