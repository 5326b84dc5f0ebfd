#include "drivers/io/matrix_market.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drivers/io/foreign.hpp"
#include "drivers/io/scanner.hpp"

namespace cairn {
namespace {

bool pass_banner_mark(Scanner& scanner) {
  scanner.skip_space();
  const std::string_view mark = scanner.word();
  return same_word(mark, "%%matrixmarket") || same_word(mark, "%matrixmarket");
}

std::string_view keyword(Scanner& scanner, std::string_view kind,
                         std::initializer_list<std::string_view> choices) {
  const std::string_view word = scanner.word();
  for (const std::string_view choice : choices) {
    if (same_word(word, choice)) return choice;
  }
  scanner.refuse(fmt::format("the banner's {} is {}, not one of {}", kind,
                             word.empty() ? "missing" : quote(word),
                             fmt::join(choices.begin(), choices.end(), ", ")));
}

void read_field(Scanner& scanner) {
  const std::string_view field = Scanner(scanner).word();
  if (same_word(field, "complex")) scanner.refuse("the values are complex; Cairn solves real systems");
  if (same_word(field, "pattern")) scanner.refuse("a pattern file holds no values");
  keyword(scanner, "field", {"real", "double", "integer", "unsigned-integer"});
}

Offset array_lines(const Scanner& scanner, const Layout& layout) {
  if (1.0 * layout.rows * layout.columns > 0x1p61) {
    scanner.refuse(fmt::format("no file can hold an array of {} x {} values", layout.rows, layout.columns));
  }
  return layout.symmetric ? layout.rows * (layout.rows + 1) / 2 : layout.rows * layout.columns;
}

}  // namespace

bool has_banner(const InputFile& file) {
  Scanner scanner(file);
  return pass_banner_mark(scanner);
}

Layout matrix_market_layout(const InputFile& file) {
  if (!Scanner(file).skip_space()) refuse_input(file.name(), "the file is empty");
  Scanner scanner(file);
  if (!pass_banner_mark(scanner)) refuse_foreign(file);

  Layout layout{.name = file.name()};
  const bool vector = keyword(scanner, "object", {"matrix", "vector"}) == "vector";
  const bool array = keyword(scanner, "format", {"coordinate", "array"}) == "array";
  read_field(scanner);
  layout.symmetric = keyword(scanner, "symmetry", {"general", "symmetric", "hermitian"}) != "general";
  if (same_word(Scanner(scanner).word(), "symmetric")) {  // AmgX writes it after `general`.
    layout.symmetric = !scanner.word().empty();
  }
  scanner.finish_line("the banner");

  scanner.next_line();
  const Offset size_line = scanner.byte();
  layout.rows = scanner.count("the number of rows");
  layout.columns = vector ? 1 : scanner.count("the number of columns");
  layout.form = array ? LineForm::value : vector ? LineForm::row_value : LineForm::row_column_value;
  if (layout.symmetric && layout.rows != layout.columns) {
    scanner.refuse(
        fmt::format("a symmetric matrix must be square, not {} x {}", layout.rows, layout.columns));
  }
  layout.lines = array ? array_lines(scanner, layout) : scanner.count("the number of entries");
  scanner.finish_line("the sizes");
  layout.parts = {{.size_line = size_line, .data = scanner.byte(), .end = file.size(), .file = file}};
  return layout;
}

}  // namespace cairn
