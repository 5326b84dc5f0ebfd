#include "amg/api/intake.hpp"

namespace cairn {
namespace {

void require(bool condition, const char* complaint) {
  if (!condition) throw Error(Fault::bad_input, complaint);
}

template <class T>
Buffer<T> take(const Exec& from, const void* data, Offset size, bool borrow, const Exec& to) {
  const Span<const T> values{static_cast<const T*>(data), size};
  if (borrow && &from == &to) return Buffer<T>::borrow(to, values);
  Buffer<T> buffer(to, size);
  copy(from, values, to, buffer.span());
  return buffer;
}

IntegerBuffer take(const Exec& from, Integers integers, Offset size, bool borrow, const Exec& to) {
  if (integers.bits == 32) return take<std::int32_t>(from, integers.data, size, borrow, to);
  return take<std::int64_t>(from, integers.data, size, borrow, to);
}

Offset entries_of(const Exec& from, const Matrix& A) {
  if (A.offsets.bits == 32) {
    return download_one(from, Span<const std::int32_t>{static_cast<const std::int32_t*>(A.offsets.data)},
                        A.rows);
  }
  return download_one(from, Span<const Offset>{static_cast<const Offset*>(A.offsets.data)}, A.rows);
}

RawRows take_rows(const Exec& from, const Matrix& A, const Exec& to) {
  require(A.rows >= 0 && A.rows < INT32_MAX, "a rank must have from 0 to 2^31 - 2 rows");
  if (A.rows == 0) return {0, zeros<Offset>(to, 1), Buffer<Global>(to, 0), {to, 0}};
  for (const Integers& integers : {A.offsets, A.columns}) {
    require(integers.data != nullptr && A.values != nullptr, "an array of the matrix is null");
    require(integers.bits == 32 || integers.bits == 64, "the matrix's integers must have 32 or 64 bits");
  }
  const Offset entries = entries_of(from, A);
  require(entries >= 0 && entries < Offset{1} << 56, "the matrix's last offset is not a count of entries");
  // Wide columns are only read once, to be narrowed.
  return {static_cast<Index>(A.rows), take(from, A.offsets, A.rows + 1, A.borrow, to),
          take(from, A.columns, entries, A.borrow || A.columns.bits == 64, to),
          take<double>(from, A.values, entries, A.borrow, to)};
}

}  // namespace

void Intake::begin(bool /*update*/, bool /*keep_pattern*/) { copy_seconds_ = 0; }

DistMatrix Intake::take(Context& context, const Exec& from, const Matrix& A, const Exec& to) {
  require(!A.off_diagonal, "a matrix in blocks cannot be taken");
  const double start = context.now();
  RawRows raw = [&] {
    const auto phase = context.ledger.open(Phase::transfer);
    const auto stage = context.ledger.open(Stage::copies);
    return take_rows(from, A, to);
  }();
  copy_seconds_ += context.now() - start;
  const auto phase = context.ledger.open(Phase::setup);
  return assemble(to, context.comm, std::move(raw));
}

}  // namespace cairn
