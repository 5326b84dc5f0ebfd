// An input file mapped into memory, so that a rank reads only the pages that it looks at.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "linalg/exec/types.hpp"

namespace cairn {

// Copies share the mapping.
class InputFile {
 public:
  // Throws Error if the file cannot be read, is not a regular file or is empty.
  explicit InputFile(const std::string& path);

  // Some of the bytes as a file of their own. Throws Error if the file ends before them.
  InputFile part(Offset first, Offset bytes, std::string name) const;

  // For messages: the path, or what the part was called.
  const std::string& name() const { return name_; }
  Offset size() const { return std::ssize(text_); }
  std::string_view text() const { return text_; }
  // Copies bytes by the system's read, which for large pieces is much cheaper than a page fault per page,
  // above all on a parallel file system. False if that fails. Several threads may call it at once.
  bool read(Offset first, Offset bytes, char* to) const;
  // The start of the first line that begins at or after `byte`.
  Offset line_start(Offset byte) const;
  // Counted from 1. This reads all that comes before, so it is for messages only.
  Offset line_number(Offset byte) const;
  // "NAME, line N".
  std::string place(Offset byte) const;

 private:
  std::string name_;
  struct Mapping;

  std::shared_ptr<const Mapping> mapping_;
  std::string_view text_;
};

// Lines end with LF, CR LF or CR.
inline bool ends_line(char c) { return c == '\n' || c == '\r'; }

// Throws Error with the message "PLACE: CAUSE".
[[noreturn]] void refuse_input(const std::string& place, const std::string& cause);

}  // namespace cairn
