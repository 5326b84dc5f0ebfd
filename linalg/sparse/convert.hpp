// Copies the row sources into CSR.
#pragma once

#include "linalg/sparse/row_sources.hpp"

namespace cairn {

template <class Source>
Csr to_csr(const Exec& exec, const Source& source, Index rows, Index columns);

}  // namespace cairn
