#include "arrays.hpp"

#include <petscdevice.h>

namespace cairn::petsc {
namespace {

using Integer = std::conditional_t<sizeof(PetscInt) == 4, std::int32_t, std::int64_t>;

Integers integers(const PetscInt* values) { return reinterpret_cast<const Integer*>(values); }

bool is_a(Mat A, MatType type) {
  PetscBool answer = PETSC_FALSE;
  check(PetscObjectBaseTypeCompare(object(A), type, &answer));
  return answer == PETSC_TRUE;
}

Memory memory_of(PetscMemType type) { return PetscMemTypeHost(type) ? Memory::host : Memory::device; }

// PETSc may still be writing the arrays in a stream of its own.
void wait_for_petsc([[maybe_unused]] Memory memory) {
#if PetscDefined(HAVE_CUDA)
  if (memory == Memory::host) return;
  PetscDeviceContext context = nullptr;
  check(PetscDeviceContextGetCurrentContext(&context));
  check(PetscDeviceContextSynchronize(context));
#endif
}

// The arrays of a sequential AIJ matrix, on loan.
class Block {
 public:
  Block(Mat A, Reach reach) : A_(A), reach_(reach) {
    if (reach == Reach::host) {
      check(MatGetRowIJ(A, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &offsets, &columns, &done_));
      check(MatSeqAIJGetArrayRead(A, &values));
      return;
    }
    PetscScalar* writable = nullptr;
    PetscMemType type = PETSC_MEMTYPE_HOST;
    check(MatSeqAIJGetCSRAndMemType(A, &offsets, &columns, &writable, &type));
    values = writable;
    memory = memory_of(type);
#if PetscDefined(HAVE_CUDA) && !PetscDefined(USE_64BIT_INDICES)
    // This format leaves empty rows out of its offsets unless it is asked not to.
    if (is_a(A, MATSEQAIJCUSPARSE)) check(MatSeqAIJCUSPARSEGetIJ(A, PETSC_FALSE, &offsets, &columns));
#endif
  }
  Block(const Block&) = delete;
  ~Block() {
    if (reach_ != Reach::host) return;
    static_cast<void>(MatSeqAIJRestoreArrayRead(A_, &values));
    static_cast<void>(MatRestoreRowIJ(A_, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &offsets, &columns, &done_));
  }

  const PetscInt* offsets = nullptr;
  const PetscInt* columns = nullptr;
  const PetscScalar* values = nullptr;
  Memory memory = Memory::host;

 private:
  Mat A_;
  Reach reach_;
  PetscInt rows_ = 0;
  PetscBool done_ = PETSC_FALSE;
};

// MatConvert would make the entries of a matrix-free operator by one product per column.
Owned<Mat> as_aij(Mat A) {
  PetscBool has_rows = PETSC_FALSE;
  check(MatHasOperation(A, MATOP_GET_ROW, &has_rows));
  if (has_rows == PETSC_FALSE && !is_a(A, MATNEST) && !is_a(A, MATIS)) {
    MatType type = nullptr;
    check(MatGetType(A, &type));
    throw Error(Fault::bad_input,
                std::string("a matrix of type ") + type +
                    " has no entries to coarsen: give KSPSetOperators an assembled one as Pmat");
  }
  Mat converted = nullptr;
  check(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &converted));
  return Owned<Mat>(converted);
}

void require_square(Mat A) {
  PetscBool assembled = PETSC_FALSE;
  PetscBool congruent = PETSC_FALSE;
  check(MatAssembled(A, &assembled));
  if (assembled == PETSC_FALSE) throw Error(Fault::bad_input, "the matrix has not been assembled");
  check(MatHasCongruentLayouts(A, &congruent));
  if (congruent == PETSC_FALSE)
    throw Error(Fault::bad_input,
                "the matrix is not square, or its columns are not shared out as its rows are");
}

// The arrays of an input and an output vector, on loan.
class VectorPair {
 public:
  VectorPair(Vec in, Vec out, Reach reach) : in_(in), out_(out), on_host_(reach == Reach::host) {
    check(on_host_ ? VecGetArrayRead(in, &input) : VecGetArrayReadAndMemType(in, &input, &input_type));
    check(on_host_ ? VecGetArray(out, &output) : VecGetArrayAndMemType(out, &output, &output_type));
  }
  VectorPair(const VectorPair&) = delete;
  ~VectorPair() {
    static_cast<void>(on_host_ ? VecRestoreArray(out_, &output) : VecRestoreArrayAndMemType(out_, &output));
    static_cast<void>(on_host_ ? VecRestoreArrayRead(in_, &input)
                               : VecRestoreArrayReadAndMemType(in_, &input));
  }

