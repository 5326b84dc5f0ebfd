// Arrays of numbers inside binary files, and matrices and vectors made of them.
#pragma once

#include <bit>

#include "drivers/io/input_file.hpp"
#include "drivers/io/rows.hpp"

namespace cairn {

struct NumberType {
  enum class Kind { integer, unsigned_integer, real };
  Kind kind;
  int bytes;  // 1, 2, 4 or 8, and for reals 4 or 8.
  std::endian order;
};

class BinaryArray {
 public:
  // Throws Error if the file ends before the array does.
  BinaryArray(const InputFile& file, Offset first_byte, Offset size, NumberType type);

  const std::string& name() const { return bytes_.name(); }
  Offset size() const { return bytes_.size() / type_.bytes; }
  Offset bytes() const { return bytes_.size(); }

  // Both convert on all threads, and throw Error unless the array has these elements and they are of this
  // kind.
  Array<Global> integers(Offset first, Offset count) const;
  Array<double> finite_reals(Offset first, Offset count) const;
  Global integer(Offset k) const { return integers(k, 1)[0]; }

 private:
  template <class T>
  Array<T> convert(Offset first, Offset count) const;

  InputFile bytes_;
  NumberType type_;
};

// Refuses indices that are not from 0 to `count` - 1.
void require_indices(const std::string& name, const Array<Global>& indices, Global count);

// Sorts the rows, sums their repeats, and refuses a bad diagonal.
void finish_rows(const std::string& name, LocalRows& A);

// A dense matrix. A single row of `expected_rows` values is one vector. `comm` must outlive the result.
StoredVectors dense_vectors(const Comm& comm, const BinaryArray& values, Global rows, Global columns,
                            Storage storage, Global expected_rows);

}  // namespace cairn
