#include "linalg/exec/host/primitives.hpp"

#include <algorithm>
#include <numeric>

#include "linalg/exec/host/runs.hpp"

namespace cairn::with_threads {
namespace {

constexpr Offset least_run = 1 << 14;

// For each run, the sum of total(first, last) over the runs before it; and then that over all.
template <class Total>
std::vector<Offset> totals_before(const Runs& runs, const Total& total) {
  std::vector<Offset> sums(runs.size() + 1);
  runs.for_each([&](int n, Offset first, Offset last) { sums[n + 1] = total(first, last); });
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

// Each run counts its keys, so the runs are no shorter than the keys are many.
template <class Key>
void counting_sort(Span<Key> keys, const std::uint32_t* from, std::uint32_t* to, Offset distinct) {
  const Runs runs(keys.size, larger(distinct, least_run));
  const Runs of_keys(distinct, least_run / runs.size());
  std::vector<std::vector<std::uint32_t>> next(runs.size());
  runs.for_each([&](int n, Offset first, Offset last) {
    next[n].resize(distinct);
    for (Offset i = first; i < last; ++i) ++next[n][keys[i]];
  });
  const std::vector<Offset> starts = totals_before(of_keys, [&](Offset first, Offset last) {
    Offset total = 0;
    for (const auto& counts : next)
      total = std::accumulate(counts.data() + first, counts.data() + last, total);
    return total;
  });
  of_keys.for_each([&](int n, Offset first, Offset last) {
    auto place = static_cast<std::uint32_t>(starts[n]);
    for (Offset key = first; key < last; ++key) {
      for (auto& counts : next) place += std::exchange(counts[key], place);
    }
  });
  runs.for_each([&](int n, Offset first, Offset last) {
    for (Offset i = first; i < last; ++i) to[next[n][keys[i]]++] = from[i];
  });
  const std::vector<std::uint32_t>& ends = next.back();
  of_keys.for_each([&](int /*n*/, Offset first, Offset last) {
    for (Offset key = first; key < last; ++key)
      std::fill(keys.data + (key > 0 ? ends[key - 1] : 0), keys.data + ends[key], static_cast<Key>(key));
  });
}

}  // namespace

Offset counts_to_offsets(Span<Offset> offsets) {
  Offset* counts = offsets.data + 1;
  const Runs runs(offsets.size - 1, least_run);
  const std::vector<Offset> starts = totals_before(
      runs, [&](Offset first, Offset last) { return std::reduce(counts + first, counts + last); });
  runs.for_each([&](int n, Offset first, Offset last) {
    std::inclusive_scan(counts + first, counts + last, counts + first, std::plus(), starts[n]);
  });
  offsets[0] = 0;
  return starts.back();
}

Offset select_flagged(Span<const std::uint8_t> flags, Span<Index> out) {
  const Runs runs(flags.size, least_run);
  const std::vector<Offset> starts = totals_before(runs, [&](Offset first, Offset last) {
    return last - first - std::count(flags.data + first, flags.data + last, 0);
  });
  // Every position is written and only some are kept, since a branch could not be predicted.
  runs.for_each([&](int n, Offset first, Offset /*last*/) {
    for (Offset i = first, found = starts[n], end = starts[n + 1]; found < end; ++i) {
      out[found] = static_cast<Index>(i);
      found += flags[i] != 0 ? 1 : 0;
    }
  });
  return starts.back();
}

// A counting sort where the keys are dense, as the columns of a matrix are.
template <class Key>
void sort_pairs(const Exec& exec, Buffer<Key>& keys, Buffer<std::uint32_t>& values, Key largest) {
  Buffer<std::uint32_t> moved(exec, keys.size());
  Key* key = keys.data();
  const std::uint32_t* from = values.data();
  std::uint32_t* to = moved.data();
  if (largest <= keys.size()) {
    counting_sort(keys.span(), from, to, Offset{largest} + 1);
  } else {
    std::iota(to, to + keys.size(), 0U);
    std::stable_sort(to, to + keys.size(), [&](auto a, auto b) { return key[a] < key[b]; });
    std::transform(to, to + keys.size(), to, [&](auto origin) { return from[origin]; });
    std::sort(key, key + keys.size());
  }
  values = std::move(moved);
}
template void sort_pairs(const Exec&, Buffer<Index>&, Buffer<std::uint32_t>&, Index);
template void sort_pairs(const Exec&, Buffer<Global>&, Buffer<std::uint32_t>&, Global);

}  // namespace cairn::with_threads
