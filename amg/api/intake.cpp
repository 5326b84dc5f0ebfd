#include "amg/api/intake.hpp"
#include "linalg/exec/require.hpp"

#include <atomic>

namespace cairn {
namespace {

using Entries = std::array<Offset, 2>;

template <class T>
Span<const T> span_of(Integers integers, Offset size) {
  return {static_cast<const T*>(integers.data), size};
}

bool fits_32_bits(std::int64_t value) { return value == static_cast<std::int32_t>(value); }

// Half as many bytes cross the link. Empty if a value does not fit.
std::optional<Buffer<std::int32_t>> upload_narrowed(Span<const std::int64_t> wide, const Exec& to) {
  if (wide.empty() || !fits_32_bits(wide[wide.size - 1])) return std::nullopt;
  Buffer<std::int32_t> narrow(to, wide.size);
  std::atomic<bool> fits = true;
  to.upload_pieces(narrow.data(), narrow.bytes(), [&](std::byte* piece, Offset first, Offset bytes) {
    const std::int64_t* values = wide.data + first / 4;
    auto* out = reinterpret_cast<std::int32_t*>(piece);
    std::int64_t bits = 0;
    for (Offset k = 0; k < bytes / 4; ++k) {
      bits |= values[k];
      out[k] = static_cast<std::int32_t>(values[k]);
    }
    if (bits < 0 || bits > INT32_MAX) fits = false;
  });
  return fits ? std::optional(std::move(narrow)) : std::nullopt;
}

// Copies or borrows the arrays of one matrix.
struct Carrier {
  const Exec& from;
  const Exec& to;

  template <class T>
  Buffer<T> take(Span<const T> values, bool borrow) const {
    return borrow && &from == &to ? Buffer<T>::borrow(to, values) : copy_of(from, values, to);
  }

  IntegerBuffer take(Integers integers, Offset size, bool borrow) const {
    if (integers.bits == 32) return take(span_of<std::int32_t>(integers, size), borrow);
    if (from.on_host() && !to.on_host()) {
      if (auto narrow = upload_narrowed(span_of<std::int64_t>(integers, size), to)) return std::move(*narrow);
    }
    return take(span_of<std::int64_t>(integers, size), borrow);
  }

  Offset entries(Integers offsets, Integers columns, Offset rows, int first = 0) const {
    for (const Integers& integers : {offsets, columns})
      require(integers.bits == 32 || integers.bits == 64, "the matrix's integers must have 32 or 64 bits");
    const Offset last = offsets.bits == 32
                            ? download_one(from, span_of<std::int32_t>(offsets, rows + 1), rows)
                            : download_one(from, span_of<Offset>(offsets, rows + 1), rows);
    require(last >= first && last < Offset{1} << 56, "the matrix's last offset is not a count of entries");
    require(last == first || columns.data != nullptr, "an array of the matrix is null");
    return last - first;
  }

  Entries entries(const Matrix& A) const {
    require(A.rows >= 0 && A.rows < INT32_MAX, "a rank must have from 0 to 2^31 - 2 rows");
    if (A.rows == 0) return {};
    require(A.offsets.data != nullptr,
            A.same_pattern
                ? "values alone can update only a matrix with the same rows, that was given with the "
                  "option reusable on or in an update"
                : "an array of the matrix is null");
    const OffDiagonalBlock block = A.off_diagonal.value_or(OffDiagonalBlock{});
    require(block.offsets.data != nullptr || block.columns.data == nullptr, "an array of the matrix is null");
    require(!A.counts_from_one || !A.off_diagonal, "a matrix in two blocks must count from 0");
    const Offset own = entries(A.offsets, A.columns, A.rows, A.counts_from_one ? 1 : 0);
    require(own <= A.capacity, "the matrix's last offset lies beyond its columns or its values");
    return {own, block.offsets.data == nullptr ? 0 : entries(block.offsets, block.columns, A.rows)};
  }

