// Assembles a matrix on the GPU, in a stream of its own, and solves there. Only x comes to the host.
#include <algorithm>
#include <cairn/cairn.hpp>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

constexpr int n = 64;  // Points a rank along each axis. The ranks' boxes are stacked along z.
constexpr int rows = n * n * n;
constexpr int no_gpu = 77;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "device_assembly: %s\n", cudaGetErrorString(status));
  MPI_Abort(MPI_COMM_WORLD, 3);
}

template <class T>
std::unique_ptr<T, cudaError_t (*)(void*)> device_array(int size) {
  T* data = nullptr;
  check(cudaMalloc(&data, size * sizeof(T)));
  return {data, cudaFree};
}

// Every row has seven entries, so no scan is needed: a neighbour outside the grid becomes a zero on the
// diagonal, and the solver sums duplicates. b is chosen so that x is 1 everywhere.
__global__ void assemble(std::int64_t first, std::int64_t all_rows, int* offsets, std::int64_t* columns,
                         double* values, double* b) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= rows) return;
  const std::int64_t row = first + i;
  const int steps[7] = {0, -1, 1, -n, n, -n * n, n * n};
  const bool inside[7] = {
      true, i % n > 0, i % n<n - 1, i / n % n> 0, i / n % n < n - 1, row >= n * n, row < all_rows - n * n};
  b[i] = 0;
  for (int s = 0; s < 7; ++s) {
    columns[7 * i + s] = inside[s] ? row + steps[s] : row;
    values[7 * i + s] = s == 0 ? 6 : inside[s] ? -1 : 0;
    b[i] += values[7 * i + s];
  }
  if (i == 0) offsets[0] = 0;
  offsets[i + 1] = 7 * (i + 1);
}

// The solver works on the GPU that the calling thread has chosen.
void choose_gpu() {
  MPI_Comm node = MPI_COMM_NULL;
  int node_rank = 0;
  int gpus = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &node_rank);
  MPI_Comm_free(&node);
  check(cudaGetDeviceCount(&gpus));
  check(cudaSetDevice(node_rank % gpus));
}

bool solve(int rank, int ranks, cudaStream_t stream) {
  const auto offsets = device_array<int>(rows + 1);
  const auto columns = device_array<std::int64_t>(7 * rows);
  const auto values = device_array<double>(7 * rows);
  const auto b = device_array<double>(rows);
  const auto x = device_array<double>(rows);
  assemble<<<(rows + 255) / 256, 256, 0, stream>>>(std::int64_t{rank} * rows, std::int64_t{ranks} * rows,
                                                   offsets.get(), columns.get(), values.get(), b.get());
  check(cudaGetLastError());

  // No wait is needed: the solver's work follows the kernel in the same stream.
  cairn::Solver solver(MPI_COMM_WORLD, cairn::Options().set("device", "gpu").set("tol", "1e-10"), stream);
  solver.setup({rows, offsets.get(), columns.get(), values.get(), cairn::Memory::device});
  const cairn::SolveResult result = solver.solve(b.get(), x.get(), cairn::Memory::device);
  if (rank == 0) std::printf("%d iterations, residual %.1e\n", result.iterations, result.relative_residual);

  std::vector<double> answer(rows);
  check(cudaMemcpy(answer.data(), x.get(), rows * sizeof(double), cudaMemcpyDeviceToHost));
  return result.converged &&
         std::all_of(answer.begin(), answer.end(), [](double v) { return std::abs(v - 1) < 1e-6; });
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int status = no_gpu;
  if (cairn::gpu_available()) {
    choose_gpu();
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    status = solve(rank, ranks, stream) ? 0 : 1;
    check(cudaStreamDestroy(stream));
  } else if (rank == 0) {
    std::puts("skipped: there is no GPU");
  }
  MPI_Finalize();
  return status;
}
