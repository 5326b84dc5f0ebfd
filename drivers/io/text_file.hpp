// An input file mapped into memory, so that a rank reads only the pages that it looks at.
#pragma once

#include <string>
#include <string_view>

#include "linalg/exec/types.hpp"

namespace cairn {

class TextFile {
 public:
  // Throws Error if the file cannot be read, is not a regular file or is empty.
  explicit TextFile(std::string path);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile();

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }
  // The start of the first line that begins at or after `byte`.
  Offset line_start(Offset byte) const;
  // Counted from 1. This reads all that comes before, so it is for messages only.
  Offset line_number(Offset byte) const;
  // "PATH, line N".
  std::string place(Offset byte) const;

 private:
  std::string path_;
  std::string_view text_;
};

// Lines end with LF, CR LF or CR.
inline bool ends_line(char c) { return c == '\n' || c == '\r'; }

// Throws Error with the message "PLACE: CAUSE".
[[noreturn]] void refuse_input(const std::string& place, const std::string& cause);

}  // namespace cairn
