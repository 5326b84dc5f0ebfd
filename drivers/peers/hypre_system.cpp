#include "drivers/peers/hypre_system.hpp"

#include <_hypre_parcsr_mv.h>

#include <array>
#include <limits>

#include "drivers/peers/ghost_columns.hpp"

namespace cairn {
namespace {

std::array<HYPRE_BigInt, 2> row_range(const LocalRows& A) {
  return {static_cast<HYPRE_BigInt>(A.first_row), static_cast<HYPRE_BigInt>(A.first_row + A.rows())};
}

HYPRE_MemoryLocation location(const Testbed& testbed) {
  return testbed.on_gpu() ? HYPRE_MEMORY_DEVICE : HYPRE_MEMORY_HOST;
}

// Fills the two blocks of a ParCSR matrix, whose offsets are in place. hypre wants the diagonal first.
void split_rows(const LocalRows& A, const GhostColumns& ghosts, hypre_CSRMatrix& own,
                hypre_CSRMatrix& other) {
  const Offset rows = A.rows();
#pragma omp parallel for schedule(static)
  for (Offset i = 0; i < rows; ++i) {
    HYPRE_Int next_own = own.i[i];
    HYPRE_Int next_other = other.i[i];
    for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      const Global column = A.columns[k];
      if (!owns(A, column)) {
        other.j[next_other] = static_cast<HYPRE_Int>(ghosts.position(column));
        other.data[next_other++] = A.values[k];
        continue;
      }
      own.j[next_own] = static_cast<HYPRE_Int>(column - A.first_row);
      own.data[next_own] = A.values[k];
      if (column == A.first_row + i) {
        std::swap(own.j[next_own], own.j[own.i[i]]);
        std::swap(own.data[next_own], own.data[own.i[i]]);
      }
      ++next_own;
    }
  }
}

// Counts into the offsets of the block of other ranks' columns.
Array<HYPRE_Int> ghost_offsets(const LocalRows& A) {
  const Offset rows = A.rows();
  Array<HYPRE_Int> offsets(rows + 1);
  offsets[0] = 0;
#pragma omp parallel for schedule(static)
  for (Offset i = 0; i < rows; ++i) {
    offsets[i + 1] = static_cast<HYPRE_Int>(std::count_if(A.columns.data() + A.offsets[i],
                                                          A.columns.data() + A.offsets[i + 1],
                                                          [&](Global j) { return !owns(A, j); }));
  }
  for (Offset i = 0; i < rows; ++i) offsets[i + 1] += offsets[i];
  return offsets;
}

// Built on the host and then moved, as hypre's own generators do. Its IJ interface would take one
// thread, or several times the matrix's size on the device.
HypreOwner<HYPRE_ParCSRMatrix> make_matrix(const Testbed& testbed, const LocalRows& A) {
  if (testbed.world().any(A.entries() > std::numeric_limits<HYPRE_Int>::max() ||
                          A.global_rows > std::numeric_limits<HYPRE_BigInt>::max())) {
    throw Error(Fault::bad_input, "the matrix is too large for this hypre's integers");
  }
  const GhostColumns ghosts(A);
  const Array<HYPRE_Int> offsets = ghost_offsets(A);
  auto range = row_range(A);
  const auto size = static_cast<HYPRE_BigInt>(A.global_rows);
  HypreOwner<HYPRE_ParCSRMatrix> matrix(
      hypre_ParCSRMatrixCreate(testbed.world().handle(), size, size, range.data(), range.data(),
                               static_cast<HYPRE_Int>(ghosts.all().size()),
                               static_cast<HYPRE_Int>(A.entries() - offsets.back()), offsets.back()),
      HYPRE_ParCSRMatrixDestroy);
  hypre_ParCSRMatrixInitialize_v2(matrix.get(), HYPRE_MEMORY_HOST);
  std::ranges::copy(ghosts.all(), matrix->col_map_offd);
  for (Offset i = 0; i <= A.rows(); ++i) {
    matrix->offd->i[i] = offsets[i];
    matrix->diag->i[i] = static_cast<HYPRE_Int>(A.offsets[i] - offsets[i]);
  }
  split_rows(A, ghosts, *matrix->diag, *matrix->offd);
  hypre_CSRMatrixSetRownnz(matrix->offd);
  hypre_ParCSRMatrixMigrate(matrix.get(), location(testbed));
  return matrix;
}

HypreOwner<HYPRE_ParVector> make_vector(const Testbed& testbed, const LocalRows& A) {
  auto range = row_range(A);
  HypreOwner<HYPRE_ParVector> vector(
      hypre_ParVectorCreate(testbed.world().handle(), static_cast<HYPRE_BigInt>(A.global_rows), range.data()),
      HYPRE_ParVectorDestroy);
  hypre_ParVectorInitialize_v2(vector.get(), location(testbed));
  return vector;
}

}  // namespace

HypreSystem::HypreSystem(const Testbed& testbed, const LinearSystem& system)
    : session(testbed, system.A),
      A(make_matrix(testbed, system.A)),
      b(make_vector(testbed, system.A)),
      x(make_vector(testbed, system.A)) {
  hypre_Memcpy(b->local_vector->data, const_cast<double*>(system.b.data()), system.b.size() * sizeof(double),
               location(testbed), HYPRE_MEMORY_HOST);
}

void HypreSystem::download_x(std::span<double> to) const {
  hypre_Memcpy(to.data(), x->local_vector->data, to.size_bytes(), HYPRE_MEMORY_HOST,
               x->local_vector->memory_location);
}

}  // namespace cairn
