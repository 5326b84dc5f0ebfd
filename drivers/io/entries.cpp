#include "drivers/io/entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <numeric>
#include <tuple>

#include "drivers/io/scanner.hpp"
#include "linalg/exec/host/runs.hpp"

namespace cairn {
namespace {

constexpr Offset least_bytes_per_thread = 1 << 16;

[[noreturn]] void refuse_index(const Scanner& scanner, const Layout& layout, const char* axis, Global index,
                               Global extent) {
  const bool declared = layout.lines.has_value();
  std::string_view hint;
  if (declared && index == 0) hint = "; indices start at 1";
  if (!declared && index >= layout.base) hint = "; is a part missing?";
  scanner.refuse(
      fmt::format("{} {} is outside {} to {}{}", axis, index, layout.base, layout.base + (extent - 1), hint));
}

Entry read_entry(Scanner& scanner, const Layout& layout, const FilePart& part) {
  const auto index = [&](const char* what, const char* axis, Global extent) {
    const Global given = scanner.integer(what);
    if (given < layout.base || given > layout.base + (extent - 1))
      refuse_index(scanner, layout, axis, given, extent);
    return given - layout.base;
  };
  Entry entry{.position = part.start + scanner.byte()};
  if (layout.form != LineForm::value) entry.row = index("a row index", "row", layout.rows);
  if (layout.form == LineForm::row_column_value)
    entry.column = index("a column index", "column", layout.columns);
  entry.value = scanner.real("a value");
  scanner.finish_line("the value");
  return entry;
}

// visit(scanner, part) for each line that begins in these bytes. It must leave the scanner at the line's end.
template <class Visit>
void for_lines(const Layout& layout, Offset begin, Offset end, const Visit& visit) {
  for (const FilePart& part : layout.parts) {
    const Offset from = std::max(begin, part.data);
    if (from >= std::min(end, part.end)) continue;
    const InputFile file = part.open();
    for (Scanner scanner(file, from - part.start, std::min(end, part.end) - part.start); scanner.next_line();)
      visit(scanner, part);
  }
}

// The same as runs.for_each, but it throws what the first run to fail has thrown.
template <class Body>
void for_each_that_may_throw(const Runs& runs, const Body& body) {
  std::vector<std::exception_ptr> faults(runs.size());
  runs.for_each([&](int n, Offset first, Offset last) {
    try {
      body(n, first, last);
    } catch (...) {
      faults[n] = std::current_exception();
    }
  });
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

// The threads first count their lines, so that each knows where its entries go.
Array<Entry> parse_bytes(const Layout& layout, Offset begin, Offset end) {
  const Runs runs(end - begin, least_bytes_per_thread);
  std::vector<Offset> starts(runs.size() + 1);
  for_each_that_may_throw(runs, [&](int n, Offset first, Offset last) {
    Offset lines = 0;
    for_lines(layout, begin + first, begin + last, [&](Scanner& scanner, const FilePart& /*part*/) {
      scanner.skip_line();
      ++lines;
    });
    starts[n + 1] = lines;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Array<Entry> entries(starts.back());
  for_each_that_may_throw(runs, [&](int n, Offset first, Offset last) {
    Offset next = starts[n];
    for_lines(layout, begin + first, begin + last, [&](Scanner& scanner, const FilePart& part) {
      if (next == starts[n + 1]) scanner.refuse("the file changed while it was read");
      entries[next++] = read_entry(scanner, layout, part);
    });
    if (next < starts[n + 1]) refuse_input(layout.name, "the file changed while it was read");
  });
  return entries;
}

// An array runs down each column in turn; a symmetric one starts each column at the diagonal.
void place_in_array(const Layout& layout, Offset before, Array<Entry>& entries) {
  Global row = before;
  Global column = 0;
  for (Entry& entry : entries) {
    while (row >= layout.rows) {
      ++column;
      row -= layout.symmetric ? layout.rows - column : layout.rows;
    }
    entry.row = row++;
    entry.column = column;
  }
}

// Returns the number of entries that earlier ranks hold.
Offset check_count(const Comm& comm, const Layout& layout, const Array<Entry>& entries) {
  const std::vector<Offset> counts = comm.gather(std::ssize(entries));
  const Offset before = std::reduce(counts.begin(), counts.begin() + comm.rank());
  const Offset total = std::reduce(counts.begin(), counts.end());
  const Offset declared = layout.lines.value_or(total);
  if (total < declared && comm.rank() == 0) {
    refuse_input(layout.place(layout.bytes()),
                 fmt::format("the file ends after {} of the {} entries that it declares", total, declared));
  }
  if (before <= declared && declared < before + std::ssize(entries)) {
    refuse_input(layout.place(entries[declared - before].position),
                 fmt::format("the file declares {} entries but holds {}", declared, total));
  }
  comm.checkpoint();
  return before;
}

// The earlier entry and the later.
std::optional<std::pair<Entry, Entry>> first_clash(const Layout& layout, const OwnedEntries& entries) {
  std::vector<std::tuple<Global, Global, Offset, const Entry*>> suspects;
  entries.for_each([&](Global row, Global column, const Entry& entry) {
    const FilePart& part = layout.part_at(entry.position);
    if (layout.symmetric ? column < row : row >= part.first_row && row < part.end_row) {
      suspects.emplace_back(row, column, entry.position, &entry);
    }
  });
  std::ranges::sort(suspects);
  std::optional<std::pair<Entry, Entry>> first;
  for (std::size_t k = 1; k < suspects.size(); ++k) {
    const Entry& earlier = *std::get<3>(suspects[k - 1]);
    const Entry& later = *std::get<3>(suspects[k]);
    const bool clash = layout.symmetric ? earlier.row == later.column && earlier.column == later.row
                                        : earlier.row == later.row && earlier.column == later.column;
    if (clash && (!first || later.position < first->second.position)) first = {earlier, later};
  }
  return first;
}

}  // namespace

Offset shortest_line(LineForm form) { return 2 * (static_cast<Offset>(form) + 1); }

Array<Entry> read_share(const Comm& comm, const Layout& layout) {
  const Offset share = ceil_div(layout.bytes(), comm.size());
  Array<Entry> entries = parse_bytes(layout, share * comm.rank(), share * (comm.rank() + 1));
  const Offset before = check_count(comm, layout, entries);
  if (layout.form == LineForm::value) place_in_array(layout, before, entries);
  return entries;
}

void refuse_clashes(const Comm& comm, const Layout& layout, const OwnedEntries& entries, bool any_repeats) {
  const auto clash = any_repeats ? first_clash(layout, entries) : std::nullopt;
  const Offset mine = clash ? clash->second.position : layout.bytes();
  if (-comm.max(-mine) == mine && clash) {
    const auto& [earlier, later] = *clash;
    const FilePart& part = layout.part_at(earlier.position);
    const Offset line = part.open().line_number(earlier.position - part.start);
    refuse_input(
        layout.place(mine),
        layout.symmetric
            ? fmt::format("entry ({}, {}) mirrors the one on line {}; a symmetric file holds one triangle, "
                          "so write 'general' in the banner if this one holds both",
                          later.row + 1, later.column + 1, line)
            : fmt::format("this position is already on line {}; hypre would keep the last value and "
                          "other readers the sum, so give it once",
                          line));
  }
  comm.checkpoint();
}

}  // namespace cairn
