// One rank's rows in compressed sparse row form, in fp64.
#pragma once

#include "amg/core/buffer.hpp"
#include "amg/core/kernel.hpp"

namespace cairn {

struct CsrView {
  Span<const Offset> ptr;
  Span<const Index> col;
  Span<const double> val;

  CAIRN_HD Range<Offset> row(Index i) const { return {ptr[i], ptr[i + 1]}; }
};

// No column is twice in a row.
struct Csr {
  Index rows = 0;
  Index columns = 0;
  Buffer<Offset> ptr;
  Buffer<Index> col;
  Buffer<double> val;

  Offset entries() const { return col.size(); }
  Offset bytes() const { return ptr.bytes() + col.bytes() + val.bytes(); }
  CsrView view() const { return {ptr.view(), col.view(), val.view()}; }
  // A pass over the rows that moves these bytes for each entry and each row.
  Work pass(Offset bytes_an_entry, Offset bytes_a_row) const {
    return {rows, bytes_an_entry * entries() + bytes_a_row * rows + ptr.bytes(), lanes_for(rows, entries())};
  }
};

inline Csr clone(const Exec& exec, const Csr& A) {
  return {A.rows, A.columns, clone(exec, A.ptr), clone(exec, A.col), clone(exec, A.val)};
}

// The sum of the magnitudes in each row.
Buffer<double> row_norms(const Exec& exec, const Csr& A);

}  // namespace cairn
