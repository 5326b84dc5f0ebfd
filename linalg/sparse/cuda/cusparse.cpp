#include "linalg/sparse/cusparse.hpp"

#include <cusparse.h>

#include "cairn/error.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

constexpr double one = 1;
constexpr double zero = 0;
constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

void check(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES || status == CUSPARSE_STATUS_ALLOC_FAILED) {
    throw Error(Fault::out_of_memory, "cuSPARSE ran out of memory");
  }
  if (status != CUSPARSE_STATUS_SUCCESS) device_fault("cuSPARSE", cusparseGetErrorString(status));
}

// Set to the Exec's stream.
cusparseContext* sparse_library(const Exec& exec) {
  std::shared_ptr<void>& kept = as_cuda(exec).sparse_library;
  if (!kept) {
    cusparseHandle_t handle = nullptr;
    check(cusparseCreate(&handle));
    kept = std::shared_ptr<cusparseContext>(handle, cusparseDestroy);
  }
  auto* handle = static_cast<cusparseContext*>(kept.get());
  check(cusparseSetStream(handle, as_cuda(exec).stream()));
  return handle;
}

Buffer<Index> narrow_offsets(const Exec& exec, const Csr& A) {
  if (A.entries() > INT32_MAX)
    throw Error(Fault::bad_input, "cuSPARSE takes fewer than 2^31 entries per rank");
  return converted<Index>(exec, A.ptr);
}

std::shared_ptr<cusparseSpMatDescr> describe(const Csr& A, Buffer<Index>& ptr) {
  cusparseSpMatDescr_t description = nullptr;
  check(cusparseCreateCsr(&description, A.rows, A.columns, A.entries(), ptr.data(),
                          const_cast<Index*>(A.col.data()), const_cast<double*>(A.val.data()),
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  return {description, cusparseDestroySpMat};
}

std::shared_ptr<cusparseDnVecDescr> describe(Span<const double> x) {
  cusparseDnVecDescr_t description = nullptr;
  check(cusparseCreateDnVec(&description, x.size, const_cast<double*>(x.data), CUDA_R_64F));
  return {description, cusparseDestroyDnVec};
}

// ALG2 is the one that gives the same bits on every run.
class Spmv {
 public:
  Spmv(const Exec& exec, const Csr& A)
      : exec_(exec), A_(A), ptr_(narrow_offsets(exec, A)), y_(zeros<double>(exec, A.rows)) {
    if (A.entries() == 0) return;
    matrix_ = describe(A, ptr_);
    const Buffer<double> x(exec, A.columns);
    std::size_t bytes = 0;
    check(cusparseSpMV_bufferSize(sparse_library(exec), plain, &one, matrix_.get(), describe(x.view()).get(),
                                  &zero, describe(y_.view()).get(), CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG2,
                                  &bytes));
    workspace_ = {exec, static_cast<Offset>(bytes)};
  }

  Span<const double> multiply(Span<const double> x) {
    if (matrix_) {
      exec_.ledger().book_kernel(A_.bytes() + x.bytes() + y_.bytes());
      check(cusparseSpMV(sparse_library(exec_), plain, &one, matrix_.get(),
                         describe(x.first(A_.columns)).get(), &zero, describe(y_.view()).get(), CUDA_R_64F,
                         CUSPARSE_SPMV_CSR_ALG2, workspace_.data()));
    }
    return y_.view();
  }

 private:
  const Exec& exec_;
  const Csr& A_;
  Buffer<Index> ptr_;
  Buffer<double> y_;
  Buffer<std::byte> workspace_;
  std::shared_ptr<cusparseSpMatDescr> matrix_;
};

}  // namespace

ExternalSpmv cusparse_spmv(const Exec& exec, const Csr& A) {
  return [spmv = std::make_shared<Spmv>(exec, A)](Span<const double> x) { return spmv->multiply(x); };
}

Csr cusparse_product(const Exec& exec, const Csr& A, const Csr& B) {
  Csr C{A.rows, B.columns, {}, {exec, 0}, {exec, 0}};
  Buffer<Index> c_ptr = zeros<Index>(exec, Offset{A.rows} + 1);
  if (A.entries() > 0 && B.entries() > 0) {
    Buffer<Index> a_ptr = narrow_offsets(exec, A);
    Buffer<Index> b_ptr = narrow_offsets(exec, B);
    const auto a = describe(A, a_ptr);
    const auto b = describe(B, b_ptr);
    const auto c = describe(C, c_ptr);
    cusparseSpGEMMDescr_t plan = nullptr;
    check(cusparseSpGEMM_createDescr(&plan));
    const std::shared_ptr<cusparseSpGEMMDescr> owner(plan, cusparseSpGEMM_destroyDescr);
    const auto step = [&](auto function, auto... workspace) {
      check(function(sparse_library(exec), plain, plain, &one, a.get(), b.get(), &zero, c.get(), CUDA_R_64F,
                     CUSPARSE_SPGEMM_DEFAULT, plan, workspace...));
    };
    const auto with_workspace = [&](auto function) {
      std::size_t bytes = 0;
      step(function, &bytes, nullptr);
      Buffer<std::byte> workspace(exec, static_cast<Offset>(bytes));
      step(function, &bytes, workspace.data());
      return workspace;
    };
    const Buffer<std::byte> estimates = with_workspace(cusparseSpGEMM_workEstimation);
    const Buffer<std::byte> products = with_workspace(cusparseSpGEMM_compute);
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t entries = 0;
    check(cusparseSpMatGetSize(c.get(), &rows, &columns, &entries));
    C.col = {exec, entries};
    C.val = {exec, entries};
    check(cusparseCsrSetPointers(c.get(), c_ptr.data(), C.col.data(), C.val.data()));
    step(cusparseSpGEMM_copy);
    exec.ledger().book_kernel(A.bytes() + B.bytes() + C.bytes());
  }
  C.ptr = converted<Offset>(exec, c_ptr);
  return C;
}

}  // namespace cairn
