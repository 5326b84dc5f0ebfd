#include "tests/support/backends.hpp"

#include <random>

#include "linalg/dist/assemble.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn::tests {

Rows grid_laplacian(int nx, int ny, int nz) {
  Rows A(std::size_t{1} * nx * ny * nz);
  for (int i = 0; i < std::ssize(A); ++i) {
    A[i][i] = 6;
    for (const auto& [stride, extent] : {std::pair{1, nx}, {nx, ny}, {nx * ny, nz}}) {
      if (i / stride % extent > 0) A[i][i - stride] = A[i - stride][i] = -1;
    }
  }
  return A;
}

Rows random_matrix(int rows, unsigned seed) {
  std::mt19937 random(seed);
  const auto draw = [&](int count) { return static_cast<int>(random() % count); };
  Rows A(rows);
  for (int i = 0; i < rows; ++i) {
    for (int n = i == rows / 2 ? rows / 2 : draw(9); n > 0; --n) {
      const int j = draw(8) == 0 || i == rows / 2 ? draw(rows) : (i + rows + draw(21) - 10) % rows;
      A[i][j] = draw(10) == 0 ? 0.25 : -(1 + draw(16)) / 8.0;
    }
    double size = 0.125;
    for (const auto& [j, value] : A[i]) size += std::abs(value);
    A[i][i] = size;
  }
  return A;
}

void OnEachBackend::SetUp() {
  if (GetParam() != Backend::cuda) {
    exec = GetParam() == Backend::host ? make_host_exec(ledger) : make_checking_exec(ledger);
    return;
  }
  if (comm.any(gpu_count() == 0)) GTEST_SKIP() << "there is no GPU";
  exec = make_cuda_exec(ledger);
}

std::vector<Owners> OnEachBackend::partitions(const Rows& A) const {
  const int rows = static_cast<int>(A.size());
  std::vector<Owners> both(2);
  for (const int i : below(rows)) {
    both[0].push_back(i * comm.size() / rows);
    both[1].push_back(i < rows / 7 ? 0 : comm.size() - 1);
  }
  both.resize(comm.size() == 1 ? 1 : 2);
  return both;
}

DistMatrix distribute(const Exec& exec, const Comm& comm, const Rows& A, const Owners& owners) {
  std::vector<Offset> offsets{0};
  std::vector<Global> columns;
  std::vector<double> values;
  for (const std::size_t i : below(A.size())) {
    if (owners[i] != comm.rank()) continue;
    for (const auto& [j, value] : A[i]) {
      columns.push_back(j);
      values.push_back(value);
    }
    offsets.push_back(std::ssize(columns));
  }
  return assemble(exec, comm,
                  {static_cast<Index>(offsets.size() - 1), upload(exec, offsets), upload(exec, columns),
                   upload(exec, values)});
}

std::string backend_name(const testing::TestParamInfo<Backend>& info) {
  return info.param == Backend::host ? "host" : (info.param == Backend::cuda ? "cuda" : "checking");
}

}  // namespace cairn::tests
