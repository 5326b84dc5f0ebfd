#include "drivers/io/binary_array.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

constexpr Offset worth_threads = 1 << 16;  // Elements.

std::uint8_t reversed(std::uint8_t bits) { return bits; }
std::uint16_t reversed(std::uint16_t bits) { return __builtin_bswap16(bits); }
std::uint32_t reversed(std::uint32_t bits) { return __builtin_bswap32(bits); }
std::uint64_t reversed(std::uint64_t bits) { return __builtin_bswap64(bits); }

// `Bits` is the unsigned integer of the size of `From`.
template <class From, class Bits, class To>
void convert_from(const InputFile& bytes, std::endian order, Array<To>& out) {
  constexpr Offset piece = 1 << 17;  // Elements that a thread reads at once, and that stay in its cache.
  constexpr Offset size = sizeof(Bits);
  const Offset count = std::ssize(out);
  const int threads = count > piece ? omp_get_max_threads() : 1;
  Array<Bits> room(threads * std::min(piece, count));
  bool whole = true;
#pragma omp parallel for schedule(static) reduction(&& : whole) num_threads(threads)
  for (Offset first = 0; first < count; first += piece) {
    Bits* const bits = room.data() + omp_get_thread_num() * piece;
    const Offset length = std::min(piece, count - first);
    whole = whole && bytes.read(first * size, length * size, reinterpret_cast<char*>(bits));
    for (Offset k = 0; whole && k < length; ++k) {
      out[first + k] =
          static_cast<To>(+std::bit_cast<From>(order == std::endian::native ? bits[k] : reversed(bits[k])));
    }
  }
  if (!whole) refuse_input(bytes.name(), "the file cannot be read to its end");
}

template <class Bits, class To>
void convert_integers(const InputFile& bytes, const NumberType& type, Array<To>& out) {
  if (type.kind == NumberType::Kind::integer) {
    convert_from<std::make_signed_t<Bits>, Bits>(bytes, type.order, out);
  } else {
    convert_from<Bits, Bits>(bytes, type.order, out);
  }
}

// The position of the first element that is `wrong`, or the array's size.
template <class T, class Wrong>
Offset first_wrong(const Array<T>& values, Wrong wrong) {
  const Offset count = std::ssize(values);
  Offset first = count;
#pragma omp parallel for schedule(static) reduction(min : first) if (count > worth_threads)
  for (Offset k = 0; k < count; ++k) {
    if (wrong(values[k])) first = std::min(first, k);
  }
  return first;
}

}  // namespace

BinaryArray::BinaryArray(const InputFile& file, Offset first_byte, Offset size, NumberType type)
    : bytes_(file.part(first_byte, size >= 0 && size <= file.size() ? size * type.bytes : -1, file.name())),
      type_(type) {}

template <class T>
Array<T> BinaryArray::convert(Offset first, Offset count) const {
  if (first < 0 || count < 0 || first > size() || count > size() - first) {
    refuse_input(name(), "the sizes of the arrays do not agree");
  }
  Array<T> out(count);
  const InputFile bytes = bytes_.part(first * type_.bytes, count * type_.bytes, name());
  if (type_.kind == NumberType::Kind::real) {
    if constexpr (std::is_integral_v<T>) {
      refuse_input(name(), "indices must be integers");
    } else if (type_.bytes == 4) {
      convert_from<float, std::uint32_t>(bytes, type_.order, out);
    } else {
      convert_from<double, std::uint64_t>(bytes, type_.order, out);
    }
    return out;
  }
  if (type_.bytes == 1) convert_integers<std::uint8_t>(bytes, type_, out);
  if (type_.bytes == 2) convert_integers<std::uint16_t>(bytes, type_, out);
  if (type_.bytes == 4) convert_integers<std::uint32_t>(bytes, type_, out);
  if (type_.bytes == 8) convert_integers<std::uint64_t>(bytes, type_, out);
  return out;
}

Array<Global> BinaryArray::integers(Offset first, Offset count) const {
  return convert<Global>(first, count);
}

Array<double> BinaryArray::finite_reals(Offset first, Offset count) const {
  Array<double> values = convert<double>(first, count);
  const Offset k = first_wrong(values, [](double value) { return !std::isfinite(value); });
  if (k < count)
    refuse_input(name(),
                 fmt::format("value {} (counted from 0) is {}, which is not finite", first + k, values[k]));
  return values;
}

void require_indices(const std::string& name, const Array<Global>& indices, Global count) {
  const Offset k = first_wrong(indices, [count](Global index) { return index < 0 || index >= count; });
  if (k < std::ssize(indices))
    refuse_input(name, fmt::format("the index {} is outside 0 to {}", indices[k], count - 1));
}

void finish_rows(const std::string& name, LocalRows& A) {
  sort_and_merge(A);
  if (const auto bad = first_bad_diagonal(A)) {
    refuse_input(name, fmt::format("row {} (counted from 0) {}", bad->row, bad->fault));
  }
}

StoredVectors dense_vectors(const Comm& comm, const BinaryArray& values, Global rows, Global columns,
                            Storage storage, Global expected_rows) {
  if (rows == 1 && columns == expected_rows) std::swap(rows, columns);
  const auto read = [=, &comm](const RowStarts& starts) {
    const RowShare share = share_of(comm, starts);
    Vectors vectors;
    if (storage == Storage::by_columns || columns == 1) {
      for (Global j = 0; j < columns; ++j)
        vectors.push_back(values.finite_reals(j * rows + share.first_row, share.rows));
      return vectors;
    }
    const Array<double> table = values.finite_reals(share.first_row * columns, share.rows * columns);
    vectors.assign(columns, Array<double>(share.rows, 0.0));
    for (Offset k = 0; k < std::ssize(table); ++k) vectors[k % columns][k / columns] = table[k];
    return vectors;
  };
  return {values.name(), rows, columns, read};
}

}  // namespace cairn
