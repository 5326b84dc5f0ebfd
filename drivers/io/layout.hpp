// What the headers of a text input say: its size, its files and how their lines read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/io/input_file.hpp"

namespace cairn {

enum class Content { matrix, vectors };

// In the order of how many numbers a line holds.
enum class LineForm { value, row_value, row_column_value };

// One file of an input. A position is a byte of all the files laid end to end.
struct FilePart {
  std::string path;
  Offset start = 0;      // The position of its first byte,
  Offset size_line = 0;  // of its line of sizes,
  Offset data = 0;       // of that line's end,
  Offset end = 0;        // and past its last byte.
  // The rows that this part must not give twice, counted from 0. Other repeats are summed.
  Global first_row = 0;
  Global end_row = 0;
  std::optional<InputFile> file;  // If it is open already.

  InputFile open() const { return file ? *file : InputFile(path); }
};

struct Layout {
  std::string name;  // As the user gave it.
  std::vector<FilePart> parts;
  Global rows = 0;
  Global columns = 0;
  Global base = 1;  // The index of the first row and column.
  LineForm form = LineForm::row_column_value;
  bool symmetric = false;       // An entry off the diagonal stands for its mirror too.
  std::optional<Offset> lines;  // The number of entries, if the header gives it.

  Offset bytes() const { return parts.back().end; }
  const FilePart& part_at(Offset position) const;
  // "PATH, line N".
  std::string place(Offset position) const;
  std::string size_place() const { return place(parts[0].size_line); }
};

}  // namespace cairn