  // The off-diagonal block's follow the others.
  Buffer<double> values(const Matrix& A, const Entries& entries) const {
    const double* more = A.off_diagonal ? A.off_diagonal->values : nullptr;
    require((entries[0] == 0 || A.values != nullptr) && (entries[1] == 0 || more != nullptr),
            "an array of the matrix is null");
    require(entries[0] <= A.capacity, "the matrix has fewer values than the one that it updates");
    if (entries[1] == 0) return take<double>({A.values, entries[0]}, A.borrow);
    Buffer<double> both(to, entries[0] + entries[1]);
    copy(from, {A.values, entries[0]}, to, both.span());
    copy(from, {more, entries[1]}, to, both.span().from(entries[0]));
    return both;
  }

  RawOffDiagonal off_diagonal(const OffDiagonalBlock& block, Offset rows, Offset entries) const {
    if (entries == 0) return {};
    const Integers global = block.global_columns;
    require(block.width > 0 && global.data != nullptr && (global.bits == 32 || global.bits == 64),
            "the off-diagonal block has entries but no global columns");
    std::vector<Global> columns(block.width);
    for (const Offset k : below(block.width)) {
      columns[k] = global.bits == 32 ? span_of<std::int32_t>(global, block.width)[k]
                                     : span_of<Global>(global, block.width)[k];
    }
    return {take(block.offsets, rows + 1, true), take(block.columns, entries, true), upload(to, columns)};
  }

  RawRows rows(const Matrix& A, const Entries& entries) const {
    if (A.rows == 0) return {0, zeros<Offset>(to, 1), Buffer<Global>(to, 0), {to, 0}};
    // Narrow offsets, wide columns, blocks that must be joined and indices from 1 are read only once, into
    // new arrays.
    const bool lent = A.borrow || entries[1] > 0 || A.counts_from_one;
    RawRows raw{static_cast<Index>(A.rows), take(A.offsets, A.rows + 1, lent || A.offsets.bits == 32),
                take(A.columns, entries[0], lent || A.columns.bits == 64), values(A, entries)};
    if (A.off_diagonal) raw.off_diagonal = off_diagonal(*A.off_diagonal, A.rows, entries[1]);
    if (A.counts_from_one) count_from_zero(to, raw);
    return raw;
  }
};

}  // namespace

void Intake::begin(bool update, bool keep_pattern) {
  if (!update) kept_.reset();
  update_ = update;
  keep_pattern_ = keep_pattern;
  copy_seconds_ = 0;
}

// Borrowed offsets and columns may have moved, so they are trusted only if no others are given.
bool Intake::has_pattern_of(const Matrix& A) const {
  return kept_ && A.same_pattern && A.rows == kept_->assembly.A.rows() &&
         !(kept_->borrowed && A.offsets.data != nullptr);
}

DistMatrix Intake::take(Context& context, const Exec& from, const Matrix& A, const Exec& to) {
  const Carrier carrier{from, to};
  const auto copied = [&](const auto& work) {
    const double start = context.now();
    const auto phase = context.ledger.open(Phase::transfer);
    const auto stage = context.ledger.open(Stage::copies);
    auto result = work();
    copy_seconds_ += context.now() - start;
    return result;
  };
  const auto phase = context.ledger.open(Phase::setup);
  if (update_ && !context.comm.any(!has_pattern_of(A))) {
    reassemble(to, kept_->assembly, copied([&] { return carrier.values(A, kept_->entries); }));
    kept_->borrowed = false;
    return kept_->assembly.A;
  }
  kept_.reset();
  const Entries entries = copied([&] { return carrier.entries(A); });
  Assembly assembly = assemble_with_map(to, context.comm, copied([&] { return carrier.rows(A, entries); }));
  DistMatrix matrix = assembly.A;
  if (keep_pattern_) kept_ = {std::move(assembly), entries, A.borrow && &from == &to};
  return matrix;
}

}  // namespace cairn
