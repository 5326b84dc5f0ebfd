#include "drivers/io/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "drivers/io/input_file.hpp"
#include "linalg/exec/host/runs.hpp"

namespace cairn {
namespace {

constexpr Offset entries_per_stretch = 4096;
constexpr Offset least_rows_per_thread = 256;

// Entries that follow each other, and the rows that they reach.
struct Stretch {
  std::span<const Entry> entries;
  Global lowest = INT64_MAX;
  Global highest = 0;
};

std::vector<Stretch> stretches_of(const std::map<int, Array<Entry>>& batches, bool mirrored) {
  std::vector<Stretch> stretches;
  for (const auto& [reader, batch] : batches) {
    for (const Offset first : Range<Offset>{0, std::ssize(batch), entries_per_stretch})
      stretches.push_back(
          {std::span(batch).subspan(first, std::min(entries_per_stretch, std::ssize(batch) - first))});
  }
#pragma omp parallel for schedule(static)
  for (Stretch& stretch : stretches) {
    for (const Entry& entry : stretch.entries) {
      stretch.lowest = std::min({stretch.lowest, entry.row, mirrored ? entry.column : entry.row});
      stretch.highest = std::max({stretch.highest, entry.row, mirrored ? entry.column : entry.row});
    }
  }
  return stretches;
}

bool columns_ascend(const LocalRows& A) {
  const Offset rows = A.rows();
  bool ascend = true;
#pragma omp parallel for schedule(static) reduction(&& : ascend)
  for (Offset i = 0; i < rows; ++i) {
    for (Offset k = A.offsets[i] + 1; k < A.offsets[i + 1]; ++k)
      ascend = ascend && A.columns[k - 1] < A.columns[k];
  }
  return ascend;
}

// Null if the diagonal of row i is sound.
const char* diagonal_fault(const LocalRows& A, Offset i) {
  const auto begin = A.columns.begin() + A.offsets[i];
  const auto end = A.columns.begin() + A.offsets[i + 1];
  const auto diagonal = std::find(begin, end, A.first_row + i);
  if (diagonal == end) return begin == end ? "is empty" : "has no diagonal entry";
  return A.values[diagonal - A.columns.begin()] == 0 ? "has a zero diagonal entry" : nullptr;
}

}  // namespace

OwnedEntries::OwnedEntries(const Comm& comm, const RowStarts& starts, Array<Entry> share, bool mirrored)
    : share_(share_of(comm, starts)), mirrored_(mirrored) {
  if (comm.size() == 1) {
    batches_[0] = std::move(share);
    return;
  }
  const auto owner = [&](Global row) {
    return within(own_rows(), row)
               ? comm.rank()
               : static_cast<int>(std::ranges::upper_bound(starts, row) - starts.begin() - 1);
  };
  std::map<int, Array<Entry>> outgoing;
  std::size_t kept = 0;
  for (const Entry entry : share) {
    const int of_row = owner(entry.row);
    const int of_mirror = mirrored ? owner(entry.column) : of_row;
    if (of_row != comm.rank()) outgoing[of_row].push_back(entry);
    if (of_mirror != comm.rank() && of_mirror != of_row) outgoing[of_mirror].push_back(entry);
    if (of_row == comm.rank() || of_mirror == comm.rank()) share[kept++] = entry;
  }
  const bool mostly_sent = kept < share.size() / 2;
  share.resize(kept);
  if (mostly_sent) share.shrink_to_fit();
  batches_ = comm.deliver(outgoing);
  batches_[comm.rank()] = std::move(share);
}

// A counting sort by row. Each thread takes a run of the rows, and most files keep those entries together.
LocalRows OwnedEntries::rows() const {
  const std::vector<Stretch> stretches = stretches_of(batches_, mirrored_);
  const auto on_threads = [&](const auto& visit) {
    Runs(share_.rows, least_rows_per_thread).for_each([&](int /*n*/, Offset first, Offset last) {
      const Range<Global> rows{share_.first_row + first, share_.first_row + last};
      for (const Stretch& stretch : stretches) {
        if (stretch.highest >= rows.first && stretch.lowest < rows.last)
          for_rows(rows, stretch.entries, visit);
      }
    });
  };
  LocalRows A{share_.global_rows, share_.first_row, Array<Offset>(share_.rows + 1, 0)};
  on_threads([&](Global row, Global, const Entry&) { ++A.offsets[row - A.first_row + 1]; });
  std::partial_sum(A.offsets.begin(), A.offsets.end(), A.offsets.begin());
  A.columns.resize(A.entries());
  A.values.resize(A.entries());
  Array<Offset> next = A.offsets;
  on_threads([&](Global row, Global column, const Entry& entry) {
    const Offset k = next[row - A.first_row]++;
    A.columns[k] = column;
    A.values[k] = entry.value;
  });
  return A;
}

Vectors OwnedEntries::vectors(Global count) const {
  Vectors vectors(count, Array<double>(share_.rows, 0.0));
  for_each([&](Global row, Global column, const Entry& entry) {
    vectors[column][row - share_.first_row] += entry.value;
  });
  return vectors;
}

RowShare share_of(const Comm& comm, const RowStarts& starts) {
  return {starts.back(), starts[comm.rank()], starts[comm.rank() + 1] - starts[comm.rank()]};
}

Range<Offset> even_part(const Comm& comm, Offset count) {
  const Offset most = ceil_div(count, comm.size());
  return {std::min(count, most * comm.rank()), std::min(count, most * (comm.rank() + 1))};
}

bool sort_and_merge(LocalRows& A) {
  if (columns_ascend(A)) return false;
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

std::optional<BadDiagonal> first_bad_diagonal(const LocalRows& A) {
  const Offset rows = A.rows();
  Offset first = rows;
#pragma omp parallel for schedule(static) reduction(min : first)
  for (Offset i = 0; i < rows; ++i) {
    if (diagonal_fault(A, i) != nullptr) first = std::min(first, i);
  }
  if (first == rows) return std::nullopt;
  return BadDiagonal{A.first_row + first, diagonal_fault(A, first)};
}

DenseRows table_of(const Vectors& vectors) {
  DenseRows table{static_cast<int>(vectors.size())};
  table.values.reserve(vectors.size() * vectors[0].size());
  for (std::size_t i = 0; i < vectors[0].size(); ++i) {
    for (const Array<double>& vector : vectors) table.values.push_back(vector[i]);
  }
  return table;
}

void require_square(const std::string& place, Global rows, Global columns) {
  if (rows != columns)
    refuse_input(place, fmt::format("the matrix must be square, not {} x {}", rows, columns));
  if (rows < 1) refuse_input(place, "the matrix has no rows");
}

}  // namespace cairn
