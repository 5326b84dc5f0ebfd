#include "drivers/compat/system_files.hpp"
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace cairn::compat {
namespace {

// In the order in which a row's entries are written.
enum class Kind { diagonal, own, remote };

Kind kind_of(const LocalRows& A, Global row, Global column) {
  if (column == row) return Kind::diagonal;
  return column >= A.first_row && column < A.first_row + A.rows() ? Kind::own : Kind::remote;
}

void finish_with_entries(RankFile& file, const LocalRows& A) {
  for (const Offset i : below(A.rows())) {
    const Global row = A.first_row + i;
    for (const Kind kind : {Kind::diagonal, Kind::own, Kind::remote}) {
      for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
        if (kind_of(A, row, A.columns[k]) == kind)
          file.print("{} {} {:.14e}\n", row, A.columns[k], A.values[k]);
      }
    }
  }
  file.commit();
}

void finish_with_values(RankFile& file, Global row, std::span<const double> values) {
  for (const double value : values) file.print("{} {:.14e}\n", row++, value);
  file.commit();
}

void write_parcsr_matrix(int rank, const std::vector<Global>& starts, const LocalRows& A) {
  std::multiset<Global> remote;
  for (const Global column : A.columns) {
    if (kind_of(A, -1, column) == Kind::remote) remote.insert(column);
  }
  RankFile file("parcsr.out.A", rank);
  file.print("{0} {0}\n{1} {1} {2}\n{3} {4}\n", A.global_rows, A.rows(),
             std::set(remote.begin(), remote.end()).size(), A.entries() - std::ssize(remote), remote.size());
  for (const Global start : starts) file.print("{0} {0}\n", start);
  finish_with_entries(file, A);
}

void write_parcsr_vector(std::string_view stem, int rank, const std::vector<Global>& starts,
                         std::span<const double> values) {
  RankFile file(stem, rank);
  file.print("{} \n{} \n", starts.back(), fmt::join(starts, " \n"));
  finish_with_values(file, starts[rank], values);
}

}  // namespace

void write_ij_matrix(std::string_view stem, int rank, const LocalRows& A) {
  RankFile file(stem, rank);
  file.print("{0} {1} {0} {1}\n", A.first_row, A.first_row + A.rows() - 1);
  finish_with_entries(file, A);
}

void write_ij_vector(std::string_view stem, int rank, Global first_row, std::span<const double> values) {
  RankFile file(stem, rank);
  file.print("{} {}\n", first_row, first_row + std::ssize(values) - 1);
  finish_with_values(file, first_row, values);
}

void write_parcsr_system(const Comm& world, const LinearSystem& system) {
  std::vector<Global> starts = world.gather(system.A.first_row);
  starts.push_back(system.A.global_rows);
  world.collectively([&] {
    write_parcsr_matrix(world.rank(), starts, system.A);
    write_parcsr_vector("parcsr.out.b", world.rank(), starts, system.b);
    write_parcsr_vector("parcsr.out.x0", world.rank(), starts, std::vector<double>(system.b.size()));
  });
}

}  // namespace cairn::compat
