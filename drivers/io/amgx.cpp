#include "drivers/io/amgx.hpp"

#include <fmt/format.h>

#include <cctype>
#include <numeric>

#include "drivers/io/matrix_market.hpp"
#include "drivers/io/number_list.hpp"
#include "drivers/io/scanner.hpp"
#include "drivers/io/text_forms.hpp"

namespace cairn {
namespace {

struct Extension {
  int block_size = 1;
  Global base = 1;
  bool diagonal = false;
  bool rhs = false;
  bool guess = false;
};

// Moves past the mark of the next such comment. False once the comments end.
bool find_mark(Scanner& scanner) {
  for (; scanner.skip_space() && scanner.line_is_over(); scanner.skip_line()) {
    const std::string_view mark = scanner.word();
    if (same_word(mark, "%%amgx") || same_word(mark, "%%nvamg")) return true;
  }
  return false;
}

int read_block_size(Scanner& scanner, std::vector<Global>& sizes) {
  sizes.push_back(scanner.count("a block size"));
  if (sizes.back() != sizes.front() || sizes.back() < 1 || sizes.back() > largest_block) {
    scanner.refuse(fmt::format("blocks must be square, with 1 to {} rows", largest_block));
  }
  return static_cast<int>(sizes.back());
}

Extension read_extension(const InputFile& file) {
  Extension extension;
  std::vector<Global> sizes;
  for (Scanner scanner(file); find_mark(scanner);) {
    while (!scanner.line_is_over()) {
      if (std::isdigit(static_cast<unsigned char>(Scanner(scanner).word()[0])) != 0) {
        extension.block_size = read_block_size(scanner, sizes);
        continue;
      }
      const std::string_view word = scanner.word();
      if (same_word(word, "base0")) extension.base = 0;
      extension.diagonal = extension.diagonal || same_word(word, "diagonal");
      extension.rhs = extension.rhs || same_word(word, "rhs");
      extension.guess = extension.guess || same_word(word, "solution");
    }
  }
  return extension;
}

// The start of the first line after the declared entries, or the end of the file.
Offset end_of_entries(const Comm& comm, const InputFile& file, Offset first_byte, Offset entries) {
  const Range<Offset> part = even_part(comm, file.size() - first_byte);
  const auto own_lines = [&] { return Scanner(file, first_byte + part.first, first_byte + part.last); };
  Offset lines = 0;
  for (Scanner scanner = own_lines(); scanner.next_line(); scanner.skip_line()) ++lines;
  const std::vector<Offset> counts = comm.gather(lines);
  Offset left = entries - std::reduce(counts.begin(), counts.begin() + comm.rank());
  Offset end = file.size();
  if (left >= 0 && left < lines) {
    Scanner scanner = own_lines();
    for (; scanner.next_line() && left > 0; --left) scanner.skip_line();
    for (end = scanner.byte(); !ends_line(file.text()[end - 1]);) --end;
  }
  return -comm.max(-end);
}

// Returns 1 if each vector comes after its length, and else 0.
Offset check_tail(const Comm& comm, const std::string& place, const NumberList& tail, Offset diagonal_values,
                  int vectors, Global rows) {
  const Offset bare = diagonal_values + vectors * rows;
  if (tail.total == bare) return 0;
  bool counted = tail.total == bare + vectors;
  for (int k = 0; counted && k < vectors; ++k) {
    counted = tail.at(comm, diagonal_values + k * (rows + 1)) == rows;
  }
  if (counted) return 1;
  refuse_input(place, fmt::format("the AmgX comment promises {} numbers after the entries, apart from the "
                                  "vectors' lengths, but there are {}",
                                  bare, tail.total));
}

}  // namespace

bool has_amgx_line(const InputFile& file) {
  Scanner scanner(file);
  return has_banner(file) && find_mark(scanner);
}

StoredSystem amgx_system(const Comm& comm, const InputFile& file) {
  const Extension extension = read_extension(file);
  const Global size = extension.block_size;
  Layout layout = matrix_market_layout(file);
  layout.base = extension.base;
  require_square(layout.size_place(), layout.rows, layout.columns);
  if (layout.rows % size != 0) {
    refuse_input(layout.size_place(),
                 fmt::format("the block size {} does not divide the {} rows", size, layout.rows));
  }
  if (layout.rows > std::max(small_claim, file.size())) {
    refuse_input(layout.size_place(), fmt::format("{} bytes cannot hold {} rows", file.size(), layout.rows));
  }

  const int vectors = static_cast<int>(extension.rhs) + static_cast<int>(extension.guess);
  const Offset diagonal_values = extension.diagonal ? layout.rows * size : 0;
  FilePart& part = layout.parts[0];
  if (extension.diagonal || vectors > 0)
    part.end = end_of_entries(comm, file, part.data, layout.lines.value_or(0));
  const auto tail = std::make_shared<const NumberList>(comm, file, part.end);
  const std::string place = file.place(part.end);
  const Offset length = check_tail(comm, place, *tail, diagonal_values, vectors, layout.rows);

  const auto amend = [=, symmetric = layout.symmetric, position = part.end](Array<Entry>& entries) {
    for (Offset k = tail->before; tail->holds(k) && k < diagonal_values; ++k) {
      entries.push_back(
          {k / size, k / (size * size) * size + k % size, tail->own[k - tail->before], position});
    }
    if (!symmetric) return;
    // The blocks on the diagonal are given whole, even in a symmetric file.
    std::erase_if(entries, [&](const Entry& entry) {
      return entry.row < entry.column && entry.row / size == entry.column / size;
    });
  };
  StoredSystem system = text_system(comm, layout, amend);
  system.entries += static_cast<double>(diagonal_values);
  system.block_size = extension.block_size;
  const auto vector_number = [&](int k) {
    const Offset first = diagonal_values + k * (layout.rows + length) + length;
    return [stored = table_in(comm, tail, place, first, layout.rows, 1)] { return stored; };
  };
  if (extension.rhs) system.rhs = vector_number(0);
  if (extension.guess) system.guess = vector_number(vectors - 1);
  return system;
}

}  // namespace cairn
