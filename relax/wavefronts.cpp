#include "relax/wavefronts.hpp"

#include <algorithm>
#include <numeric>

namespace cairn {
namespace {

// A launch takes about as long as one team needs for this many rows.
constexpr Index most_rows_in_turn = 2;

// A row's front is one more than the last front of the earlier rows that it reads or that read it.
std::vector<Index> front_of_each_row(const Exec& exec, const Csr& A) {
  const auto stage = exec.ledger().open(Stage::copies);
  const std::vector<Offset> ptr = download(A.ptr);
  const std::vector<Index> col = download(A.col);
  std::vector<Index> front(A.rows);
  for (const Index i : below(A.rows)) {
    const Range<Offset> row{ptr[i], ptr[i + 1]};
    for (const Offset k : row) {
      if (col[k] < i) front[i] = larger(front[i], front[col[k]] + 1);
    }
    for (const Offset k : row) {
      if (col[k] > i && col[k] < A.rows) front[col[k]] = larger(front[col[k]], front[i] + 1);
    }
  }
  return front;
}

std::vector<Stretch> stretches_of(const std::vector<Index>& front_sizes) {
  std::vector<Stretch> stretches;
  Index first = 0;
  for (const Index rows : front_sizes) {
    const bool narrow = rows <= most_rows_in_turn;
    if (narrow && !stretches.empty() && stretches.back().in_turn) {
      stretches.back().rows += rows;
    } else {
      stretches.push_back({first, rows, narrow});
    }
    first += rows;
  }
  return stretches;
}

}  // namespace

Wavefronts find_wavefronts(const Exec& exec, const Csr& A) {
  if (A.rows == 0) return {};
  if (exec.on_host()) return {{}, {{0, A.rows, true}}};

  const std::vector<Index> front = front_of_each_row(exec, A);
  std::vector<Index> sizes(std::ranges::max(front) + 1);
  for (const Index f : front) ++sizes[f];
  std::vector<Index> next(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), next.begin(), 0);
  std::vector<Index> order(A.rows);
  for (const Index i : below(A.rows)) order[next[front[i]]++] = i;
  const auto stage = exec.ledger().open(Stage::copies);
  return {upload(exec, order), stretches_of(sizes)};
}

}  // namespace cairn
