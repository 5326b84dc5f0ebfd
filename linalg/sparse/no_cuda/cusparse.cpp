#include "linalg/sparse/cusparse.hpp"

#include "cairn/error.hpp"

namespace cairn {

ExternalSpmv cusparse_spmv(const Exec& /*exec*/, const Csr& /*A*/) {
  throw Error(Fault::bad_input, "this build of Cairn has no cuSPARSE");
}

Csr cusparse_product(const Exec& /*exec*/, const Csr& /*A*/, const Csr& /*B*/) {
  throw Error(Fault::bad_input, "this build of Cairn has no cuSPARSE");
}

}  // namespace cairn
