#include "drivers/io/write.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "drivers/common/output_file.hpp"
#include "drivers/io/petsc_binary.hpp"
#include "drivers/io/rows.hpp"

namespace cairn {
namespace {

// A file that rank 0 writes from the arrays of all ranks.
class Collector {
 public:
  Collector(const Comm& comm, const std::string& path) : comm_(comm) {
    if (comm.rank() == 0) file_.emplace(path);
  }

  // Rank 0's values alone. encode(value, bytes) appends one.
  template <class Values, class Encode>
  void write(const Values& values, Encode encode) {
    constexpr std::size_t piece = 1 << 20;
    if (!file_) return;
    for (const auto& value : values) {
      encode(value, bytes_);
      if (bytes_.size() >= piece) flush(*file_);
    }
  }

  // Every rank's values in turn.
  template <class T, class Encode>
  void collect(const Array<T>& own, Encode encode) {
    constexpr Offset size = sizeof(T);
    const std::vector<Offset> counts = comm_.gather(std::ssize(own));
    if (comm_.rank() != 0) {
      comm_.exchange({.sends = {{0, const_cast<T*>(own.data()), std::ssize(own) * size}}});
      return;
    }
    write(own, encode);
    Array<T> theirs;
    for (int rank = 1; rank < comm_.size(); ++rank) {
      theirs.resize(counts[rank]);
      comm_.exchange({.receives = {{rank, theirs.data(), counts[rank] * size}}});
      write(theirs, encode);
    }
  }

  void commit() {
    if (!file_) return;
    flush(*file_);
    file_->commit();
  }

 private:
  void flush(OutputFile& file) {
    file.write({bytes_.data(), bytes_.size()});
    bytes_.clear();
  }

  const Comm& comm_;
  std::optional<OutputFile> file_;
  fmt::memory_buffer bytes_;
};

struct AsLine {
  template <class T>
  void operator()(const T& value, fmt::memory_buffer& bytes) const {
    fmt::format_to(fmt::appender(bytes), FMT_COMPILE("{}\n"), value);
  }
};

struct AsInMemory {
  template <class T>
  void operator()(const T& value, fmt::memory_buffer& bytes) const {
    bytes.append(reinterpret_cast<const char*>(&value), reinterpret_cast<const char*>(&value + 1));
  }
};

// Of version 1.0, padded so that the values begin at byte 128. One vector has one dimension.
std::string npy_header(Global rows, std::size_t columns) {
  const std::string literal = fmt::format("{{'descr': '{}f8', 'fortran_order': True, 'shape': ({},{}), }}",
                                          std::endian::native == std::endian::big ? '>' : '<', rows,
                                          columns == 1 ? "" : fmt::format(" {}", columns));
  return std::string("\x93NUMPY\1\0\166\0", 10) + fmt::format("{:117}\n", literal);
}

struct BigEndian {
  int integer_bytes;

  void operator()(Global value, fmt::memory_buffer& bytes) const { append(value, integer_bytes, bytes); }
  void operator()(double value, fmt::memory_buffer& bytes) const {
    append(std::bit_cast<std::uint64_t>(value), 8, bytes);
  }

  static void append(std::uint64_t bits, int count, fmt::memory_buffer& bytes) {
    const std::uint64_t big = std::endian::native == std::endian::big ? bits : __builtin_bswap64(bits);
    const auto* const end = reinterpret_cast<const char*>(&big + 1);
    bytes.append(end - count, end);
  }
};

BigEndian encoding_for(Global largest) { return {largest > INT32_MAX ? 8 : 4}; }

void write_petsc_vector(Collector& file, BigEndian encoding, Global rows, const Array<double>& vector) {
  file.write(std::array{petsc_binary::vector_class, rows}, encoding);
  file.collect(vector, encoding);
}

}  // namespace

void write_vectors(const Comm& comm, const std::string& path, const Vectors& vectors,
                   std::string_view comment) {
  comm.collectively([&] {
    const Global rows = comm.sum(std::ssize(vectors.at(0)));
    Collector file(comm, path);
    if (path.ends_with(".petsc")) {
      for (const Array<double>& vector : vectors) write_petsc_vector(file, encoding_for(rows), rows, vector);
    } else if (path.ends_with(".npy")) {
      file.write(npy_header(rows, vectors.size()), AsInMemory{});
      for (const Array<double>& vector : vectors) file.collect(vector, AsInMemory{});
    } else {
      std::vector<std::string> head{"%%MatrixMarket matrix array real general"};
      if (!comment.empty()) head.push_back(fmt::format("% {}", comment));
      head.push_back(fmt::format("{} {}", rows, vectors.size()));
      file.write(head, AsLine{});
      for (const Array<double>& vector : vectors) file.collect(vector, AsLine{});
    }
    file.commit();
  });
}

void write_petsc_system(const Comm& comm, const std::string& path, const LocalRows& A, const Vectors& b) {
  comm.collectively([&] {
    const Offset entries = comm.sum(A.entries());
    const BigEndian encoding = encoding_for(entries);
    Collector file(comm, path);
    file.write(std::array{petsc_binary::matrix_class, A.global_rows, A.global_rows, entries}, encoding);
    Array<Offset> lengths(A.rows());
    for (Offset i = 0; i < A.rows(); ++i) lengths[i] = A.offsets[i + 1] - A.offsets[i];
    file.collect(lengths, encoding);
    file.collect(A.columns, encoding);
    file.collect(A.values, encoding);
    if (b.size() == 1) write_petsc_vector(file, encoding, A.global_rows, b[0]);
    if (b.size() > 1) {
      file.write(std::array<Global, 4>{petsc_binary::matrix_class, A.global_rows, std::ssize(b), -1},
                 encoding);
      file.collect(table_of(b).values, encoding);
    }
    file.commit();
  });
}

}  // namespace cairn
