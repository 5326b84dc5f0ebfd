#include "tests/solver/dense.hpp"

#include <cmath>
#include <random>

namespace cairn::tests {
namespace {

// fill(i, add) gives the entries of this rank's row i.
template <class Fill>
Dense gather_rows(const Partition& rows, const Columns& columns, const Fill& fill) {
  const std::vector<Global> ghosts = download(columns.ghosts);
  ColumnView view = columns.view();
  view.ghosts = {ghosts.data(), std::ssize(ghosts)};
  const Global first_row = rows.first() + rows.comm().max(-rows.first());
  const Global first_column = -rows.comm().max(-view.first);
  const Global width = columns.partition.total();
  Vector all(rows.total() * width);
  for (const Index i : below(rows.count())) {
    fill(i, [&](Index j, double value) {
      all.at((first_row + i) * width + view.global(j) - first_column) += value;
    });
  }
  rows.comm().reduce(std::span(all), MPI_SUM);
  Dense A;
  for (const Global i : below(rows.total()))
    A.emplace_back(all.begin() + i * width, all.begin() + (i + 1) * width);
  return A;
}

}  // namespace

Dense dense(const Rows& A) {
  Dense result(A.size(), Vector(A.size()));
  for (const std::size_t i : below(A.size())) {
    for (const auto& [j, value] : A[i]) result[i][j] = value;
  }
  return result;
}

Dense dense(const DistMatrix& A) {
  const auto ptr = download(A.local().ptr);
  const auto col = download(A.local().col);
  const auto val = download(A.local().val);
  return gather_rows(A.partition(), A.columns(), [&](Index i, const auto& add) {
    for (Offset k = ptr[i]; k < ptr[i + 1]; ++k) add(col[k], val[k]);
  });
}

Dense dense(const Prolongator& P) {
  const auto slots = download(P.slots.slots);
  const auto exact = download(P.slots.exact);
  const Offset width = P.slots.width();
  return gather_rows({P.columns.partition.comm(), P.slots.rows}, P.columns, [&](Index i, const auto& add) {
    for (Offset k = i * width; k < (i + 1) * width && slots[k].column != no_column; ++k) {
      add(slots[k].column, exact.empty() ? slots[k].weight : exact[k]);
    }
  });
}

Dense product(const Dense& A, const Dense& B) {
  Dense C(A.size(), Vector(B.at(0).size()));
  for (const std::size_t i : below(A.size())) {
    for (const std::size_t k : below(B.size())) {
      for (std::size_t j = 0; A[i][k] != 0 && j < C[i].size(); ++j) C[i][j] += A[i][k] * B[k][j];
    }
  }
  return C;
}

Vector product(const Dense& A, const Vector& x) { return transposed(product(A, transposed({x})))[0]; }

Dense transposed(const Dense& A) {
  Dense T(A.at(0).size());
  for (const Vector& row : A) {
    for (const std::size_t j : below(row.size())) T[j].push_back(row[j]);
  }
  return T;
}

double distance(const Dense& A, const Dense& B) {
  if (A.size() != B.size() || A.at(0).size() != B.at(0).size()) return HUGE_VAL;
  double difference = 0;
  double size = 0;
  for (const std::size_t i : below(A.size())) {
    for (const std::size_t j : below(A[i].size())) {
      if (std::isnan(A[i][j] - B[i][j])) return HUGE_VAL;
      difference = std::max(difference, std::abs(A[i][j] - B[i][j]));
      size = std::max(size, std::abs(B[i][j]));
    }
  }
  return difference / size;
}

Rows random_graph_laplacian(int rows, unsigned seed, double decades, int boundary) {
  std::mt19937 random(seed);
  Rows A(rows);
  for (int i = 0; i < rows; ++i) {
    A[i][i] += boundary > 0 && i % boundary == 0 ? 1 : 0;
    for (int link = 0; link < 3 && i > 0; ++link) {
      const int j = i - 1 - static_cast<int>(random() % std::min(i, 25));
      const double weight = std::pow(10, decades * static_cast<double>(random()) * 0x1p-32);
      A[i][j] = A[j][i] -= weight;
      A[i][i] += weight;
      A[j][j] += weight;
    }
  }
  return A;
}

Vector random_vector(std::size_t size, unsigned seed) {
  std::mt19937 random(seed);
  Vector x(size);
  for (double& value : x) value = static_cast<double>(random() >> 8) * 0x1p-23 - 1;
  return x;
}

}  // namespace cairn::tests
