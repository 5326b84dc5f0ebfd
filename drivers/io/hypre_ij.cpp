#include "drivers/io/hypre_ij.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "drivers/io/matrix_market.hpp"
#include "drivers/io/scanner.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

std::string part_path(const std::string& prefix, Offset number) {
  return fmt::format("{}.{:05}", prefix, number);
}

// 7 for NAME.00007, and -1 for a name of any other form.
int part_number(const fs::path& path) {
  const std::string suffix = path.extension();
  const bool digits = suffix.size() >= 6 && suffix.size() <= 7 &&
                      suffix.find_first_not_of("0123456789", 1) == std::string::npos;
  return digits ? std::stoi(suffix.substr(1)) : -1;
}

bool present(const std::string& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

Offset count_parts(const std::string& prefix) {
  Offset count = 0;
  while (present(part_path(prefix, count))) ++count;
  bool gap = count == 0;
  std::error_code unlisted;
  for (const fs::path& other : fs::directory_iterator(fs::absolute(prefix).parent_path(), unlisted)) {
    gap = gap || (other.stem() == fs::path(prefix).filename() && part_number(other) > count);
  }
  if (gap) refuse_input(part_path(prefix, count), "this part is missing");
  return count;
}

// Only 64-bit integers, so that a sum over ranks shares it.
struct Header {
  Offset size_line, data, bytes;
  Global first_row, last_row, first_column, last_column;
};

Header read_header(const InputFile& file, Content content) {
  Scanner scanner(file);
  const auto bound = [&](const char* what) {
    const Global index = scanner.integer(what);
    if (index < -(Global{1} << 61) || index > Global{1} << 61)
      scanner.refuse(fmt::format("{} is out of range", what));
    return index;
  };
  scanner.next_line();
  Header header{.size_line = scanner.byte(), .bytes = std::ssize(file.text())};
  header.first_column = header.first_row = bound("the first row of an IJ part");
  header.last_column = header.last_row = bound("the last row of an IJ part");
  if (content == Content::matrix) {
    header.first_column = bound("the first column of an IJ part");
    header.last_column = bound("the last column of an IJ part");
  }
  scanner.finish_line(content == Content::matrix ? "an IJ matrix's range" : "an IJ vector's range");
  header.data = scanner.byte();
  return header;
}

std::vector<Header> read_headers(const Comm& comm, const std::string& prefix, Content content) {
  std::vector<Header> headers(comm.max(comm.rank() == 0 ? count_parts(prefix) : 0));
  const Offset count = std::ssize(headers);
  for (Offset k = count * comm.rank() / comm.size(); k < count * (comm.rank() + 1) / comm.size(); ++k) {
    headers[k] = read_header(InputFile(part_path(prefix, k)), content);
  }
  comm.reduce(
      std::span(reinterpret_cast<std::int64_t*>(headers.data()), count * sizeof(Header) / sizeof(Global)),
      MPI_SUM);
  return headers;
}

void add_part(Layout& layout, const std::string& path, const Header& header) {
  const Offset start = layout.parts.empty() ? 0 : layout.bytes();
  const Global rows = std::max<Global>(0, header.last_row - header.first_row + 1);
  layout.parts.push_back({path, start, start + header.size_line, start + header.data, start + header.bytes,
                          layout.rows, layout.rows + rows});
  if (rows == 0) return;
  if (layout.rows == 0) layout.base = header.first_row;
  if (header.first_row != layout.base + layout.rows) {
    refuse_input(layout.place(start + header.size_line),
                 fmt::format("this part starts at row {}, but the one before ends at row {}",
                             header.first_row, layout.base + layout.rows - 1));
  }
  layout.rows += rows;
}

void require_same_columns(const Layout& layout, const std::vector<Header>& headers) {
  Global first = std::numeric_limits<Global>::max();
  Global last = std::numeric_limits<Global>::min();
  for (const Header& header : headers) {
    if (header.first_column > header.last_column) continue;
    first = std::min(first, header.first_column);
    last = std::max(last, header.last_column);
  }
  const Global last_row = layout.base + layout.rows - 1;
  if (layout.rows == 0 || (first == layout.base && last == last_row)) return;
  refuse_input(
      layout.size_place(),
      fmt::format("the matrix must be square, but the parts have rows {} to {} and {}", layout.base, last_row,
                  first > last ? "no columns" : fmt::format("columns {} to {}", first, last)));
}

}  // namespace

std::optional<std::string> ij_prefix(const std::string& path) {
  if (!present(path)) {
    if (present(part_path(path, 0)) || present(part_path(path, 1))) return path;
    if (present(part_path(path, 0) + ".bin")) {
      refuse_input(path, "hypre's binary IJ form is not read; write text with HYPRE_IJMatrixPrint");
    }
    return std::nullopt;
  }
  if (part_number(path) < 0 || has_banner(InputFile(path))) return std::nullopt;
  return fs::path(path).replace_extension();
}

std::vector<std::string> ij_names(const std::string& path) {
  if (present(path) && part_number(path) < 0) return {};
  const std::string prefix = present(path) ? fs::path(path).replace_extension().string() : path;
  std::vector<std::string> names{prefix};
  for (Offset k = 0; k == 0 || present(names.back()); ++k) names.push_back(part_path(prefix, k));
  return names;
}

Layout ij_layout(const Comm& comm, const std::string& prefix, Content content) {
  const std::vector<Header> headers = read_headers(comm, prefix, content);
  Layout layout{.name = prefix};
  for (Offset k = 0; k < std::ssize(headers); ++k) add_part(layout, part_path(prefix, k), headers[k]);
  require_same_columns(layout, headers);
  layout.columns = content == Content::matrix ? layout.rows : 1;
  layout.form = content == Content::matrix ? LineForm::row_column_value : LineForm::row_value;
  return layout;
}

}  // namespace cairn
