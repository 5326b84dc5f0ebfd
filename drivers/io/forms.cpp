#include "drivers/io/forms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "drivers/io/amgx.hpp"
#include "drivers/io/hypre_ij.hpp"
#include "drivers/io/matrix_market.hpp"
#include "drivers/io/npy_array.hpp"
#include "drivers/io/number_list.hpp"
#include "drivers/io/petsc_binary.hpp"
#include "drivers/io/scanner.hpp"
#include "drivers/io/scipy_npz.hpp"
#include "drivers/io/text_forms.hpp"
#include "drivers/io/unpack.hpp"

namespace cairn {
namespace {

// Empty unless `path` names hypre IJ files.
std::optional<Layout> ij_files(const Comm& comm, const std::string& path, Content content) {
  const std::optional<std::string> prefix = ij_prefix(path);
  if (comm.any(prefix.has_value()) && !prefix) refuse_input(path, "not every rank sees these files");
  if (!prefix) return std::nullopt;
  Layout layout = ij_layout(comm, *prefix, content);
  layout.name = path;
  return layout;
}

InputFile open_unpacked(const Comm& comm, const std::string& path) {
  const InputFile file(path);
  if (comm.max(file.size()) != file.size())
    refuse_input(path, "the ranks see different files under this name");
  comm.checkpoint();
  return without_gzip(comm, file);
}

StoredSystem matrix_market_system(const Comm& comm, const InputFile& file) {
  return has_amgx_line(file) ? amgx_system(comm, file) : text_system(comm, matrix_market_layout(file));
}

// The SuiteSparse collection's archives hold NAME.mtx, and perhaps NAME_b.mtx and other NAME_*.mtx.
StoredSystem collection_system(const Comm& comm, const std::string& name, const Archive& archive) {
  std::vector<std::string> stems;
  for (const auto& [member, unused] : archive) {
    if (member.ends_with(".mtx")) stems.push_back(member.substr(0, member.size() - 4));
  }
  if (stems.empty()) {
    refuse_input(name,
                 "the archive holds no .mtx file; of a SuiteSparse matrix, take the Matrix Market download");
  }
  const std::string stem = std::ranges::min(stems, {}, &std::string::size);
  for (const std::string& other : stems) {
    if (other == stem || other.starts_with(stem + "_")) continue;
    refuse_input(name, fmt::format("the archive holds {} and {}, so unpack it and name the matrix",
                                   quote(stem + ".mtx"), quote(other + ".mtx")));
  }
  StoredSystem system = matrix_market_system(comm, archive.at(stem + ".mtx").open(comm));
  if (const auto b = archive.find(stem + "_b.mtx"); b != archive.end()) {
    system.rhs = [&comm, member = b->second, rows = system.rows] {
      return text_vectors(comm, matrix_market_layout(member.open(comm)), rows);
    };
  }
  return system;
}

StoredSystem system_in(const Comm& comm, const InputFile& file) {
  if (petsc_binary::recognises(file)) return petsc_binary::open_system(comm, file);
  if (!is_archive(file) || file.name().ends_with(".mtx")) return matrix_market_system(comm, file);
  const Archive archive = read_archive(file);
  const bool numpy = !archive.empty() && archive.begin()->first.ends_with(".npy");
  return numpy ? npz_system(comm, file.name(), archive) : collection_system(comm, file.name(), archive);
}

// Empty if the file holds a whole system.
std::optional<StoredVectors> vectors_in(const Comm& comm, const InputFile& file, Global expected_rows) {
  if (petsc_binary::recognises(file)) {
    if (petsc_binary::holds_sparse_matrix(file)) return std::nullopt;
    return petsc_binary::open_vectors(comm, file, expected_rows);
  }
  if (is_npy(file)) return npy_vectors(comm, file, expected_rows);
  if (is_archive(file)) {
    const Archive archive = read_archive(file);
    if (archive.size() != 1) return std::nullopt;
    const InputFile only = archive.begin()->second.open(comm);
    return is_npy(only) ? npy_vectors(comm, only, expected_rows)
                        : text_vectors(comm, matrix_market_layout(only), expected_rows);
  }
  if (has_amgx_line(file)) return std::nullopt;
  if (!has_banner(file) && starts_with_number(file)) return bare_vectors(comm, file, expected_rows);
  return text_vectors(comm, matrix_market_layout(file), expected_rows);
}

}  // namespace

StoredSystem open_system(const Comm& comm, const std::string& path) {
  const std::optional<Layout> ij = ij_files(comm, path, Content::matrix);
  return ij ? text_system(comm, *ij) : system_in(comm, open_unpacked(comm, path));
}

StoredVectors open_vectors(const Comm& comm, const std::string& path, Role role, Global expected_rows) {
  if (const auto ij = ij_files(comm, path, Content::vectors)) return text_vectors(comm, *ij, expected_rows);
  const InputFile file = open_unpacked(comm, path);
  if (auto vectors = vectors_in(comm, file, expected_rows)) return *std::move(vectors);
  if (role == Role::other) refuse_input(path, "this holds a matrix, and vectors alone are wanted here");
  const StoredSystem system = system_in(comm, file);
  const auto& held = role == Role::rhs ? system.rhs : system.guess;
  if (!held)
    refuse_input(path, role == Role::rhs ? "this holds a matrix but no right-hand side"
                                         : "this holds a matrix but no guess");
  return held();
}

}  // namespace cairn
