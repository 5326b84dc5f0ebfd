#include "amg/sparse/convert.hpp"

#include <bit>

#include "amg/core/launch.hpp"
#include "amg/core/primitives.hpp"

namespace cairn {
namespace {

template <class Source>
struct CountRow {
  Source source;
  Span<Offset> counts;

  CAIRN_HD void operator()(Index i) const { counts[i] = source.row(i).length(); }
};

template <class Source>
struct CopyRow {
  Source source;
  Span<const Offset> ptr;
  Span<Index> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const auto row = source.row(i);
    for (const Index e : team.share(below(row.length()))) {
      const RowEntry entry = row[e];
      col[ptr[i] + e] = entry.column;
      val[ptr[i] + e] = entry.value;
    }
  }
};

// An fp32 value rounded to 7 mantissa bits. What is too small to be normal becomes zero.
struct Rounded {
  std::uint32_t bits = 0;
  std::int16_t tail = 0;

  Rounded() = default;
  CAIRN_HD explicit Rounded(double value) {
    const auto full = bits_as<std::uint32_t>(static_cast<float>(value));
    if ((full & 0x7F800000U) == 0) return;
    bits = (full + 0x8000U) & 0xFFFF0000U;
    tail = static_cast<std::int16_t>(full - bits);
  }
  CAIRN_HD int exponent() const { return static_cast<int>(bits >> 23) & 0xFF; }
};

template <class Source>
struct SliceRows {
  Source source;
  Index rows;
  int lane_bits;
  double scale;
  int readers;  // Lanes that read one row together while it is packed.

  CAIRN_HD int row_lanes() const { return 1 << lane_bits; }
  CAIRN_HD int rows_a_slice() const { return slice_lanes >> lane_bits; }
};

// Chooses each slice's form and counts its steps.
template <class Source>
struct PlanSlice {
  SliceRows<Source> in;
  Span<Slice> slices;
  Span<Offset> steps;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index s) const {
    Index longest = 0;
    Index first_column = INT32_MAX;
    Index last_column = 0;
    int lowest = 254;
    int highest = 0;
    const int group = smaller(in.readers, team.size());
    const int shift = lowest_set_bit(group);
    const Offset first = Offset{s} * in.rows_a_slice();
    const Offset last = smaller<Offset>(first + in.rows_a_slice(), in.rows);
    for (const Offset i : Range<Offset>{first + (team.lane() >> shift), last, team.size() >> shift}) {
      const auto row = in.source.row(static_cast<Index>(i));
      longest = larger(longest, row.length());
      for (const Index e : Range<Index>{team.lane() & (group - 1), row.length(), group}) {
        const RowEntry entry = row[e];
        first_column = smaller(first_column, entry.column);
        last_column = larger(last_column, entry.column);
        const int exponent = Rounded(entry.value * in.scale).exponent();
        lowest = smaller(lowest, exponent == 0 ? lowest : exponent);
        highest = larger(highest, exponent);
      }
    }
    longest = team.max(longest);
    first_column = team.min(first_column);
    last_column = team.max(last_column);
    lowest = team.min(lowest);
    highest = team.max(highest);
    if (!team.leads()) return;

    if (highest == 0) lowest = highest = 127;
    int exponent_bits = 1;
    while (highest - lowest + 1 >= (1 << exponent_bits)) ++exponent_bits;
    const int scale_exponent = lowest - WordDecoder::lowest;
    const bool narrow = exponent_bits <= 5 && scale_exponent < 255 &&
                        Offset{last_column} - first_column < (1 << (24 - exponent_bits));
    const Index length = ceil_div(longest, in.row_lanes() * (narrow ? 2 : 1));
    steps[s] = length;
    slices[s] = {0, static_cast<std::uint32_t>(length) * 8 + (narrow ? exponent_bits : 0),
                 longest > 0 ? first_column : 0, narrow ? bits_as<float>(scale_exponent << 23) : 1.0F};
  }
};

// Padding is a zero at the base column.
template <class Source>
struct FillSlice {
  SliceRows<Source> in;
  Span<const Offset> starts;
  Span<Slice> slices;
  Span<WordPair> words;
  Span<TailPair> tails;
  Span<float> row_sums;

  CAIRN_HD static std::uint32_t encode(const Slice& slice, Index column, Rounded value) {
    const auto distance = static_cast<std::uint32_t>(column - slice.base);
    if (value.bits == 0) return distance;
    const int lowest = (bits_as<int>(slice.scale) >> 23) + WordDecoder::lowest;
    const std::uint32_t magnitude =
        (value.bits & 0x7FFFFFFFU) - (static_cast<std::uint32_t>(lowest - 1) << 23);
    return (value.bits & 0x80000000U) | (magnitude << (8 - slice.exponent_bits())) | distance;
  }

