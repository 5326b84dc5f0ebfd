// Matrices and vectors in hypre's text formats: one file a rank, named STEM.RRRRR.
#pragma once

#include <fmt/format.h>

#include <span>

#include "drivers/common/linear_system.hpp"
#include "drivers/common/output_file.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn::compat {

class RankFile {
 public:
  RankFile(std::string_view stem, int rank) : file_(fmt::format("{}.{:05}", stem, rank)) {}

  template <class... T>
  void print(fmt::format_string<T...> format, T&&... values) {
    fmt::format_to(fmt::appender(text_), format, std::forward<T>(values)...);
    if (text_.size() > piece_bytes) flush();
  }
  void commit() {
    flush();
    file_.commit();
  }

 private:
  static constexpr std::size_t piece_bytes = 1 << 20;
  void flush() {
    file_.write({text_.data(), text_.size()});
    text_.clear();
  }

  OutputFile file_;
  fmt::memory_buffer text_;
};

// The IJ formats, which begin with the rank's first and last row. Not collective.
void write_ij_matrix(std::string_view stem, int rank, const LocalRows& A);
void write_ij_vector(std::string_view stem, int rank, Global first_row, std::span<const double> values);

// parcsr.out.A, .b and .x0. Collective.
void write_parcsr_system(const Comm& world, const LinearSystem& system);

}  // namespace cairn::compat
