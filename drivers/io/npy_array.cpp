#include "drivers/io/npy_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "drivers/io/scanner.hpp"

namespace cairn {
namespace {

// After the mark, a version and a length comes a Python literal, such as
// {'descr': '<f8', 'fortran_order': False, 'shape': (36, 3), }
struct NpyHeader {
  explicit NpyHeader(const InputFile& of) : file(of) {
    if (!is_npy(file) || file.size() < 8) refuse();
    const int length_bytes = file.text()[6] == 1 ? 2 : 4;
    const Offset length =
        BinaryArray(file, 8, 1, {NumberType::Kind::unsigned_integer, length_bytes, std::endian::little})
            .integer(0);
    literal = file.part(8 + length_bytes, length, file.name()).text();
    data = 8 + length_bytes + length;
  }

  // The text between the first `open` after a key and the next `close`.
  std::string_view value(std::string_view key, char open, char close) const {
    const std::size_t at = literal.find(key);
    const std::size_t first = at == std::string::npos ? at : literal.find(open, at + key.size());
    const std::size_t last = first == std::string::npos ? first : literal.find(close, first + 1);
    if (last == std::string::npos) refuse();
    return literal.substr(first + 1, last - first - 1);
  }

  [[noreturn]] void refuse() const { refuse_input(file.name(), "the header of the NumPy array is damaged"); }

  const InputFile& file;
  std::string_view literal;
  Offset data = 0;
};

NumberType type_of(const NpyHeader& header) {
  using enum NumberType::Kind;
  const std::string_view code = header.value("'descr':", '\'', '\'');
  const std::endian order = code.starts_with('>') ? std::endian::big : std::endian::little;
  const char kind = code.size() > 1 ? code[1] : '?';
  const int bytes = code.size() == 3 ? code[2] - '0' : 0;
  const bool wide = bytes == 4 || bytes == 8;
  if (kind == 'f' && wide) return {real, bytes, order};
  if ((kind == 'i' || kind == 'u') && (wide || bytes == 1 || bytes == 2)) {
    return {kind == 'i' ? integer : unsigned_integer, bytes, order};
  }
  if (kind == 'c') refuse_input(header.file.name(), "the values are complex; Cairn solves real systems");
  refuse_input(header.file.name(),
               fmt::format("NumPy's type {} is not read, so save the array with astype(float)", quote(code)));
}

std::vector<Global> shape_of(const NpyHeader& header) {
  std::vector<Global> shape;
  std::string_view rest = header.value("'shape':", '(', ')');
  for (std::size_t at = 0; (at = rest.find_first_not_of(", L")) != std::string::npos;) {
    Global extent = -1;
    const char* const end = std::from_chars(rest.data() + at, rest.data() + rest.size(), extent).ptr;
    if (extent < 0) header.refuse();
    shape.push_back(extent);
    rest.remove_prefix(end - rest.data());
  }
  return shape;
}

}  // namespace

bool is_npy(const InputFile& file) { return file.text().starts_with("\x93NUMPY"); }

NpyArray read_npy(const InputFile& file) {
  const NpyHeader header(file);
  std::vector<Global> shape = shape_of(header);
  double size = 1;
  for (const Global extent : shape) size = std::min(size * extent, 0x1p62);
  const bool by_columns = header.value("'fortran_order'", ':', ',').ends_with("True");
  return {{file, header.data, static_cast<Offset>(size), type_of(header)},
          std::move(shape),
          by_columns ? Storage::by_columns : Storage::by_rows};
}

std::string read_npy_text(const InputFile& file) {
  std::string text(file.text().substr(NpyHeader(file).data, 64));
  std::erase(text, '\0');  // Strings of Unicode take four bytes per character.
  return text;
}

StoredVectors npy_vectors(const Comm& comm, const InputFile& file, Global expected_rows) {
  const auto [values, shape, storage] = read_npy(file);
  if (shape.empty() || shape.size() > 2) {
    refuse_input(file.name(),
                 fmt::format("vectors have 1 or 2 dimensions, but this array has {}", shape.size()));
  }
  return dense_vectors(comm, values, shape[0], shape.size() == 2 ? shape[1] : 1, storage, expected_rows);
}

}  // namespace cairn
