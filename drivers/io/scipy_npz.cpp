#include "drivers/io/scipy_npz.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "drivers/io/npy_array.hpp"
#include "drivers/io/scanner.hpp"

namespace cairn {
namespace {

// Some rows of CSR or BSR, or some columns of CSC.
struct Compressed {
  Offset first_entry;
  Array<Offset> offsets;  // From 0.
  Array<Global> indices;
};

class Npz {
 public:
  Npz(const Comm& comm, std::string name, Archive archive)
      : comm_(comm),
        name_(std::move(name)),
        archive_(std::move(archive)),
        format_(read_npy_text(open("format"))),
        data_(read_npy(open("data"))) {
    const BinaryArray shape = array("shape");
    if (shape.size() != 2) refuse_input(name_, "the sparse array must have two dimensions");
    rows_ = shape.integer(0);
    require_square(name_, rows_, shape.integer(1));
    if (rows_ > std::max(small_claim, entries())) {
      refuse_input(name_, fmt::format("{} entries cannot hold the diagonal of {} rows", entries(), rows_));
    }
    const std::size_t dimensions = format_ == "bsr" ? 3 : 1 + static_cast<std::size_t>(format_ == "dia");
    const bool known = dimensions > 1 || format_ == "csr" || format_ == "csc" || format_ == "coo";
    const bool plain = dimensions == 1 || data_.storage == Storage::by_rows;
    if (!known || !plain || data_.shape.size() != dimensions || entries() == 0 || !blocks_fit()) {
      refuse_input(name_, fmt::format("this matrix in SciPy's format {} is not read, so save A.tocsr()",
                                      quote(format_)));
    }
  }

  Global rows() const { return rows_; }
  Offset entries() const { return data_.values.size(); }
  int block_size() const {
    const bool square =
        format_ == "bsr" && data_.shape[1] == data_.shape[2] && data_.shape[1] <= largest_block;
    return square ? static_cast<int>(data_.shape[1]) : 0;
  }

  LocalRows read(const RowStarts& starts) const {
    LocalRows A = format_ == "csr" ? own_rows(share_of(comm_, starts))
                                   : OwnedEntries(comm_, starts, some_entries()).rows();
    finish_rows(name_, A);
    return A;
  }

 private:
  InputFile open(const std::string& key) const {
    const auto member = archive_.find(key + ".npy");
    if (member != archive_.end()) return member->second.open(comm_);
    refuse_input(name_,
                 fmt::format("there is no array '{}'; save the matrix with scipy.sparse.save_npz", key));
  }
  BinaryArray array(const std::string& key) const { return read_npy(open(key)).values; }

  bool blocks_fit() const {
    return format_ != "bsr" || (rows_ % data_.shape[1] == 0 && rows_ % data_.shape[2] == 0);
  }

  // The lines of `part`, of `lines` in all, whose indices are below `width`.
  Compressed compressed(Range<Offset> part, Global lines, Global width) const {
    const BinaryArray starts = array("indptr");
    const BinaryArray indices = array("indices");
    Array<Offset> offsets = starts.integers(part.first, part.size() + 1);
    if (starts.size() != lines + 1 || starts.integer(0) != 0 || offsets[0] < 0 ||
        !std::ranges::is_sorted(offsets) || offsets.back() > data_.shape[0]) {
      refuse_input(starts.name(), "these are not the offsets of the matrix's entries");
    }
    const Offset first = offsets[0];
    for (Offset& offset : offsets) offset -= first;
    Array<Global> own = indices.integers(first, offsets.back());
    require_indices(indices.name(), own, width);
    return {first, std::move(offsets), std::move(own)};
  }

  LocalRows own_rows(const RowShare& share) const {
    auto [first, offsets, columns] =
        compressed({share.first_row, share.first_row + share.rows}, rows_, rows_);
    Array<double> values = data_.values.finite_reals(first, offsets.back());
    return {rows_, share.first_row, std::move(offsets), std::move(columns), std::move(values)};
  }

  // This rank's share of the file's entries, whichever rows they are in.
  Array<Entry> some_entries() const {
    if (format_ == "coo") return coordinates();
    if (format_ == "dia") return diagonals();
    if (format_ == "bsr") return blocks(data_.shape[1], data_.shape[2]);
    Array<Entry> transposed = blocks(1, 1);
    for (Entry& entry : transposed) std::swap(entry.row, entry.column);
    return transposed;
  }

  Array<Entry> blocks(Global height, Global width) const {
    const Range<Offset> part = even_part(comm_, rows_ / height);
    const auto [first, offsets, indices] = compressed(part, rows_ / height, rows_ / width);
    const Offset area = height * width;
    const Array<double> values = data_.values.finite_reals(first * area, offsets.back() * area);
    Array<Entry> entries;
    entries.reserve(values.size());
    for (Offset i = 0; i < part.size(); ++i) {
      for (Offset k = offsets[i] * area; k < offsets[i + 1] * area; ++k) {
        entries.push_back(
            {(part.first + i) * height + k % area / width, indices[k / area] * width + k % width, values[k]});
      }
    }
    return entries;
  }

  Array<Entry> coordinates() const {
    const Range<Offset> part = even_part(comm_, entries());
    const BinaryArray all_rows = array("row");
    const BinaryArray all_columns = array("col");
    const Array<Global> rows = all_rows.integers(part.first, part.size());
    const Array<Global> columns = all_columns.integers(part.first, part.size());
    require_indices(all_rows.name(), rows, rows_);
    require_indices(all_columns.name(), columns, rows_);
    const Array<double> values = data_.values.finite_reals(part.first, part.size());
    Array<Entry> entries(values.size());
    for (std::size_t k = 0; k < values.size(); ++k) entries[k] = {rows[k], columns[k], values[k]};
    return entries;
  }

  // data[d][j] is the entry (j - offsets[d], j). Zeros and places outside the matrix are padding.
  Array<Entry> diagonals() const {
    const Array<Global> offsets = array("offsets").integers(0, data_.shape[0]);
    const Range<Offset> part = even_part(comm_, std::min(rows_, data_.shape[1]));
    Array<Entry> entries;
    for (Offset d = 0; d < std::ssize(offsets); ++d) {
      const Global offset = std::clamp(offsets[d], -rows_, rows_);
      const Global first = std::max(part.first, offset);
      const Global end = std::min(part.last, rows_ + offset);
      if (first >= end) continue;
      const Array<double> values = data_.values.finite_reals(d * data_.shape[1] + first, end - first);
      for (Global j = first; j < end; ++j) {
        if (values[j - first] != 0) entries.push_back({j - offset, j, values[j - first]});
      }
    }
    return entries;
  }

  const Comm& comm_;
  std::string name_;
  Archive archive_;
  std::string format_;
  NpyArray data_;
  Global rows_ = 0;
};

}  // namespace

StoredSystem npz_system(const Comm& comm, const std::string& name, const Archive& archive) {
  const Npz npz(comm, name, archive);
  StoredSystem system{name, npz.rows(), static_cast<double>(npz.entries()),
                      [npz](const RowStarts& starts) { return npz.read(starts); }, npz.block_size()};
  if (const auto b = archive.find("b.npy"); b != archive.end()) {
    system.rhs = [&comm, member = b->second, rows = npz.rows()] {
      return npy_vectors(comm, member.open(comm), rows);
    };
  }
  return system;
}

}  // namespace cairn
