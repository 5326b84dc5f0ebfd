// Every form in which a caller can give a matrix becomes the same matrix.
#include "amg/api/intake.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/support/backends.hpp"

namespace cairn::tests {
namespace {

enum class Order { ascending, shuffled, with_duplicates };

template <class Id>
struct Block {
  std::vector<Id> offsets{0};
  std::vector<Id> columns;
  std::vector<double> values;
};

// One rank's rows in a caller's arrays.
template <class Id>
struct Given {
  Given(const Rows& A, const Owners& owners, int rank, Order order, bool blocks) : in_blocks(blocks) {
    std::minstd_rand random(5);
    const auto first = std::ranges::lower_bound(owners, rank) - owners.begin();
    for (const std::size_t i : below(A.size())) {
      if (owners[i] != rank) continue;
      std::vector<std::pair<int, double>> row(A[i].begin(), A[i].end());
      if (order == Order::with_duplicates) {
        for (auto& entry : row) entry.second /= 2;
        row.insert(row.end(), A[i].begin(), A[i].end());
        for (const std::size_t k : below(A[i].size())) row[A[i].size() + k].second /= 2;
      }
      if (order != Order::ascending) std::ranges::shuffle(row, random);
      for (const auto& [j, value] : row) {
        const bool far = blocks && owners[j] != rank;
        if (far && std::ranges::count(global, j) == 0) global.push_back(j);
        const auto column = far ? std::ranges::find(global, j) - global.begin() : j - (blocks ? first : 0);
        (far ? others : own).columns.push_back(static_cast<Id>(column));
        (far ? others : own).values.push_back(value);
      }
      for (Block<Id>* block : {&own, &others})
        block->offsets.push_back(static_cast<Id>(block->columns.size()));
    }
  }

  Matrix matrix() const {
    Matrix A{std::ssize(own.offsets) - 1, own.offsets.data(), own.columns.data(), own.values.data()};
    if (in_blocks) {
      A.off_diagonal = {others.offsets.data(), others.columns.data(), others.values.data(),
                        std::ssize(global), global.data()};
    }
    return A;
  }
  Matrix values_alone() const {
    return {.rows = matrix().rows,
            .values = own.values.data(),
            .off_diagonal = OffDiagonalBlock{.values = others.values.data()},
            .same_pattern = true};
  }

  bool in_blocks;
  Block<Id> own;
  Block<Id> others;
  std::vector<Id> global;
};

class Intakes : public OnEachBackend {
 protected:
  DistMatrix take(const Matrix& A, bool update = false, bool keep = true) {
    std::optional<DistMatrix> taken;
    const auto phase = ledger.open(Phase::transfer);
    intake.begin(update, keep);
    const Exec& to = exec->on_host() ? *context.host : *exec;
    context.comm.collectively([&] { taken = intake.take(context, *context.host, A, to); });
    return *taken;
  }

  static void expect_equal(const DistMatrix& A, const Rows& whole) {
    const std::vector<Offset> ptr = download(A.local().ptr);
    const std::vector<Index> col = download(A.local().col);
    const std::vector<double> val = download(A.local().val);
    const std::vector<Global> ghosts = download(A.columns().ghosts);
    const ColumnView columns{A.partition().first(), A.rows(), {ghosts.data(), std::ssize(ghosts)}};
    Rows rows(A.rows());
    for (const Index i : below(A.rows())) {
      for (const Offset k : Range<Offset>{ptr[i], ptr[i + 1]})
        EXPECT_TRUE(rows[i].emplace(columns.global(col[k]), val[k]).second);
    }
    EXPECT_TRUE(std::equal(rows.begin(), rows.end(), whole.begin() + columns.first));
  }

  template <class Id>
  void expect_taken(Rows A, const Owners& owners, Order order, bool blocks) {
    expect_equal(take(Given<Id>(A, owners, comm.rank(), order, blocks).matrix()), A);
    for (auto& row : A) {
      for (auto& [j, value] : row) value *= 1 + j;
    }
    expect_equal(take(Given<Id>(A, owners, comm.rank(), order, blocks).values_alone(), true), A);
  }

  void expect_refused(const Matrix& A, const std::string& words, bool update = false) {
    EXPECT_THAT([&] { take(A, update); }, testing::ThrowsMessage<Error>(testing::HasSubstr(words)));
  }

  Offset uploaded() const {
    Offset bytes = 0;
    for (const LedgerRow& row : ledger.rows()) bytes += row.bytes_to_device;
    return bytes;
  }

  bool last_rank() const { return comm.rank() == comm.size() - 1; }

