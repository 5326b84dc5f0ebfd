// An ELLPACK matrix, with a fixed number of slots in each row: the form in which P is built and multiplied.
// Rows can be written in any order, and a row of four is one 32-byte load.
#pragma once

#include "linalg/sparse/csr.hpp"

namespace cairn {

inline constexpr Index no_column = -1;
// No weight is larger in magnitude. The fixed-point sums of table.hpp rely on it.
inline constexpr double largest_weight = 4;

struct alignas(8) Slot {
  Index column;  // no_column in unused slots, which come last.
  float weight;
};

struct alignas(16) FourSlots {
  Slot slot[4];
};

template <class SlotType, class Exact>
struct EllSpan {
  Span<SlotType> slots;
  Span<Exact> exact;  // The weights in fp64; empty unless all of the hierarchy is.
  int width_bits;

  CAIRN_HD int width() const { return 1 << width_bits; }
  CAIRN_HD Offset start(Index i) const { return Offset{i} << width_bits; }
  CAIRN_HD double weight(Offset k) const { return exact.empty() ? slots[k].weight : exact[k]; }
  CAIRN_HD void set(Offset k, Index column, double value) const {
    slots[k] = {column, static_cast<float>(value)};
    if (!exact.empty()) exact[k] = value;
  }

  // Leaves row i with this one weight of 1, or with none for no_column.
  CAIRN_HD void reset(Index i, Index column) const {
    const Slot unused{no_column, 0};
    CAIRN_NO_UNROLL
    for (int n = 0; n < width(); n += 4) {
      // CUDA 12.4 miscompiles a choice between two Slots within braces, so the members are chosen apart.
      const Slot first{n == 0 ? column : no_column, n == 0 ? 1.0F : 0.0F};
      *reinterpret_cast<FourSlots*>(&slots[start(i) + n]) = {{first, unused, unused, unused}};
    }
    if (!exact.empty()) exact[start(i)] = 1;
  }

  // visit(slot, its position) for each entry of row i.
  template <class Visit>
  CAIRN_HD void for_slots(Index i, const Visit& visit) const {
    int n = 0;
    CAIRN_NO_UNROLL
    do {
      const FourSlots four = *reinterpret_cast<const FourSlots*>(&slots[start(i) + n]);
      CAIRN_UNROLL
      for (int s = 0; s < 4; ++s) {
        if (four.slot[s].column != no_column) visit(four.slot[s], start(i) + n + s);
      }
      n = four.slot[3].column == no_column ? width() : n + 4;
    } while (n < width());
  }

  // visit(column, weight) for each entry of row i.
  template <class Visit>
  CAIRN_HD void for_row(Index i, const Visit& visit) const {
    for_slots(
        i, [&](const Slot& slot, Offset k) { visit(slot.column, exact.empty() ? slot.weight : exact[k]); });
  }
};
using EllView = EllSpan<const Slot, const double>;
using EllWriter = EllSpan<Slot, double>;

struct EllMatrix {
  Index rows = 0;  // Own rows. Copies of other ranks' rows may follow them.
  int width_bits = 2;
  bool fp64 = false;
  Buffer<Slot> slots;
  Buffer<double> exact;

  // The rows are not initialised.
  EllMatrix(const Exec& exec, Index own_rows, Index all_rows, int most_entries, bool in_fp64);
  EllMatrix() = default;

  void empty_rows() { slots.exec().set_bytes(slots.data(), 0xFF, slots.bytes()); }
  int width() const { return 1 << width_bits; }
  Index all_rows() const { return static_cast<Index>(slots.size() >> width_bits); }
  Offset bytes() const { return slots.bytes() + exact.bytes(); }
  EllView view() const { return {slots.view(), exact.view(), width_bits}; }
  EllWriter writer() { return {slots.span(), exact.span(), width_bits}; }
};

// The transpose of a EllMatrix' own rows, as positions of slots. Each row's are ascending.
struct Transpose {
  Index rows = 0;
  Offset entries = 0;
  Buffer<Offset> ptr;
  Buffer<std::uint32_t> slot;
};

struct TransposeView {
  Span<const Offset> ptr;
  Span<const std::uint32_t> slot;
  EllView P;

  TransposeView(const Transpose& R, const EllMatrix& of)
      : ptr(R.ptr.view()), slot(R.slot.view()), P(of.view()) {}
  CAIRN_HD Range<Offset> row(Index i) const { return {ptr[i], ptr[i + 1]}; }
  CAIRN_HD Index column(Offset k) const { return static_cast<Index>(slot[k] >> P.width_bits); }
  CAIRN_HD double weight(Offset k) const { return P.weight(slot[k]); }
};

Transpose transpose(const Exec& exec, const EllMatrix& P, Index columns);

// For each key below `groups`, the positions that hold it. Keys equal to `groups` are left out.
Transpose group_positions(const Exec& exec, Buffer<Index> keys, Index groups);

}  // namespace cairn
