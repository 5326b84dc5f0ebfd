#include "drivers/io/number_list.hpp"

#include <fmt/format.h>

#include <numeric>

#include "drivers/io/scanner.hpp"

namespace cairn {
namespace {

// Over the lines that begin in this rank's share of the bytes from `first_byte` on.
Scanner own_lines(const Comm& comm, const InputFile& file, Offset first_byte) {
  const Range<Offset> part = even_part(comm, file.size() - first_byte);
  return {file, first_byte + part.first, first_byte + part.last};
}

// On the rest of the scanner's line, which it passes.
Offset count_words(Scanner& scanner) {
  Offset words = 0;
  for (; !scanner.line_is_over(); scanner.word()) ++words;
  return words;
}

void require_width(const Comm& comm, const InputFile& file, Offset first_byte, Offset width) {
  for (Scanner scanner = own_lines(comm, file, first_byte); scanner.next_line();) {
    const Offset words = count_words(scanner);
    if (words == width) continue;
    scanner.refuse(
        fmt::format("the table has {} columns, but this line has {}; sizes on the first line need a "
                    "Matrix Market banner before them",
                    width, words));
  }
  comm.checkpoint();
}

// Two right-hand sides of which the first is 1, 2, 3, ... are more likely one, with its row numbers.
void refuse_numbered_rows(const Comm& comm, const InputFile& file, const NumberList& list, Offset first) {
  const double base = list.at(comm, first);
  bool numbered = base == 0 || base == 1;
  for (Offset k = std::max(first, list.before); list.holds(k); ++k) {
    if ((k - first) % 2 == 0) numbered = numbered && 2 * (list.own[k - list.before] - base) == k - first;
  }
  if (comm.any(!numbered)) return;
  refuse_input(file.name(),
               "the first of the two columns looks like row numbers; remove it, or give two "
               "vectors as a Matrix Market array");
}

}  // namespace

NumberList::NumberList(const Comm& comm, const InputFile& file, Offset first_byte) {
  for (Scanner scanner = own_lines(comm, file, first_byte); scanner.next_line();) {
    own.push_back(scanner.real("a number"));
  }
  const std::vector<Offset> counts = comm.gather(std::ssize(own));
  before = std::reduce(counts.begin(), counts.begin() + comm.rank());
  total = std::reduce(counts.begin(), counts.end());
}

StoredVectors table_in(const Comm& comm, const std::shared_ptr<const NumberList>& list,
                       const std::string& place, Offset first, Global rows, Global columns) {
  const auto read = [&comm, list, first, rows, columns](const RowStarts& starts) {
    Array<Entry> share;
    for (Offset k = std::max(first, list->before); list->holds(k) && k - first < rows * columns; ++k) {
      share.push_back({(k - first) / columns, (k - first) % columns, list->own[k - list->before]});
    }
    return OwnedEntries(comm, starts, std::move(share)).vectors(columns);
  };
  return {place, rows, columns, read};
}

bool starts_with_number(const InputFile& file) {
  Scanner scanner(file);
  return scanner.next_line() && scanner.word().find_first_of("+-.0123456789") == 0;
}

StoredVectors bare_vectors(const Comm& comm, const InputFile& file, Global expected_rows) {
  const Offset mark = Scanner(file).byte();  // A byte order mark is no part of the first line.
  const InputFile text = file.part(mark, file.size() - mark, file.name());
  const auto list = std::make_shared<const NumberList>(comm, text, 0);

  Scanner head(text);
  head.next_line();
  const bool whole = Scanner(head).word().find_first_not_of("0123456789") == std::string::npos;
  const double leading = list->at(comm, 0);
  const Offset first_width = count_words(head);
  const Offset second_line = head.byte();
  const Offset second_width = head.next_line() ? count_words(head) : 0;
  const bool may_count = whole && first_width == 1 && (expected_rows == 0 || leading == expected_rows);

  if (list->total == expected_rows) {
    if (may_count && text.text().find('.', second_line) != std::string::npos) {
      refuse_input(file.name(),
                   fmt::format("this looks like a count of {0} and then {1} values; if {0} is the "
                               "first value, write it as {0}.0",
                               expected_rows, expected_rows - 1));
    }
    return table_in(comm, list, file.name(), 0, expected_rows, 1);
  }
  if (leading == expected_rows && list->total == expected_rows + 1 && expected_rows > 0) {
    return table_in(comm, list, file.name(), 1, expected_rows, 1);
  }
  const bool counted = may_count && second_width > 0 && leading * second_width == list->total - 1;
  const Offset first = counted ? 1 : 0;
  const Offset width = counted ? second_width : first_width;
  require_width(comm, text, counted ? second_line : 0, width);
  const Global rows = (list->total - first) / width;
  if (width == 2 && rows == expected_rows && rows > 2) refuse_numbered_rows(comm, file, *list, first);
  return table_in(comm, list, file.name(), first, rows, width);
}

}  // namespace cairn
