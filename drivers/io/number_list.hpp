// Text that is nothing but numbers, any number of them on a line.
#pragma once

#include <memory>

#include "drivers/io/input_file.hpp"
#include "drivers/io/rows.hpp"

namespace cairn {

// Each rank holds the numbers on the lines that begin in its share of the bytes.
struct NumberList {
  // From the lines that begin at or after `first_byte`. Collective.
  NumberList(const Comm& comm, const InputFile& file, Offset first_byte);

  // Whether this rank holds number k, counted from 0.
  bool holds(Offset k) const { return k >= before && k < before + std::ssize(own); }
  // Collective.
  double at(const Comm& comm, Offset k) const { return comm.sum(holds(k) ? own[k - before] : 0.0); }

  std::vector<double> own;
  Offset before = 0;  // The numbers that earlier ranks hold.
  Offset total = 0;
};

// The numbers from `first` on, as a table by rows. `comm` must outlive the result.
StoredVectors table_in(const Comm& comm, const std::shared_ptr<const NumberList>& list,
                       const std::string& place, Offset first, Global rows, Global columns);

// Whether the first word, after any comments, looks like a number.
bool starts_with_number(const InputFile& file);

// A table with one row per line, perhaps after the count of its rows. `expected_rows` numbers are one vector
// however they are laid out; give 0 if the rows are not known. Collective.
StoredVectors bare_vectors(const Comm& comm, const InputFile& file, Global expected_rows);

}  // namespace cairn
