#include "drivers/io/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "drivers/io/scanner.hpp"

namespace cairn {
namespace {

using namespace std::string_view_literals;

bool same_word(std::string_view word, std::string_view lower_case) {
  return std::ranges::equal(word, lower_case, [](unsigned char a, char b) { return std::tolower(a) == b; });
}

bool pass_banner_mark(Scanner& scanner) {
  scanner.skip_space();
  const std::string_view mark = scanner.word();
  return same_word(mark, "%%matrixmarket") || same_word(mark, "%matrixmarket");
}

std::string advice_on(const TextFile& file) {
  const std::string_view text = file.text();
  struct Signature {
    std::size_t at;
    std::string_view bytes;
    std::string_view advice;
  };
  constexpr std::array<Signature, 8> signatures{
      {{0, "\x1F\x8B", "this is a gzip file, so unpack it first"},
       {0, "BZh", "this is a bzip2 file, so unpack it first"},
       {1, "7zXZ", "this is an xz file, so unpack it first"},
       {0, "PK\x03\x04", "this is a zip archive, so unpack it first"},
       {257, "ustar", "this is a tar archive, so unpack it first"},
       {0, "\xFF\xFE", "this is UTF-16 text, so save it as UTF-8"},
       {0, "\xFE\xFF", "this is UTF-16 text, so save it as UTF-8"},
       {0, "\x01\0\0\0\0\0\0\0"sv, "hypre's binary IJ form is not read"}}};
  for (const auto& [at, bytes, advice] : signatures) {
    if (text.size() > at && text.substr(at).starts_with(bytes)) return std::string(advice);
  }
  Scanner scanner(file);
  scanner.skip_space();
  return "expected a line like '%%MatrixMarket matrix coordinate real general', found " +
         quote(scanner.word());
}

std::string_view keyword(Scanner& scanner, std::string_view kind,
                         std::initializer_list<std::string_view> choices) {
  const std::string_view word = scanner.word();
  for (const std::string_view choice : choices) {
    if (same_word(word, choice)) return choice;
  }
  scanner.refuse(fmt::format("the banner's {} is {}, not one of {}", kind,
                             word.empty() ? "missing" : quote(word), fmt::join(choices, ", ")));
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

bool has_banner(const TextFile& file) {
  Scanner scanner(file);
  return pass_banner_mark(scanner);
}

Layout matrix_market_layout(const TextFile& file) {
  if (!Scanner(file).skip_space()) refuse_input(file.path(), "the file is empty");
  Scanner scanner(file);
  if (!pass_banner_mark(scanner)) scanner.refuse(fmt::format("no Matrix Market banner; {}", advice_on(file)));

  Layout layout;
  const bool vector = keyword(scanner, "object", {"matrix", "vector"}) == "vector";
  const bool array = keyword(scanner, "format", {"coordinate", "array"}) == "array";
  read_field(scanner);
  layout.symmetric = keyword(scanner, "symmetry", {"general", "symmetric", "hermitian"}) != "general";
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
  layout.parts = {{file.path(), 0, size_line, scanner.byte(), std::ssize(file.text())}};
  return layout;
}

}  // namespace cairn
