#include "drivers/io/petsc_binary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <numeric>

#include "drivers/io/binary_array.hpp"

namespace cairn::petsc_binary {
namespace {

using namespace std::string_view_literals;

constexpr Global index_set_class = 1211218;
constexpr std::string_view class_start = "\0\x12\x7B"sv;  // What the numbers of all classes share.

struct SparseMatrix {
  Global columns;
  BinaryArray lengths;
  BinaryArray indices;
  BinaryArray values;
};

struct Dense {
  Global rows;
  Global columns;
  BinaryArray values;
};

struct Objects {
  std::vector<SparseMatrix> sparse;
  std::vector<Dense> dense;
};

class Walk {
 public:
  // Nothing in a file says how long its scalars are. `scalar_words` is that length in units of 4 bytes.
  Walk(const InputFile& file, int scalar_words)
      : file_(file),
        integer_bytes_(file.text().starts_with(class_start) ? 4 : 8),
        scalar_words_(scalar_words) {}

  Objects all() {
    Objects objects;
    while (at_ < file_.size()) {
      const Offset start = at_;
      const Global kind = integer();
      if (kind != matrix_class && kind != vector_class && kind != index_set_class) {
        refuse_input(file_.name(), fmt::format("no PETSc matrix or vector begins at byte {}", start));
      }
      const Global rows = integer();
      if (kind == index_set_class) integers(rows);
      if (kind == vector_class) objects.dense.push_back({rows, 1, scalars(rows)});
      if (kind == matrix_class) matrix(rows, objects);
    }
    return objects;
  }

 private:
  void matrix(Global rows, Objects& objects) {
    const Global columns = integer();
    const Offset entries = integer();
    if (entries != -1) {
      objects.sparse.push_back({columns, integers(rows), integers(entries), scalars(entries)});
      return;
    }
    const bool possible = rows >= 0 && columns >= 0 && 1.0 * rows * columns <= file_.size();
    objects.dense.push_back({rows, columns, scalars(possible ? rows * columns : -1)});
  }

  Global integer() { return integers(1).integer(0); }

  BinaryArray integers(Offset count) {
    BinaryArray array(file_, at_, count, {NumberType::Kind::integer, integer_bytes_, std::endian::big});
    at_ += array.bytes();
    return array;
  }

  BinaryArray scalars(Offset count) {
    BinaryArray array(file_, at_, count,
                      {NumberType::Kind::real, scalar_words_ == 1 ? 4 : 8, std::endian::big});
    at_ += file_.part(at_, count * scalar_words_ * 4, file_.name()).size();
    return array;
  }

  const InputFile& file_;
  int integer_bytes_;
  int scalar_words_;
  Offset at_ = 0;
};

bool fits(const InputFile& file, int scalar_words) {
  try {
    Walk(file, scalar_words).all();
    return true;
  } catch (const Error&) {
    return false;
  }
}

Objects objects_in(const InputFile& file) {
  if (!fits(file, 2) && fits(file, 4)) {
    refuse_input(file.name(),
                 "this is PETSc's binary form with complex or quadruple-precision values; Cairn "
                 "solves real systems, so write it from a PETSc built for real doubles");
  }
  if (!fits(file, 2) && fits(file, 1)) {
    refuse_input(file.name(),
                 "this is PETSc's binary form with single-precision values, unless it is cut "
                 "short; write it from a PETSc built for real doubles");
  }
  return Walk(file, 2).all();
}

// PETSc writes options such as `-matload_block_size 3` into NAME.info.
int block_size_beside(const Comm& comm, const InputFile& file, Global rows) {
  Global size = 0;
  if (comm.rank() == 0) {
    std::ifstream info(file.name() + ".info");
    std::string word;
    while (info >> word && !word.ends_with("matload_block_size")) continue;
    info >> size;
  }
  size = comm.max(size);
  return size > 0 && size <= largest_block && rows % size == 0 ? static_cast<int>(size) : 0;
}

LocalRows read_rows(const Comm& comm, const SparseMatrix& matrix, const RowStarts& starts) {
  const std::string& name = matrix.values.name();
  const Offset declared = matrix.values.size();
  const RowShare share = share_of(comm, starts);
  const Array<Global> lengths = matrix.lengths.integers(share.first_row, share.rows);
  LocalRows A{share.global_rows, share.first_row, Array<Offset>(share.rows + 1, 0)};
  const auto refuse_lengths = [&] {
    refuse_input(name, fmt::format("the lengths of the rows do not add up to the {} entries", declared));
  };
  for (Offset i = 0; i < share.rows; ++i) {
    if (lengths[i] < 0 || lengths[i] > declared - A.offsets[i]) refuse_lengths();
    A.offsets[i + 1] = A.offsets[i] + lengths[i];
  }
  const std::vector<Offset> counts = comm.gather(A.entries());
  if (std::reduce(counts.begin(), counts.end()) != declared) refuse_lengths();
  const Offset first = std::reduce(counts.begin(), counts.begin() + comm.rank());
  A.columns = matrix.indices.integers(first, A.entries());
  require_indices(name, A.columns, matrix.columns);
  A.values = matrix.values.finite_reals(first, A.entries());
  finish_rows(name, A);
  return A;
}

StoredVectors vectors_of(const Comm& comm, const Dense& dense, Global expected_rows) {
  return dense_vectors(comm, dense.values, dense.rows, dense.columns, Storage::by_rows, expected_rows);
}

}  // namespace

bool recognises(const InputFile& file) {
  const std::string_view text = file.text();
  return text.starts_with(class_start) ||
         (text.starts_with("\0\0\0\0"sv) && text.substr(4).starts_with(class_start));
}

bool holds_sparse_matrix(const InputFile& file) { return !objects_in(file).sparse.empty(); }

StoredSystem open_system(const Comm& comm, const InputFile& file) {
  const Objects objects = objects_in(file);
  if (objects.sparse.empty()) {
    refuse_input(file.name(),
                 "this PETSc file holds no sparse matrix; MatConvert turns a dense one into MATAIJ");
  }
  const SparseMatrix& matrix = objects.sparse[0];
  const Global rows = matrix.lengths.size();
  require_square(file.name(), rows, matrix.columns);
  StoredSystem system{file.name(), rows, static_cast<double>(matrix.values.size()),
                      [&comm, matrix](const RowStarts& starts) { return read_rows(comm, matrix, starts); },
                      block_size_beside(comm, file, rows)};
  const auto dense_number = [&](int k) {
    return [stored = vectors_of(comm, objects.dense[k], rows)] { return stored; };
  };
  if (!objects.dense.empty()) system.rhs = dense_number(0);
  if (objects.dense.size() > 1) system.guess = dense_number(1);
  return system;
}

StoredVectors open_vectors(const Comm& comm, const InputFile& file, Global expected_rows) {
  std::vector<StoredVectors> parts;
  StoredVectors all{file.name()};
  for (const Dense& dense : objects_in(file).dense) {
    const StoredVectors& part = parts.emplace_back(vectors_of(comm, dense, expected_rows));
    if (part.rows < 1 || part.rows != parts[0].rows) {
      refuse_input(file.name(), "its vectors must all have the same length, which is not zero");
    }
    all.rows = part.rows;
    all.columns += part.columns;
  }
  all.read = [parts](const RowStarts& starts) {
    Vectors vectors;
    for (const StoredVectors& part : parts) std::ranges::move(part.read(starts), std::back_inserter(vectors));
    return vectors;
  };
  return all;
}

}  // namespace cairn::petsc_binary
