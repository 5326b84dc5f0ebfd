#include <_hypre_parcsr_mv.h>

#include "amg/api/c/status.hpp"
#include "cairn/hypre.h"
#include "linalg/dist/comm.hpp"
#include "linalg/exec/buffer.hpp"
#include "linalg/exec/gpu.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

using Column = std::conditional_t<sizeof(HYPRE_BigInt) == 4, std::int32_t, std::int64_t>;

// Joins hypre's two blocks, of a rank's own columns and of other ranks', into rows with global columns.
struct JoinBlocks {
  struct Block {
    const HYPRE_Int* offsets;  // Null if the block is empty.
    const HYPRE_Int* columns;
    const double* values;

    CAIRN_HD Offset start(Offset i) const { return offsets == nullptr ? 0 : offsets[i]; }
  };

  Block own;
  Block other;
  Column first_own;
  Span<const Column> other_columns;
  Span<Offset> offsets;
  Span<Column> columns;
  Span<double> values;

  CAIRN_HD void operator()(Offset i) const {
    Offset to = own.start(i) + other.start(i);
    for (Offset k = own.start(i); k < own.start(i + 1); ++k, ++to) {
      columns[to] = first_own + own.columns[k];
      values[to] = own.values[k];
    }
    for (Offset k = other.start(i); k < other.start(i + 1); ++k, ++to) {
      columns[to] = other_columns[other.columns[k]];
      values[to] = other.values[k];
    }
    offsets[i + 1] = to;
  }
};

// hypre works in a stream of its own and does not wait for it, so this does.
cairn_memory settled(HYPRE_MemoryLocation location) {
  if (hypre_GetActualMemLocation(location) == hypre_MEMORY_HOST) return CAIRN_HOST;
#if CAIRN_CUDA
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) throw Error(Fault::device, cudaGetErrorString(status));
  return CAIRN_DEVICE;
#else
  throw Error(Fault::bad_input, "hypre's data is on a GPU, and this build of Cairn has no CUDA back end");
#endif
}

// A copy of hypre's matrix as Cairn takes it, in the same memory space.
class JoinedMatrix {
 public:
  explicit JoinedMatrix(const hypre_ParCSRMatrix& A)
      : memory_(settled(A.diag->memory_location)),
        exec_(memory_ == CAIRN_DEVICE ? make_cuda_exec(ledger_) : make_host_exec(ledger_)) {
    if (A.global_num_rows != A.global_num_cols) throw Error(Fault::bad_input, "the matrix is not square");
    const Offset rows = A.diag->num_rows;
    const JoinBlocks::Block own = block(*A.diag);
    const JoinBlocks::Block other = block(*A.offd);
    const Offset entries = entries_of(own, rows) + entries_of(other, rows);
    // hypre keeps this map on the host.
    const Buffer<Column> other_columns =
        upload(*exec_, std::vector<Column>(A.col_map_offd, A.col_map_offd + A.offd->num_cols));
    offsets_ = zeros<Offset>(*exec_, rows + 1);
    columns_ = Buffer<Column>(*exec_, entries);
    values_ = Buffer<double>(*exec_, entries);
    for_each(*exec_, {rows, 2 * (columns_.bytes() + values_.bytes())},
             JoinBlocks{own, other, static_cast<Column>(A.first_col_diag), other_columns.view(),
                        offsets_.span(), columns_.span(), values_.span()});
    exec_->wait();
  }

  cairn_matrix view() const {
    return {offsets_.size() - 1,
            offsets_.data(),
            columns_.data(),
            values_.data(),
            64,
            8 * sizeof(Column),
            memory_,
            0};
  }

 private:
  static JoinBlocks::Block block(const hypre_CSRMatrix& B) {
    return {B.num_cols > 0 ? B.i : nullptr, B.j, B.data};
  }

  Offset entries_of(const JoinBlocks::Block& B, Offset rows) const {
    return B.offsets == nullptr ? 0 : download_one(*exec_, Span<const HYPRE_Int>{B.offsets, rows + 1}, rows);
  }

  cairn_memory memory_;
  Ledger ledger_;
  std::unique_ptr<Exec> exec_;
  Buffer<Offset> offsets_;
  Buffer<Column> columns_;
  Buffer<double> values_;
};

// hypre's solvers ignore what a preconditioner returns, and look at the global flag.
HYPRE_Int raise_flag(cairn_status status) {
  if (status != CAIRN_OK) {
    hypre_error_handler(__FILE__, __LINE__,
                        status == CAIRN_OUT_OF_MEMORY ? HYPRE_ERROR_MEMORY : HYPRE_ERROR_GENERIC,
                        cairn_error_message());
  }
  return HYPRE_GetError();
}

HYPRE_Int hand_over(decltype(cairn_setup) take, HYPRE_Solver solver, HYPRE_ParCSRMatrix A) {
  std::unique_ptr<JoinedMatrix> joined;
  const cairn_status status = status_of([&] {
    if (A == nullptr) throw Error(Fault::bad_input, "the matrix is NULL");
    Comm(A->comm).collectively([&] { joined = std::make_unique<JoinedMatrix>(*A); });
  });
  if (status != CAIRN_OK) return raise_flag(status);
  const cairn_matrix matrix = joined->view();
  return raise_flag(take(reinterpret_cast<cairn_solver*>(solver), &matrix));
}

}  // namespace
}  // namespace cairn

HYPRE_Int cairn_hypre_setup(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector /*b*/,
                            HYPRE_ParVector /*x*/) {
  return cairn::hand_over(cairn_setup, solver, A);
}

HYPRE_Int cairn_hypre_update(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector /*b*/,
                             HYPRE_ParVector /*x*/) {
  return cairn::hand_over(cairn_update, solver, A);
}

HYPRE_Int cairn_hypre_apply(HYPRE_Solver solver, HYPRE_ParCSRMatrix /*A*/, HYPRE_ParVector r,
                            HYPRE_ParVector z) {
  cairn_memory memory = CAIRN_HOST;
  const cairn_status status = cairn::status_of([&] {
    if (r == nullptr || z == nullptr || r->local_vector->num_vectors != 1) {
      throw cairn::Error(cairn::Fault::bad_input, "r and z must be single vectors");
    }
    memory = cairn::settled(r->local_vector->memory_location);
#ifdef hypre_ParVectorAllZeros
    hypre_ParVectorAllZeros(z) = 0;
#endif
  });
  if (status != CAIRN_OK) return cairn::raise_flag(status);
  return cairn::raise_flag(cairn_apply(reinterpret_cast<cairn_solver*>(solver), r->local_vector->data,
                                       z->local_vector->data, memory));
}
