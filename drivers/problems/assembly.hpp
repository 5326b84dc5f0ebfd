// One rank's rows of a stencil's matrix, made in any memory space. Nothing here is collective.
#pragma once

#include "drivers/problems/stencil.hpp"
#include "linalg/exec/buffer.hpp"

namespace cairn {

// CSR in the memory of an Exec. Columns are global, and have 32 bits where that is enough.
struct PlacedRows {
  RowShare share;
  Buffer<Offset> offsets;
  Buffer<std::int32_t> narrow_columns;
  Buffer<Global> wide_columns;
  Buffer<double> values;

  // A view that a solver may borrow.
  Matrix matrix() const {
    return {.rows = share.rows,
            .offsets = offsets.data(),
            .columns = wide_columns.empty() ? Integers(narrow_columns.data()) : Integers(wide_columns.data()),
            .values = values.data(),
            .memory = offsets.exec().on_host() ? Memory::host : Memory::device,
            .borrow = true};
  }
};

// Each row has its columns ascending.
PlacedRows assemble(const Exec& exec, const Grid& grid, int rank, const Stencil& stencil);
LocalRows assemble(const Grid& grid, int rank, const Stencil& stencil);

enum class RightHandSide { ones, hashed };  // b_i = 1, or b_i = hashed_unit(i).

void fill_right_hand_side(const Exec& exec, RightHandSide kind, Global first_row, Span<double> b);

}  // namespace cairn
