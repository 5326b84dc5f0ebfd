#include "drivers/io/read.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "drivers/io/entries.hpp"
#include "drivers/io/text_file.hpp"

namespace cairn {
namespace {

// A false claim up to this size is cheap to follow to the line or row where it fails.
constexpr Offset small_claim = Offset{1} << 20;

// Refuses a header that promises more than the bytes after it can hold.
void require_possible(const Layout& layout, Offset count, std::string_view things) {
  const Offset line = shortest_line(layout.form);
  if (count <= std::max(small_claim, layout.bytes() / line)) return;
  refuse_input(layout.size_place(),
               fmt::format("{} {} need at least {:.0f} bytes of text, but there are {} bytes", count, things,
                           1.0 * count * line, layout.bytes()));
}

void require_square_and_possible(const Layout& layout) {
  if (layout.rows != layout.columns) {
    refuse_input(layout.size_place(),
                 fmt::format("the matrix must be square, not {} x {}", layout.rows, layout.columns));
  }
  if (layout.rows == 0) refuse_input(layout.size_place(), "the matrix has no rows");
  require_possible(layout, layout.lines.value_or(0), "entries");
  require_possible(layout, layout.rows, "rows, each with a diagonal entry,");
}

void check_room(const Layout& layout, const RoomCheck& check, ShareSize size) {
  try {
    if (check) check(size);
  } catch (const Error& error) {
    if (error.fault() != Fault::out_of_memory) throw;
    throw Error(error.fault(), fmt::format("{}: {}", layout.size_place(), error.what()));
  }
}

double likely_entries(const Layout& layout) {
  constexpr double longest_ij_line = 44;  // Two indices of ten digits, and a value as hypre prints it.
  if (!layout.lines) return std::max<double>(layout.rows, layout.bytes() / longest_ij_line);
  return layout.symmetric ? std::max<double>(layout.rows, 2.0 * *layout.lines - layout.rows) : *layout.lines;
}

// The rows that stay together on a rank.
Global node_rows(const Layout& layout, const MatrixRequest& request) {
  if (request.block_size > 0 && layout.rows % request.block_size != 0) {
    refuse_input(layout.size_place(), fmt::format("the block size {} does not divide the {} rows",
                                                  request.block_size, layout.rows));
  }
  if (request.block_size > 0) return request.block_size;
  if (request.nodes > 0 && layout.rows % request.nodes == 0) return layout.rows / request.nodes;
  return std::gcd(layout.rows, 60);  // A multiple of each size up to 6 that divides the rows.
}

std::vector<Global> even_starts(Global rows, Global node_rows, int ranks) {
  const Global nodes = rows / node_rows;
  std::vector<Global> starts(ranks + 1);
  for (int rank = 0; rank <= ranks; ++rank) {
    starts[rank] = node_rows * (nodes / ranks * rank + std::min<Global>(rank, nodes % ranks));
  }
  return starts;
}

// A counting sort by row, which keeps the order of the file within a row.
void scatter(const OwnedEntries& entries, LocalRows& A) {
  entries.for_each([&](Global row, Global, const Entry&) { ++A.offsets[row - A.first_row + 1]; });
  std::partial_sum(A.offsets.begin(), A.offsets.end(), A.offsets.begin());
  A.columns.resize(A.entries());
  A.values.resize(A.entries());
  Array<Offset> next = A.offsets;
  entries.for_each([&](Global row, Global column, const Entry& entry) {
    const Offset k = next[row - A.first_row]++;
    A.columns[k] = column;
    A.values[k] = entry.value;
  });
}

// Sorts each row and sums its repeats. Returns whether there were any.
bool sort_and_merge(LocalRows& A) {
  std::vector<std::tuple<Global, Offset, double>> row;  // The position keeps the order of a sum.
  Offset kept = 0;
  for (Offset i = 0, k = 0; i < A.rows(); ++i) {
    row.clear();
    for (; k < A.offsets[i + 1]; ++k) row.emplace_back(A.columns[k], k, A.values[k]);
    if (!std::ranges::is_sorted(row)) std::ranges::sort(row);
    for (const auto& [column, position, value] : row) {
      if (kept > A.offsets[i] && A.columns[kept - 1] == column) {
        A.values[kept - 1] += value;
      } else {
        A.columns[kept] = column;
        A.values[kept++] = value;
      }
    }
    A.offsets[i + 1] = kept;
  }
  const bool repeats = kept < std::ssize(A.columns);
  A.columns.resize(kept);
  A.values.resize(kept);
  return repeats;
}

[[noreturn]] void refuse_diagonal(const Layout& layout, const OwnedEntries& entries, Global bad_row,
                                  bool empty) {
  std::optional<Offset> position;
  entries.for_each([&](Global row, Global column, const Entry& entry) {
    if (row == bad_row && column == bad_row) position = entry.position;
  });
  const Global row = bad_row + layout.base;
  if (position) refuse_input(layout.place(*position), fmt::format("row {} has a zero diagonal entry", row));
  refuse_input(layout.name, fmt::format("row {} {}", row, empty ? "is empty" : "has no diagonal entry"));
}

void require_diagonal(const Layout& layout, const OwnedEntries& entries, const LocalRows& A) {
  for (Offset i = 0; i < A.rows(); ++i) {
    const auto begin = A.columns.begin() + A.offsets[i];
    const auto end = A.columns.begin() + A.offsets[i + 1];
    const auto diagonal = std::find(begin, end, A.first_row + i);
    if (diagonal == end || A.values[diagonal - A.columns.begin()] == 0) {
      refuse_diagonal(layout, entries, A.first_row + i, begin == end);
    }
  }
}

// Returns the number of vectors. A single row of the right length is one vector.
Global require_vector_shape(const Layout& layout, Global rows) {
  if (layout.rows == 1 && layout.columns == rows) return 1;
  if (layout.rows != rows) {
    refuse_input(layout.size_place(),
                 fmt::format("this has {} rows, but the matrix has {}", layout.rows, rows));
  }
  if (layout.columns < 1 || layout.columns > most_vectors) {
    refuse_input(layout.size_place(), fmt::format("this has {} columns, but a file may hold 1 to {} vectors",
                                                  layout.columns, most_vectors));
  }
  return layout.columns;
}

// An IJ header gives no count, so this is how a file that was cut short shows.
void require_every_row(const Layout& layout, const RowShare& A, const std::vector<bool>& given) {
  const auto missing = std::find(given.begin(), given.end(), false);
  if (layout.lines || missing == given.end()) return;
  refuse_input(layout.name,
               fmt::format("row {} has no value", layout.base + A.first_row + (missing - given.begin())));
}

}  // namespace

LocalRows read_matrix(const Comm& comm, const std::string& path, const MatrixRequest& request) {
  LocalRows A;
  comm.collectively([&] {
    const Layout layout = read_layout(comm, path, Content::matrix);
    require_square_and_possible(layout);
    const std::vector<Global> starts = even_starts(layout.rows, node_rows(layout, request), comm.size());
    const Offset rows = starts[comm.rank() + 1] - starts[comm.rank()];
    check_room(layout, request.check, {1.0 * rows, likely_entries(layout) * rows / layout.rows});

    std::vector<Entry> share = read_share(comm, layout);
    if (layout.form == LineForm::value) {
      std::erase_if(share, [](const Entry& entry) { return entry.value == 0 && entry.row != entry.column; });
    }
    const OwnedEntries entries(comm, layout, starts, std::move(share));
    A = {layout.rows, starts[comm.rank()], Array<Offset>(rows + 1, 0)};
    scatter(entries, A);
    entries.refuse_clashes(comm, sort_and_merge(A));
    require_diagonal(layout, entries, A);
  });
  return A;
}

Global count_rows(const Comm& comm, const std::string& path) {
  return read_layout(comm, path, Content::vectors).rows;
}

Vectors read_vectors(const Comm& comm, const std::string& path, const RowShare& A, const RoomCheck& check) {
  Vectors vectors;
  comm.collectively([&] {
    const Layout layout = read_layout(comm, path, Content::vectors);
    const Global count = require_vector_shape(layout, A.global_rows);
    require_possible(layout, layout.lines.value_or(0), "entries");
    check_room(layout, check, {1.0 * A.rows, 1.0 * A.rows * count});
    std::vector<Global> starts = comm.gather(A.first_row);
    starts.push_back(A.global_rows);

    std::vector<Entry> share = read_share(comm, layout);
    if (layout.rows != A.global_rows) {
      for (Entry& entry : share) std::swap(entry.row, entry.column);
    }
    const OwnedEntries entries(comm, layout, starts, std::move(share));
    vectors.assign(count, Array<double>(A.rows, 0.0));
    std::vector<bool> given(A.rows * count);
    bool repeats = false;
    entries.for_each([&](Global row, Global column, const Entry& entry) {
      const Offset i = row - A.first_row;
      vectors[column][i] += entry.value;
      repeats = repeats || given[column * A.rows + i];
      given[column * A.rows + i] = true;
    });
    entries.refuse_clashes(comm, repeats);
    require_every_row(layout, A, given);
  });
  return vectors;
}

}  // namespace cairn