  Context context{MPI_COMM_WORLD, make_config({{"device", "cpu"}}), nullptr};
  Intake intake;
};
INSTANTIATE_TEST_SUITE_P(Intake, Intakes, all_backends, backend_name);

TEST_P(Intakes, TakeAnyOrderBlocksAndThenValuesAlone) {
  Rows A = random_matrix(400, 1);
  for (const int i : {3, 250, 399}) {  // Too long to be ranked.
    for (const int j : below(300 + i / 4)) A[i][j] += 0.5 + j;
  }
  for (const Owners& owners : partitions(A)) {
    for (const Order order : {Order::ascending, Order::shuffled, Order::with_duplicates}) {
      SCOPED_TRACE(testing::Message() << "order " << static_cast<int>(order));
      expect_taken<std::int32_t>(A, owners, order, true);
      expect_taken<std::int64_t>(A, owners, order, order == Order::shuffled);
      if (order == Order::shuffled) expect_taken<std::int32_t>(A, owners, order, false);
    }
  }
}

TEST_P(Intakes, UploadNarrowIntegersAndThenOnlyValues) {
  if (exec->on_host() || comm.size() > 1) GTEST_SKIP() << "it counts one device's uploads";
  const Rows A = grid_laplacian(9, 8, 7);
  const Given<std::int64_t> given(A, partitions(A)[0], 0, Order::shuffled, false);
  const Offset entries = std::ssize(given.own.values);
  take(given.matrix());
  EXPECT_EQ(uploaded(), 12 * entries + 4 * std::ssize(given.own.offsets));
  ledger.reset();
  Matrix again = given.matrix();
  again.same_pattern = true;
  take(again, true);
  EXPECT_EQ(uploaded(), 8 * entries);
}

TEST_P(Intakes, ReadThePatternAgainWhenItWasNotKept) {
  const Rows A = grid_laplacian(4, 3, 3);
  const Given<std::int32_t> given(A, partitions(A)[0], comm.rank(), Order::shuffled, true);
  take(given.matrix(), false, false);
  expect_refused(given.values_alone(), "values alone", true);
  Matrix again = given.matrix();
  again.same_pattern = true;
  expect_equal(take(again, true), A);
  expect_equal(take(given.values_alone(), true), A);
}

TEST_P(Intakes, CountRowsAndColumnsFromOneInRefusals) {
  const Rows A = grid_laplacian(4, 3, 3);
  // The last is 35 in its low 32 bits, which narrowing must not hide.
  for (const std::int64_t column : {std::int64_t{36}, std::int64_t{-1}, (std::int64_t{1} << 32) + 35}) {
    Given<std::int64_t> given(A, partitions(A)[0], comm.rank(), Order::ascending, false);
    if (last_rank()) given.own.columns.rbegin()[1] = column;
    expect_refused(given.matrix(),
                   "row 36 has an entry in column " + std::to_string(column + 1) + ", outside 1 to 36");
  }
}

TEST_P(Intakes, RefuseOffsetsBeyondTheCapacity) {
  const Rows A = grid_laplacian(4, 3, 3);
  Given<std::int32_t> given(A, partitions(A)[0], comm.rank(), Order::ascending, false);
  Matrix matrix = given.matrix();
  matrix.capacity = std::ssize(given.own.columns) - (last_rank() ? 1 : 0);
  expect_refused(matrix, "beyond its columns");

  take(given.matrix());
  Matrix update = given.values_alone();
  update.capacity = matrix.capacity;
  expect_refused(update, "fewer values", true);
}

TEST_P(Intakes, RefuseEntriesOutsideTheirBlocks) {
  if (comm.size() == 1) GTEST_SKIP() << "one rank has one block";
  const Rows A = grid_laplacian(4, 3, 3);
  const auto expect = [&](const auto& spoil, const std::string& words) {
    Given<std::int32_t> given(A, partitions(A)[0], comm.rank(), Order::ascending, true);
    if (last_rank()) spoil(given);
    expect_refused(given.matrix(), words);
  };
  expect([](auto& given) { given.own.columns.back() += 1; }, "row 36 has an entry of the diagonal block");
  expect([](auto& given) { given.others.columns[0] = -1; }, "of the off-diagonal block");
  expect([](auto& given) { given.global[0] = 36; }, "of the off-diagonal block");
  expect([](auto& given) { given.others.offsets[2] = 1000; }, "do not ascend");
}

// On a GPU this goes through many pinned pieces, of which the last is not full.
TEST_P(Intakes, LargeArraysArriveWhole) {
  std::vector<std::int32_t> values((9 << 20) + 7);
  std::iota(values.begin(), values.end(), 11);
  EXPECT_TRUE(download(upload(*exec, values)) == values);
}

}  // namespace
}  // namespace cairn::tests
