// Words and numbers from the lines of a file. A number must fill its whole word.
#pragma once

#include <charconv>
#include <cmath>

#include "drivers/io/input_file.hpp"

namespace cairn {

class Scanner {
 public:
  // From the start of the file, after any byte order mark.
  explicit Scanner(const InputFile& file);
  // Over the lines that begin in the bytes [begin, end).
  Scanner(const InputFile& file, Offset begin, Offset end);

  Offset byte() const { return at_ - file_.text().data(); }

  // Moves over blanks and line ends. False at the end of the text.
  bool skip_space() {
    while (at_ != end_ && (is_blank(*at_) || ends_line(*at_))) ++at_;
    return at_ != end_;
  }
  // The same, and over comments.
  bool next_line() {
    while (skip_space() && starts_comment(*at_)) skip_line();
    return at_ != end_;
  }
  // Moves to the end of this line.
  void skip_line() {
    while (at_ != end_ && !ends_line(*at_)) ++at_;
  }
  // Whether only blanks and a comment are left on this line.
  bool line_is_over() {
    skip_blanks();
    return at_ == end_ || ends_line(*at_) || starts_comment(*at_);
  }
  // Empty at the end of the line.
  std::string_view word();

  // Each refuses anything else, and names what it wanted by `what`, such as "a row index".
  Global integer(const char* what) {
    Global number = 0;
    return read_plain(number) ? number : unusual_integer(what);
  }
  Global count(const char* what);
  double real(const char* what) {
    double number = 0;
    return read_plain(number) ? number : unusual_real(what);
  }
  void finish_line(const char* after) {
    if (!line_is_over()) refuse_surplus(after);
  }

  [[noreturn]] void refuse(const std::string& cause) const { refuse_input(file_.place(byte()), cause); }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool starts_comment(char c) { return c == '%' || c == '#'; }
  bool ends_word(const char* at) const { return at == end_ || is_blank(*at) || ends_line(*at); }
  void skip_blanks() {
    while (at_ != end_ && is_blank(*at_)) ++at_;
  }

  template <class T>
  bool read_plain(T& number) {
    skip_blanks();
    const auto [stop, error] = std::from_chars(at_, end_, number);
    if (error != std::errc() || !ends_word(stop) || !std::isfinite(number)) return false;
    at_ = stop;
    return true;
  }
  std::string_view required_word(const char* what);
  Global unusual_integer(const char* what);
  double unusual_real(const char* what);
  [[noreturn]] void refuse_surplus(const char* after);

  const InputFile& file_;
  const char* at_;
  const char* end_;
};

// Whatever the case of `word`.
bool same_word(std::string_view word, std::string_view lower_case);

// A word of a file, short and printable, in quotes.
std::string quote(std::string_view word);

}  // namespace cairn
