#include "drivers/io/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "drivers/common/room.hpp"
#include "drivers/io/input_file.hpp"
#include "drivers/io/rows.hpp"

namespace cairn {
namespace {

void check_room(const std::string& place, const RoomCheck& check, ShareSize size) {
  try {
    if (check) check(size);
  } catch (const Error& error) {
    if (error.fault() != Fault::out_of_memory) throw;
    throw Error(error.fault(), fmt::format("{}: {}", place, error.what()));
  }
}

RowStarts even_starts(Global rows, Global node_rows, int ranks) {
  const Global nodes = rows / node_rows;
  RowStarts starts(ranks + 1);
  for (int rank = 0; rank <= ranks; ++rank) {
    starts[rank] = node_rows * (nodes / ranks * rank + std::min<Global>(rank, nodes % ranks));
  }
  return starts;
}

// Returns the rows per node. `block_size` is 0 if only the coordinates tell it.
int check_coordinates(const StoredVectors& coordinates, Global rows, int block_size) {
  const Global nodes = coordinates.rows;
  if (coordinates.columns != 2 && coordinates.columns != 3) {
    refuse_input(coordinates.place,
                 fmt::format("coordinates have one node per row and 2 or 3 columns, but this has {} columns",
                             coordinates.columns));
  }
  if (block_size > 0 && nodes != rows / block_size) {
    refuse_input(coordinates.place, fmt::format("this has {} nodes, but {} rows in blocks of {} make {}",
                                                nodes, rows, block_size, rows / block_size));
  }
  if (nodes < 1 || rows % nodes != 0 || rows / nodes > largest_block) {
    refuse_input(
        coordinates.place,
        fmt::format("this has {} rows, one per node, but the matrix's {} rows do not make so many nodes",
                    nodes, rows));
  }
  return static_cast<int>(rows / nodes);
}

Vectors read_share(const Comm& comm, const StoredVectors& stored, const RowShare& share,
                   const RoomCheck& check) {
  if (stored.rows != share.global_rows) {
    refuse_input(stored.place,
                 fmt::format("this has {} rows, but the matrix has {}", stored.rows, share.global_rows));
  }
  if (stored.columns < 1 || stored.columns > most_vectors) {
    refuse_input(stored.place, fmt::format("this has {} columns, but a file may hold 1 to {} vectors",
                                           stored.columns, most_vectors));
  }
  check_room(stored.place, check, {1.0 * share.rows, 1.0 * share.rows * stored.columns});
  RowStarts starts = comm.gather(share.first_row);
  starts.push_back(share.global_rows);
  return stored.read(starts);
}

}  // namespace

LoadedSystem read_system(const Comm& comm, const std::string& path, const SystemRequest& request) {
  LoadedSystem system;
  comm.collectively([&] {
    const StoredSystem stored = open_system(comm, path);
    int& block_size = system.hints.block_size = request.block_size;
    if (block_size > 0 && stored.rows % block_size != 0) {
      refuse_input(stored.place,
                   fmt::format("the block size {} does not divide the {} rows", block_size, stored.rows));
    }
    system.hints.block_size_is_the_files = block_size == 0 && stored.block_size > 1;
    if (system.hints.block_size_is_the_files) block_size = stored.block_size;
    std::optional<StoredVectors> coordinates;
    if (!request.coordinates.empty()) {
      coordinates = open_vectors(comm, request.coordinates, Role::other, 0);
      block_size = check_coordinates(*coordinates, stored.rows, block_size);
    }

    // The greatest common divisor with 60 is a multiple of each size up to 6 that divides the rows.
    const Global node_rows = block_size > 0 ? block_size : std::gcd(stored.rows, 60);
    const RowStarts starts = even_starts(stored.rows, node_rows, comm.size());
    const RowShare share = share_of(comm, starts);
    check_room(stored.place, request.check, {1.0 * share.rows, stored.entries * share.rows / stored.rows});
    system.A = stored.read(starts);

    if (coordinates) {
      const RowShare nodes{coordinates->rows, share.first_row / node_rows, share.rows / node_rows};
      system.hints.coordinates = table_of(read_share(comm, *coordinates, nodes, {}));
    }
    if (request.with_rhs && stored.rhs)
      system.b = read_share(comm, stored.rhs(), share, room_for_vectors(comm));
    system.holds_guess = static_cast<bool>(stored.guess);
  });
  return system;
}

Vectors read_vectors(const Comm& comm, const std::string& path, Role role, const RowShare& share,
                     const RoomCheck& check) {
  Vectors vectors;
  comm.collectively(
      [&] { vectors = read_share(comm, open_vectors(comm, path, role, share.global_rows), share, check); });
  return vectors;
}

DenseRows read_dense(const Comm& comm, const std::string& path, const RowShare& share) {
  DenseRows table;
  comm.collectively(
      [&] { table = table_of(read_vectors(comm, path, Role::other, share, room_for_vectors(comm))); });
  return table;
}

}  // namespace cairn
