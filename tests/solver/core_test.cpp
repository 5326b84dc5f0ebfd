// Launches, teams, primitives and the checking back end itself.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "amg/bindings/thread_scope.hpp"
#include "amg/solver/dense_inverse.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/serial_table.hpp"
#include "tests/solver/dense.hpp"

namespace cairn::tests {
namespace {

struct SumUpTo {
  using Sum = Totals<Offset, 1>;
  bool forget_the_team;
  Span<Offset> out;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& total) const {
    Offset sum = 0;
    for (const Index k : team.share(below(i + 1))) sum += k;
    total[0] += sum;
    if (!forget_the_team) sum = team.sum(sum);
    if (team.leads()) out[i] = sum;
  }
};

struct StreamedSum {
  using Sum = Totals<Offset, 8>;
  using Streams = void;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset i, Sum& total) const {
    for (const int k : team.share(below(3))) total[0] += i + k;
  }
};

// Adds -k and 3 k to column (k * 7919) % columns, for each k below 4 columns, and sorts.
struct FillTable {
  Index columns;
  Index capacity;
  Span<Offset> out;  // Each column and its value; untouched on overflow.

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset /*row*/, std::byte* scratch) const {
    TableOf<Team> table(team, scratch, capacity);
    team.sync();
    for (const Offset k : team.share(below(Offset{4} * columns))) {
      table.add(team, static_cast<Index>(k * 7919 % columns), -(k << 31));
      table.add(team, static_cast<Index>(k * 7919 % columns), 3 * (k << 31));
    }
    table.close(team);
    if (table.overflowed()) return;
    table.sort(team);
    for (const Offset e : team.share(below<Offset>(table.count()))) {
      out[2 * e] = table.column(static_cast<Index>(e));
      out[2 * e + 1] = table.value(static_cast<Index>(e));
    }
  }
};

// Counts the entries of all rows in the last lane of each team, and notes the teams' sizes.
struct CountEntries {
  using Sum = Totals<Offset, 1>;
  Span<int> lanes;

  CAIRN_HD static Offset entries_of(Offset i) {
    return i % 1000 < 3 ? gpu_sizes::long_row + i % 1000 : i % 7;
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset i, Sum& entries) const {
    int mine = 0;
    for (Offset e = team.lane(); e < entries_of(i); e += team.size()) ++mine;
    const int before = team.sum_before(mine);
    if (team.lane() + 1 < team.size()) return;
    entries[0] += before + mine;
    lanes[i] = team.size();
  }
};

using Core = OnEachBackend;

TEST_P(Core, TeamsOfEverySizeReduceTheirRows) {
  constexpr Offset n = 300;
  for (const int lanes : {1, 2, 8, 32}) {
    Buffer<Offset> out(*exec, n);
    EXPECT_EQ(for_each_row(*exec, {n, 0, lanes}, SumUpTo{false, out.span()})[0], (n - 1) * n * (n + 1) / 6);
    const std::vector<Offset> sums = download(out);
    for (const Offset i : below(n)) EXPECT_EQ(sums[i], i * (i + 1) / 2);
  }
}

// On a GPU the largest count takes several launches.
TEST_P(Core, AStreamingKernelSumsEveryRowOnce) {
  for (const Offset n : {1, 1000, exec->backend() == Backend::checking ? 3 : 9000001}) {
    for (const int lanes : {1, 4})
      EXPECT_EQ(for_each_row(*exec, {n, 0, lanes}, StreamedSum{})[0], 3 * n * (n + 1) / 2);
  }
}

// On a GPU the rows outnumber the threads.
TEST_P(Core, OnlyVeryLongRowsGetWholeBlocks) {
  const bool gpu = exec->backend() == Backend::cuda;
  const Offset n = gpu ? 300002 : 1002;
  exec->longest_row = gpu_sizes::long_row + 2;
  Buffer<int> lanes = zeros<int>(*exec, n);
  Offset uncounted = for_each_row(*exec, {n, 0, 4}, CountEntries{lanes.span()})[0];
  const std::vector<int> sizes = download(lanes);
  for (const Offset i : below(n)) {
    uncounted -= CountEntries::entries_of(i);
    ASSERT_EQ(sizes[i] > gpu_sizes::warp_lanes, gpu && CountEntries::entries_of(i) > gpu_sizes::long_row)
        << i;
  }
  EXPECT_EQ(uncounted, 0);
}

TEST_P(Core, ArraysStayApartInAPoolThatIsKeptThenOutgrownThenGivenUp) {
  const int large = exec->backend() == Backend::checking ? 2000 : 5000000;
  for (const auto& [kept, size] : std::vector<std::pair<bool, int>>{
           {true, 1000}, {true, 1000}, {true, large}, {true, 10}, {false, 10}}) {
    exec->arrange_idle(kept);
    std::vector<Buffer<Index>> arrays;
    for (const Index n : below(4)) arrays.push_back(upload(*exec, std::vector<Index>(size + n, n)));
    arrays[1] = upload(*exec, std::vector<Index>(size + 1, 1));
    for (const Index n : below(4)) EXPECT_EQ(download(arrays[n]), std::vector<Index>(size + n, n));
  }
}

