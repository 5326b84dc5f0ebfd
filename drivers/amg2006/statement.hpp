// One line of the semi-structured input, read from left to right.
#pragma once

#include <string>
#include <string_view>

#include "drivers/amg2006/parts.hpp"

namespace cairn::amg2006 {

[[noreturn]] void refuse_line(const std::string& source, int line, std::string_view cause);

// Each reader skips blanks first, and throws Error if `what` is not there.
class Statement {
 public:
  Statement(std::string_view text, const std::string& source, int line);

  int line() const { return line_; }
  [[noreturn]] void refuse(std::string_view cause) const { refuse_line(source_, line_, cause); }

  // Whether only blanks and a comment are left.
  bool finished();
  void finish();
  // The first word without its colon.
  std::string keyword();
  void expect(char symbol);
  int integer(std::string_view what, int least, int most);
  double real(std::string_view what);
  // [a b c]
  Cell list(std::string_view what, int dimensions);
  // (1- 1- 1-) (4+ 3+ 4+)
  InputBox box(int dimensions);

 private:
  template <class T>
  T number(std::string_view what);
  Corner corner(int dimensions);
  bool take(char symbol);
  void skip_blanks();
  std::string next_word() const;
  [[noreturn]] void refuse_next(std::string_view wanted) const;

  std::string_view rest_;
  const std::string& source_;
  int line_;
};

}  // namespace cairn::amg2006