  // Runs over whole slices, so also for some rows that do not exist.
  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset i) const {
    const Offset s = (i << in.lane_bits) >> 5;
    const int first_lane = static_cast<int>((i << in.lane_bits) & (slice_lanes - 1));
    const Slice slice{static_cast<std::uint32_t>(starts[s]), slices[s].shape, slices[s].base,
                      slices[s].scale};
    if (first_lane == 0 && team.leads()) slices[s].start = slice.start;

    const auto row = in.source.row(i < in.rows ? static_cast<Index>(i) : 0);
    const Index length = i < in.rows ? row.length() : 0;
    const auto entry = [&](Index e) { return e < length ? row[e] : RowEntry{slice.base, 0}; };
    for (const Index pair : team.share(below(slice.length() << in.lane_bits))) {
      const int step = pair >> in.lane_bits;
      const int lane = pair & (in.row_lanes() - 1);
      const Index e = slice.wide() ? pair : 2 * pair - lane;
      const RowEntry a = entry(e);
      const RowEntry b = entry(slice.wide() ? length : e + in.row_lanes());
      const Rounded first(a.value * in.scale);
      const Rounded second(b.value * in.scale);
      const Offset place = slice.place(step, first_lane + lane);
      words[place] = slice.wide() ? WordPair{static_cast<std::uint32_t>(a.column), first.bits}
                                  : WordPair{encode(slice, a.column, first), encode(slice, b.column, second)};
      if (!tails.empty()) tails[place] = {first.tail, second.tail};
    }
    if constexpr (Source::square) {
      const double sum = row.sum(team);
      if (i < in.rows && team.leads()) row_sums[i] = static_cast<float>(sum * in.scale);
    }
  }
};

// Long rows, and few rows, get several lanes each.
int lanes_a_row(const Exec& exec, const Shape& shape, bool square) {
  if (exec.on_host()) return 1;
  const double length = static_cast<double>(shape.entries) / shape.rows;
  const double steps = square ? 32 : 12;
  return power_of_two(larger(length / steps, smaller(length / 8, 4e5 / shape.rows)));
}

}  // namespace

template <class Source>
Csr to_csr(const Exec& exec, const Source& source, Index rows, Index columns) {
  Csr A{rows, columns, {exec, Offset{rows} + 1}};
  for_each(exec, {rows, 2 * A.ptr.bytes()}, CountRow<Source>{source, A.ptr.span().from(1)});
  A.col = {exec, counts_to_offsets(exec, A.ptr.span())};
  A.val = {exec, A.entries()};
  for_each_row(exec, A.pass(24, 0), CopyRow<Source>{source, A.ptr.view(), A.col.span(), A.val.span()});
  return A;
}
template Csr to_csr(const Exec&, const SlotRows&, Index, Index);
template Csr to_csr(const Exec&, const TransposedRows&, Index, Index);

template <class Source>
std::optional<Sliced> to_sliced(const Exec& exec, const Source& source, const Shape& shape,
                                const Packing& packing) {
  if (shape.rows == 0) return std::nullopt;
  const int lanes = lanes_a_row(exec, shape, Source::square);
  const SliceRows<Source> in{source, shape.rows, std::countr_zero(static_cast<unsigned>(lanes)),
                             packing.scale, lanes_for(shape.rows, shape.entries)};
  Sliced A{shape.rows, in.lane_bits, {exec, ceil_div(Offset{shape.rows} * lanes, slice_lanes)}};
  Buffer<Offset> starts(exec, A.slices.size() + 1);
  SliceRows<Source> planning = in;
  planning.readers = larger(in.readers, lanes);
  const Offset bytes_read = 12 * shape.entries + 8 * Offset{shape.rows};
  for_each_row(exec, {A.slices.size(), bytes_read, slice_lanes},
               PlanSlice<Source>{planning, A.slices.span(), starts.span().from(1)});
  const Offset pairs = counts_to_offsets(exec, starts.span()) * slice_lanes;
  if (pairs > 2 * (shape.entries + shape.rows) && !packing.despite_padding) return std::nullopt;

  A.words = {exec, pairs};
  A.tails = {exec, packing.with_tails ? pairs : 0};
  A.row_sums = {exec, Source::square ? shape.rows : 0};
  for_each_row(exec,
               {A.slices.size() * in.rows_a_slice(), bytes_read + A.bytes() + A.tails.bytes(), in.readers},
               FillSlice<Source>{in, starts.view(), A.slices.span(), A.words.span(), A.tails.span(),
                                 A.row_sums.span()});
  return A;
}
template std::optional<Sliced> to_sliced(const Exec&, const OffDiagonalRows&, const Shape&, const Packing&);
template std::optional<Sliced> to_sliced(const Exec&, const SlotRows&, const Shape&, const Packing&);
template std::optional<Sliced> to_sliced(const Exec&, const TransposedRows&, const Shape&, const Packing&);

}  // namespace cairn
