// One rank's share of A x = b, on the host.
#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "cairn/cairn.hpp"
#include "linalg/exec/types.hpp"

namespace cairn {

// Leaves new elements unset, so that the threads that fill an array are the first to touch it.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UnsetAllocator<U>;
  };
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

// Array<T>(n) and resize(n) do not zero the elements.
template <class T>
using Array = std::vector<T, UnsetAllocator<T>>;

// The rows that one rank owns.
struct RowShare {
  Global global_rows = 0;
  Global first_row = 0;
  Offset rows = 0;
};

// CSR with global columns. Ranks own consecutive rows in rank order.
struct LocalRows {
  Global global_rows = 0;
  Global first_row = 0;
  Array<Offset> offsets{0};
  Array<Global> columns;
  Array<double> values;

  Offset rows() const { return std::ssize(offsets) - 1; }
  Offset entries() const { return offsets.back(); }
  RowShare share() const { return {global_rows, first_row, rows()}; }
  // A view. With `borrow`, these rows must stay unchanged for as long as the solver uses them.
  Matrix matrix(bool borrow = false) const {
    return {rows(), offsets.data(), columns.data(), values.data(), Memory::host, borrow};
  }
};

// One rank's rows of a dense matrix, stored by rows.
struct DenseRows {
  int columns = 0;
  Array<double> values;

  DenseMatrix matrix() const {
    return {columns == 0 ? 0 : std::ssize(values) / columns, columns, values.data()};
  }
};

// What is known of a matrix beside its entries. Any part may be absent.
struct Hints {
  DenseRows coordinates;
  DenseRows near_null_space;
  int block_size = 0;                    // Unknowns per node, if an option, a file or the coordinates say so.
  bool block_size_is_the_files = false;  // A solver learns it by itself in the other cases.

  // Holds from the solver's next setup. Collective.
  void give_to(Solver& solver) const {
    if (block_size_is_the_files) solver.set("block-size", std::to_string(block_size));
    if (coordinates.columns > 0) solver.set_coordinates(coordinates.matrix());
    if (near_null_space.columns > 0) solver.set_near_null_space(near_null_space.matrix());
  }
};

struct LinearSystem {
  LocalRows A;
  Array<double> b;
  Hints hints;
};

// One rank's rows and entries. Doubles, since a size that is about to be refused can pass 2^63.
struct ShareSize {
  double rows = 0;
  double entries = 0;
};

// Called on all ranks before a matrix is allocated; throws to refuse it. May be empty.
using RoomCheck = std::function<void(ShareSize)>;

}  // namespace cairn