// The largest table does not fit in a GPU's shared memory.
TEST_P(Core, TablesSumAndSortAtEverySizeAndSayWhenTheyOverflow) {
  for (const auto& [columns, lanes] :
       std::vector<std::pair<int, int>>{{1, 4}, {37, 32}, {700, 128}, {20011, 256}}) {
    std::vector<Offset> expected(Offset{2} * columns);
    for (const Offset k : below(Offset{4} * columns)) {
      expected[2 * (k * 7919 % columns)] = k * 7919 % columns;
      expected[2 * (k * 7919 % columns) + 1] += 2 * (k << 31);
    }
    for (const Index capacity : {columns, columns - 1, columns / 8}) {
      Buffer<Offset> out = zeros<Offset>(*exec, std::ssize(expected));
      for_each_row(*exec, {1, 0, lanes}, table_bytes(*exec, capacity),
                   FillTable{columns, capacity, out.span()});
      EXPECT_EQ(download(out), capacity == columns ? expected : std::vector<Offset>(expected.size()));
    }
  }
}

TEST_P(Core, PrimitivesMatchTheStandardLibrary) {
  const ThreadScope threads(3);  // The host divides so many keys among them.
  std::mt19937 random(1);
  std::vector<Index> keys(100003);
  for (Index& key : keys) key = static_cast<Index>(random() % 17000);

  std::vector<std::uint32_t> origins(keys.size());
  std::iota(origins.begin(), origins.end(), 0);
  std::stable_sort(origins.begin(), origins.end(), [&](auto a, auto b) { return keys[a] < keys[b]; });
  for (const Index largest : {16999, 1 << 30}) {
    Buffer<Index> sorted = upload(*exec, keys);
    EXPECT_EQ(download(sort_keys(*exec, sorted, largest)), origins);
    EXPECT_TRUE(std::ranges::is_sorted(download(sorted)));
  }

  std::vector<Global> wide;
  std::vector<std::uint8_t> odd;
  std::vector<Index> positions;
  for (const Index key : keys) {
    if (key % 2 == 1) positions.push_back(static_cast<Index>(odd.size()));
    odd.push_back(key % 2);
    wide.push_back(Global{key} << 31);
  }
  const std::set<Global> distinct(wide.begin(), wide.end());
  EXPECT_EQ(download(sorted_distinct(*exec, upload(*exec, wide))),
            std::vector(distinct.begin(), distinct.end()));
  EXPECT_EQ(download(positions_of(*exec, upload(*exec, odd).view())), positions);

  Buffer<Offset> offsets = upload(*exec, wide);
  wide[0] = 0;
  std::partial_sum(wide.begin(), wide.end(), wide.begin());
  EXPECT_EQ(counts_to_offsets(*exec, offsets.span()), wide.back());
  EXPECT_EQ(download(offsets), wide);
}

INSTANTIATE_TEST_SUITE_P(All, Core, all_backends, backend_name);

TEST(Checking, ShowsAMissingTeamReductionThatOneLaneHides) {
  Ledger ledger;
  const auto last_sum = [](const Exec& exec) {
    Buffer<Offset> out(exec, 11);
    for_each_row(exec, {11, 0}, SumUpTo{true, out.span()});
    return download(out).back();
  };
  EXPECT_EQ(last_sum(*make_host_exec(ledger)), 55);
  EXPECT_NE(last_sum(*make_checking_exec(ledger)), 55);
}

TEST(Checking, PoisonsNewMemoryAndFaultsOnAStrayAccess) {
  Ledger ledger;
  const auto exec = make_checking_exec(ledger);
  Buffer<double> fresh(*exec, 1);
  EXPECT_TRUE(std::isnan(download(fresh)[0]));
  EXPECT_DEATH(*static_cast<volatile double*>(fresh.data()) = 1, "");
}

TEST(DenseInverse, IsAGeneralisedInverseOfRegularAndSingularMatrices) {
  for (const Rows& rows : {random_matrix(40, 1), random_graph_laplacian(40, 2, 3, 0)}) {
    const Dense A = dense(rows);
    Vector flat;
    for (const Vector& row : A) flat.insert(flat.end(), row.begin(), row.end());
    flat = dense_inverse(flat, 40, unresolved_mode).values;
    Dense inverse;
    for (auto row = flat.begin(); row != flat.end(); row += 40) inverse.emplace_back(row, row + 40);
    EXPECT_LT(distance(product(product(A, inverse), A), A), 1e-11);
    EXPECT_LT(distance(product(product(inverse, A), inverse), inverse), 1e-11);
  }
}

}  // namespace
}  // namespace cairn::tests
