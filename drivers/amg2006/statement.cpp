#include "drivers/amg2006/statement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "cairn/error.hpp"

namespace cairn::amg2006 {
namespace {

constexpr std::string_view blanks = " \t\r\v\f";
constexpr int largest_index = 1'000'000;

}  // namespace

void refuse_line(const std::string& source, int line, std::string_view cause) {
  throw Error(Fault::bad_input, fmt::format("{}, line {}: {}", source, line, cause));
}

Statement::Statement(std::string_view text, const std::string& source, int line)
    : rest_(text), source_(source), line_(line) {}

void Statement::skip_blanks() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size()));
}

bool Statement::take(char symbol) {
  if (!rest_.starts_with(symbol)) return false;
  rest_.remove_prefix(1);
  return true;
}

// Fit to be shown in a message: short, and printable ASCII.
std::string Statement::next_word() const {
  std::string word(rest_.substr(0, std::min<std::size_t>(rest_.find_first_of(blanks), 40)));
  std::ranges::replace_if(
      word, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return word;
}

void Statement::refuse_next(std::string_view wanted) const {
  if (rest_.empty()) refuse(fmt::format("expected {}, but the line ends", wanted));
  refuse(fmt::format("expected {}, but found '{}'", wanted, next_word()));
}

bool Statement::finished() {
  skip_blanks();
  return rest_.empty() || rest_.front() == '#';
}

void Statement::finish() {
  if (!finished()) refuse_next("the end of the line");
}

std::string Statement::keyword() {
  skip_blanks();
  const std::string word = next_word();
  const std::size_t colon = word.find(':');
  if (colon == std::string::npos)
    refuse_next("a keyword and a colon in ASCII or UTF-8 text, such as 'GridCreate:'");
  rest_.remove_prefix(colon + 1);
  return word.substr(0, colon);
}

void Statement::expect(char symbol) {
  skip_blanks();
  if (!take(symbol)) refuse_next(fmt::format("'{}'", symbol));
}

template <class T>
T Statement::number(std::string_view what) {
  skip_blanks();
  const char* last = rest_.data() + rest_.size();
  const char* first = rest_.data() + (rest_.starts_with('+') && !rest_.starts_with("+-") ? 1 : 0);
  T value{};
  const auto [end, error] = std::from_chars(first, last, value);
  if (error != std::errc() || (end != last && (*end == '.' || *end == ','))) refuse_next(what);
  rest_.remove_prefix(end - rest_.data());
  return value;
}

int Statement::integer(std::string_view what, int least, int most) {
  const int value = number<int>(what);
  if (value < least || value > most) {
    refuse(least == most ? fmt::format("{} must be {}, not {}", what, least, value)
                         : fmt::format("{} must be from {} to {}, not {}", what, least, most, value));
  }
  return value;
}

double Statement::real(std::string_view what) {
  const auto value = number<double>(what);
  if (!std::isfinite(value)) refuse(fmt::format("{} must be finite", what));
  return value;
}

Cell Statement::list(std::string_view what, int dimensions) {
  Cell values{};
  expect('[');
  for (int d = 0; d < dimensions; ++d) values[d] = integer(what, -largest_index, largest_index);
  expect(']');
  return values;
}

Corner Statement::corner(int dimensions) {
  Corner corner;
  expect('(');
  for (int d = 0; d < dimensions; ++d) {
    corner.cell[d] = integer("a cell index", -largest_index, largest_index);
    corner.high[d] = take('+');
    if (!corner.high[d] && !take('-'))
      refuse("each cell index needs '-' or '+' straight after it, as in (1- 3+ 4+)");
  }
  skip_blanks();
  if (take(':')) refuse("a shift after ':' in a cell index is not implemented");
  expect(')');
  return corner;
}

InputBox Statement::box(int dimensions) { return {corner(dimensions), corner(dimensions), line_}; }

}  // namespace cairn::amg2006
