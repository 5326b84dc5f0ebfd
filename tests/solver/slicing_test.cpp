// The host's packing against the portable kernels, which a device runs.
#include "linalg/sparse/slicing.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "tests/support/backends.hpp"

namespace cairn::tests {
namespace {

constexpr Index rows = 1001;
constexpr Index columns = 1100;  // The last ones are ghosts.

// Most rows are so short that a device too gives each one lane, and a few fill several of the host's tiles.
// The values span more decades from slice to slice, and some are zero or too small for fp32.
Csr uneven_matrix(const Exec& exec, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Offset> ptr{0};
  std::vector<Index> col;
  std::vector<double> val;
  for (const Index i : below(rows)) {
    const int decades = 1 + i / 64;
    std::map<Index, double> row;
    for (auto left = i % 97 == 0 ? 31 + i / 12 : random() % 6; left > 0; --left) {
      const double size =
          left % 11 == 5 ? 1e-60 * (i % 2) : std::pow(10.0, -1e-3 * (random() % 1000) * decades);
      row[static_cast<Index>(random() % (i % 200 < 40 ? columns : rows))] = random() % 4 == 0 ? size : -size;
    }
    row[i] = 3;
    for (const auto& [j, value] : row) {
      col.push_back(j);
      val.push_back(value);
    }
    ptr.push_back(std::ssize(col));
  }
  return {rows, columns, upload(exec, ptr), upload(exec, col), upload(exec, val)};
}

struct Packed {
  Sliced A;
  std::vector<std::uint8_t> has_ghosts;

  Packed(const Exec& exec, unsigned seed) {
    const Csr matrix = uneven_matrix(exec, seed);
    const auto keep = [&](Span<const std::uint8_t> flags) { has_ghosts = download(exec, flags); };
    A = to_sliced(exec, OffDiagonalRows{matrix.view()}, {rows, columns, matrix.entries()},
                  {0.25, Values::with_low_bits, true, false, rows, keep})
            .value();
  }
};

template <class Bits, class T>
std::vector<Bits> bits_of(const Buffer<T>& buffer) {
  std::vector<Bits> bits;
  for (const T& element : download(buffer)) bits.push_back(bits_as<Bits>(element));
  return bits;
}

// Only a device notes which slices have no row sums.
auto headers_of(const Sliced& A) {
  std::vector<std::tuple<std::uint32_t, std::uint32_t, Index, float>> headers;
  for (const Slice& slice : download(A.slices))
    headers.emplace_back(slice.start, slice.shape | Slice::zero_sums, slice.base, slice.scale);
  return headers;
}

using Slicing = OnEachBackend;

TEST_P(Slicing, TheHostWritesTheWordsThatADeviceDoes) {
  if (exec->on_host()) GTEST_SKIP() << "it compares a device with the host";
  const std::unique_ptr<Exec> host_exec = make_host_exec(ledger);
  for (const unsigned seed : {1, 2, 3}) {
    const Packed host(*host_exec, seed);
    const Packed device(*exec, seed);
    ASSERT_EQ(device.A.lane_bits, 0);
    ASSERT_GT(device.A.high_bits.size(), 0);
    ASSERT_LT(device.A.high_bits.size(), device.A.words.size());
    ASSERT_THAT(device.has_ghosts, testing::Contains(1));

    EXPECT_EQ(headers_of(host.A), headers_of(device.A));
    EXPECT_EQ(host.has_ghosts, device.has_ghosts);
    EXPECT_EQ(bits_of<std::uint64_t>(host.A.words), bits_of<std::uint64_t>(device.A.words));
    EXPECT_EQ(bits_of<std::uint32_t>(host.A.high_bits), bits_of<std::uint32_t>(device.A.high_bits));
    EXPECT_EQ(bits_of<std::uint32_t>(host.A.low_bits), bits_of<std::uint32_t>(device.A.low_bits));
    EXPECT_THAT(download(host.A.row_sums),
                testing::Pointwise(testing::FloatEq(), download(device.A.row_sums)));
    const std::vector<RowShape<float>> found = download(host.A.shapes);
    const std::vector<RowShape<float>> expected = download(device.A.shapes);
    for (const Index i : below(rows)) {
      EXPECT_EQ(found[i].diagonal, expected[i].diagonal) << i;
      EXPECT_EQ(found[i].largest, expected[i].largest) << i;
      EXPECT_NEAR(found[i].norm, expected[i].norm, 1e-5 * expected[i].norm) << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, Slicing, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