  const PetscScalar* input = nullptr;
  PetscScalar* output = nullptr;
  PetscMemType input_type = PETSC_MEMTYPE_HOST;
  PetscMemType output_type = PETSC_MEMTYPE_HOST;

 private:
  Vec in_;
  Vec out_;
  bool on_host_;
};

}  // namespace

bool is_aij(Mat A) { return is_a(A, MATSEQAIJ) || is_a(A, MATMPIAIJ); }

void with_matrix(Mat A, Reach reach, const std::function<void(const Matrix&)>& use) {
  require_square(A);
  Owned<Mat> converted;
  if (!is_aij(A)) {
    converted = as_aij(A);
    A = converted.get();
  }
  Mat own = A;
  Mat others = nullptr;
  const PetscInt* global_columns = nullptr;
  PetscInt rows = 0;
  PetscInt width = 0;
  if (is_a(A, MATMPIAIJ)) check(MatMPIAIJGetSeqAIJ(A, &own, &others, &global_columns));
  check(MatGetSize(own, &rows, nullptr));
  if (others != nullptr) check(MatGetSize(others, nullptr, &width));
  if (rows == 0) return use({});

  const Block diagonal(own, reach);
  Matrix matrix{rows, integers(diagonal.offsets), integers(diagonal.columns), diagonal.values,
                diagonal.memory};
  if (others != nullptr) matrix.off_diagonal.emplace();
  std::optional<Block> off_diagonal;
  if (width > 0) {
    const Block& block = off_diagonal.emplace(others, reach);
    matrix.off_diagonal = {integers(block.offsets), integers(block.columns), block.values, width,
                           integers(global_columns)};
  }
  wait_for_petsc(matrix.memory);
  use(matrix);
}

void with_vectors(Vec in, Vec out, Reach reach,
                  const std::function<void(const double*, double*, Memory)>& use) {
  std::optional<VectorPair> arrays(std::in_place, in, out, reach);
  if (arrays->input_type != arrays->output_type) arrays.emplace(in, out, Reach::host);
  wait_for_petsc(memory_of(arrays->input_type));
  use(arrays->input, arrays->output, memory_of(arrays->input_type));
}

HostColumns columns_of(MatNullSpace space, PetscInt rows) {
  HostColumns result{rows};
  if (space == nullptr) return result;
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  check(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  int misfits = 0;
  for (PetscInt k = 0; k < count; ++k) {
    PetscInt length = 0;
    check(VecGetLocalSize(vectors[k], &length));
    misfits += length != rows ? 1 : 0;
  }
  MPI_Allreduce(MPI_IN_PLACE, &misfits, 1, MPI_INT, MPI_SUM, PetscObjectComm(object(space)));
  if (misfits > 0)
    throw Error(Fault::bad_input, "a null-space vector is not shared out as the matrix's rows are");

  result.columns = static_cast<int>(count) + (has_constant == PETSC_TRUE ? 1 : 0);
  if (has_constant == PETSC_TRUE) result.values.assign(rows, 1.0);
  for (PetscInt k = 0; k < count; ++k) {
    const PetscScalar* values = nullptr;
    check(VecGetArrayRead(vectors[k], &values));
    result.values.insert(result.values.end(), values, values + rows);
    check(VecRestoreArrayRead(vectors[k], &values));
  }
  return result;
}

}  // namespace cairn::petsc
