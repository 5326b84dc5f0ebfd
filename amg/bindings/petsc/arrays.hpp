// PETSc's matrices and vectors as the arrays that Cairn takes.
#pragma once

#include <functional>

#include "cairn/cairn.hpp"
#include "errors.hpp"

namespace cairn::petsc {

// Where a solver can read arrays.
enum class Reach { host, host_and_device };

bool is_aij(Mat A);

// Lends `use` this rank's rows of A. Formats other than AIJ are converted first.
void with_matrix(Mat A, Reach reach, const std::function<void(const Matrix&)>& use);

// Lends `use` the arrays of both vectors, in one memory.
void with_vectors(Vec in, Vec out, Reach reach,
                  const std::function<void(const double*, double*, Memory)>& use);

// A dense matrix on the host, with its values.
struct HostColumns {
  PetscInt rows = 0;
  int columns = 0;
  std::vector<double> values;
  Storage storage = Storage::by_columns;

  DenseMatrix view() const { return {rows, columns, values.data(), storage}; }
};

// The vectors of a null space, the constant included. A null `space` gives no columns.
HostColumns columns_of(MatNullSpace space, PetscInt rows);

}  // namespace cairn::petsc
