#include "drivers/io/text_forms.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cairn {
namespace {

// Refuses a header that promises more than the bytes after it can hold.
void require_possible(const Layout& layout, Offset count, std::string_view things) {
  const Offset line = shortest_line(layout.form);
  if (count <= std::max(small_claim, layout.bytes() / line)) return;
  refuse_input(layout.size_place(),
               fmt::format("{} {} need at least {:.0f} bytes of text, but there are {} bytes", count, things,
                           1.0 * count * line, layout.bytes()));
}

double likely_entries(const Layout& layout) {
  constexpr double longest_ij_line = 44;  // Two indices of ten digits, and a value as hypre prints it.
  if (!layout.lines) return std::max<double>(layout.rows, layout.bytes() / longest_ij_line);
  return layout.symmetric ? std::max<double>(layout.rows, 2.0 * *layout.lines - layout.rows) : *layout.lines;
}

void require_diagonal(const Layout& layout, const OwnedEntries& entries, const LocalRows& A) {
  const std::optional<BadDiagonal> bad = first_bad_diagonal(A);
  if (!bad) return;
  std::optional<Offset> position;
  entries.for_each([&](Global row, Global column, const Entry& entry) {
    if (row == bad->row && column == row) position = entry.position;
  });
  refuse_input(position ? layout.place(*position) : layout.name,
               fmt::format("row {} {}", bad->row + layout.base, bad->fault));
}

void check_vector_entries(const Comm& comm, const Layout& layout, const OwnedEntries& entries, Global count) {
  const RowShare& share = entries.share();
  std::vector<bool> given(share.rows * count);
  bool repeats = false;
  entries.for_each([&](Global row, Global column, const Entry& /*entry*/) {
    auto seen = given[column * share.rows + row - share.first_row];
    repeats = repeats || seen;
    seen = true;
  });
  refuse_clashes(comm, layout, entries, repeats);
  // An IJ header gives no count, so this is how a file that was cut short shows.
  const auto missing = std::find(given.begin(), given.end(), false);
  if (layout.lines || missing == given.end()) return;
  refuse_input(layout.name,
               fmt::format("row {} has no value", layout.base + share.first_row + (missing - given.begin())));
}

}  // namespace

StoredSystem text_system(const Comm& comm, const Layout& layout,
                         const std::function<void(Array<Entry>&)>& amend) {
  require_square(layout.size_place(), layout.rows, layout.columns);
  require_possible(layout, layout.lines.value_or(0), "entries");
  if (!amend) require_possible(layout, layout.rows, "rows, each with a diagonal entry,");
  const auto read = [&comm, layout, amend](const RowStarts& starts) {
    Array<Entry> share = read_share(comm, layout);
    if (layout.form == LineForm::value) {
      std::erase_if(share, [](const Entry& entry) { return entry.value == 0 && entry.row != entry.column; });
    }
    if (amend) amend(share);
    const OwnedEntries entries(comm, starts, std::move(share), layout.symmetric);
    LocalRows A = entries.rows();
    refuse_clashes(comm, layout, entries, sort_and_merge(A));
    require_diagonal(layout, entries, A);
    return A;
  };
  return {layout.size_place(), layout.rows, likely_entries(layout), read};
}

StoredVectors text_vectors(const Comm& comm, const Layout& layout, Global expected_rows) {
  const bool lying = layout.rows == 1 && layout.columns == expected_rows;
  const Global count = lying ? 1 : layout.columns;
  const auto read = [&comm, layout, lying, count](const RowStarts& starts) {
    require_possible(layout, layout.lines.value_or(0), "entries");
    Array<Entry> share = read_share(comm, layout);
    if (lying) {
      for (Entry& entry : share) std::swap(entry.row, entry.column);
    }
    const OwnedEntries entries(comm, starts, std::move(share), layout.symmetric);
    check_vector_entries(comm, layout, entries, count);
    return entries.vectors(count);
  };
  return {layout.size_place(), lying ? expected_rows : layout.rows, count, read};
}

}  // namespace cairn
