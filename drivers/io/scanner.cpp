#include "drivers/io/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <optional>

namespace cairn {
namespace {

// Turns what C and Fortran print into what from_chars reads: +1, 1D+02, and 0.1-100, where a third
// digit of the exponent has pushed out its letter.
std::string plain_spelling(std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  std::string plain(word);
  const std::size_t mark = plain.find_first_of("dDeE+-", 1);
  if (mark == std::string::npos) return plain;
  if (plain[mark] != '+' && plain[mark] != '-') {
    plain[mark] = 'e';
  } else if (mark + 4 == plain.size() && plain.find('.') < mark) {
    plain.insert(mark, "e");
  }
  return plain;
}

std::optional<double> to_real(std::string_view word) {
  const std::string plain = plain_spelling(word);
  const char* const end = plain.data() + plain.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(plain.data(), end, number);
  if (stop != end) return std::nullopt;
  // from_chars does not tell overflow from underflow.
  return error == std::errc() ? number : std::strtod(plain.c_str(), nullptr);
}

std::string not_a(const char* what, std::string_view word) {
  const bool comma = word.find_first_of(",;") != std::string_view::npos;
  return fmt::format("expected {}, found {}{}", what, quote(word),
                     comma ? "; write decimals with a point, and part numbers with spaces" : "");
}

}  // namespace

Scanner::Scanner(const InputFile& file) : Scanner(file, 0, std::ssize(file.text())) {
  if (file.text().starts_with("\xEF\xBB\xBF")) at_ += 3;
}

Scanner::Scanner(const InputFile& file, Offset begin, Offset end)
    : file_(file),
      at_(file.text().data() + file.line_start(begin)),
      end_(file.text().data() + file.line_start(end)) {}

std::string_view Scanner::word() {
  skip_blanks();
  const char* const start = at_;
  while (!ends_word(at_)) ++at_;
  return {start, at_};
}

std::string_view Scanner::required_word(const char* what) {
  if (!line_is_over()) return word();
  refuse(fmt::format("expected {}, but the {} ends here", what,
                     byte() == std::ssize(file_.text()) ? "file" : "line"));
}

// Indices saved from a table of reals, such as 1.5000000e+01, are still whole numbers.
Global Scanner::unusual_integer(const char* what) {
  const std::string_view text = required_word(what);
  const std::optional<double> number = to_real(text);
  if (!number || std::trunc(*number) != *number) refuse(not_a(what, text));
  if (std::abs(*number) >= 0x1p53) refuse(fmt::format("{} is too large for {}", quote(text), what));
  return static_cast<Global>(*number);
}

Global Scanner::count(const char* what) {
  const Global number = integer(what);
  if (number < 0) refuse(fmt::format("expected {}, found {}", what, number));
  return number;
}

double Scanner::unusual_real(const char* what) {
  const std::string_view text = required_word(what);
  const std::optional<double> number = to_real(text);
  if (!number) refuse(not_a(what, text));
  if (!std::isfinite(*number))
    refuse(fmt::format("the value {} is not finite in double precision", quote(text)));
  return *number;
}

void Scanner::refuse_surplus(const char* after) {
  refuse(fmt::format("unexpected {} after {}", quote(word()), after));
}

bool same_word(std::string_view word, std::string_view lower_case) {
  return std::ranges::equal(word, lower_case, [](unsigned char a, char b) { return std::tolower(a) == b; });
}

std::string quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string shown;
  for (const unsigned char c : word.substr(0, longest)) {
    shown += c >= ' ' && c <= '~' ? std::string(1, static_cast<char>(c)) : fmt::format("\\x{:02X}", c);
  }
  return fmt::format("'{}{}'", shown, word.size() > longest ? "..." : "");
}

}  // namespace cairn
