#include "linalg/sparse/slicing.hpp"

#include <bit>
#include <cfloat>

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// What adding up a row in fp64 can leave of a sum of zero, over the sum of the magnitudes.
constexpr double rounding_of_sum = 0x1p-51;

// An fp32 value rounded to 7 mantissa bits. What is too small to be normal becomes zero.
struct Rounded {
  std::uint32_t bits = 0;
  std::int16_t low = 0;

  Rounded() = default;
  CAIRN_HD explicit Rounded(double value) {
    const auto full = bits_as<std::uint32_t>(static_cast<float>(value));
    if ((full & 0x7F800000U) == 0) return;
    bits = (full + 0x8000U) & 0xFFFF0000U;
    low = static_cast<std::int16_t>(full - bits);
  }
  CAIRN_HD std::uint16_t high() const { return static_cast<std::uint16_t>(bits >> 16); }
  CAIRN_HD int exponent() const { return static_cast<int>(bits >> 23) & 0xFF; }
};

CAIRN_HD std::uint32_t mask_of(int count) { return count == 0 ? 0 : 0xFFFFFFFFU >> (32 - count); }

template <class Source>
struct SliceRows {
  Source source;
  Index rows;
  int lane_bits;
  double scale;
  int readers;  // Lanes that read one row together while it is packed.
  Index first_ghost;
  bool exact;

  CAIRN_HD int row_lanes() const { return 1 << lane_bits; }
  CAIRN_HD int entries_per_pair() const { return exact ? 1 : 2; }
  CAIRN_HD int rows_per_slice() const { return slice_lanes >> lane_bits; }
  CAIRN_HD Range<Offset> rows_of(Offset s) const {
    return {s * rows_per_slice(), smaller<Offset>((s + 1) * rows_per_slice(), rows)};
  }
  // The lanes that hold a pair in a step that has `left` of a row's entries ahead of it.
  CAIRN_HD int lanes_taking(Index left) const { return larger(0, smaller(left, row_lanes())); }
  // The lanes of a row that have an odd number of its entries, as bits.
  CAIRN_HD std::uint32_t odd_lanes(Index length) const {
    const Index left = length & (2 * row_lanes() - 1);
    return mask_of(lanes_taking(left)) ^ mask_of(lanes_taking(left - row_lanes()));
  }
};

// Where the slices start, in units of the alignment. One scan adds up the sizes of the wide ones in the low
// half of its numbers, and those of the narrow ones in the high half.
struct SliceStarts {
  Span<const Offset> sums;
  Offset all_wide;

  CAIRN_HD static Offset term(Offset size, bool wide) { return wide ? size : size << 32; }
  CAIRN_HD std::uint32_t of(Offset s, bool wide) const {
    return static_cast<std::uint32_t>(wide ? sums[s] : all_wide + (sums[s] >> 32));
  }
};

// What a slice's form depends on.
struct SliceExtent {
  Index longest = 0;
  Index entries = 0;  // Only if the matrix may become ragged.
  Index first_column = INT32_MAX;
  Index last_column = 0;
  std::uint8_t lowest = 0;  // Exponents.
  std::uint8_t highest = 0;
  bool bordered = false;
};

template <class Source>
struct MeasureSlice {
  SliceRows<Source> in;
  Span<SliceExtent> extents;
  Span<Index> lengths;  // Of the rows; empty unless the matrix may become ragged.
  Span<std::uint8_t> has_ghosts;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index s) const {
    SliceExtent mine;
    float smallest = HUGE_VALF;
    float largest = 0;
    const int group = smaller(in.readers, team.size());
    const int shift = lowest_set_bit(group);
    const Range<Offset> rows = in.rows_of(s);
    for (const Offset i :
         Range<Offset>{rows.first + (team.lane() >> shift), rows.last, team.size() >> shift}) {
      const auto row = in.source.row(static_cast<Index>(i));
      if (!lengths.empty() && (team.lane() & (group - 1)) == 0) {
        lengths[i] = row.length();
        mine.entries += row.length();
      }
      mine.longest = larger(mine.longest, row.length());
      for (Index e = team.lane() & (group - 1); e < row.length(); e += loads_in_flight * group) {
        RowEntry entries[loads_in_flight];
        CAIRN_UNROLL
        for (int u = 0; u < loads_in_flight; ++u) entries[u] = row[smaller(e + u * group, row.length() - 1)];
        CAIRN_UNROLL
        for (const RowEntry& entry : entries) {
          if (entry.column >= in.first_ghost) {
            has_ghosts[i] = 1;
            mine.bordered = true;
            continue;
          }
          mine.first_column = smaller(mine.first_column, entry.column);
          mine.last_column = larger(mine.last_column, entry.column);
          const float size = fabsf(static_cast<float>(entry.value * in.scale));
          smallest = smaller(smallest, size < FLT_MIN ? HUGE_VALF : size);
          largest = larger(largest, size);
        }
      }
    }
    const SliceExtent all{team.max(mine.longest),
                          lengths.empty() ? 0 : team.sum(mine.entries),
                          team.min(mine.first_column),
                          team.max(mine.last_column),
                          static_cast<std::uint8_t>(team.min(Rounded(smallest).exponent())),
                          static_cast<std::uint8_t>(team.max(Rounded(largest).exponent())),
                          !has_ghosts.empty() && team.any(mine.bordered)};
    if (team.leads()) extents[s] = all;
  }
};

enum SliceTotal { padded_wide, padded_all, ragged_wide, ragged_all, slice_totals };

// Chooses each slice's form and finds its size, padded and ragged.
struct PlanSlice {
  using Sum = Totals<Offset, slice_totals>;
  Span<const SliceExtent> extents;
  int entries_per_step;  // Of one row.
  bool exact;
  bool without_sums;
  Span<Slice> slices;
  Span<Offset> padded_sizes;
  Span<Offset> ragged_sizes;

  CAIRN_HD void operator()(Index s, Sum& totals) const {
    const SliceExtent extent = extents[s];
    const int highest = extent.highest == 0 ? 127 : extent.highest;
    const int lowest = extent.highest == 0 ? 127 : extent.lowest;
    int exponent_bits = 1;
    while (highest - lowest + 1 >= (1 << exponent_bits)) ++exponent_bits;
    const int scale_exponent = lowest - WordDecoder::lowest;
    const bool narrow = !exact && exponent_bits <= 5 && scale_exponent < 255 &&
                        Offset{extent.last_column} - extent.first_column < (1 << (24 - exponent_bits));
    const Index length = ceil_div(extent.longest, entries_per_step);
    const Offset padded = Offset{length} * (slice_lanes / Slice::alignment);
    const Offset ragged = ceil_div(length + 1 + Offset{ceil_div(extent.entries, 2)}, Slice::alignment);
    padded_sizes[s] = SliceStarts::term(padded, !narrow);
    ragged_sizes[s] = SliceStarts::term(ragged, !narrow);
    totals.merge({{narrow ? 0 : padded, padded, narrow ? 0 : ragged, ragged}});
    slices[s] = {0,
                 length * Slice::length_unit + (extent.bordered ? Slice::bordered : 0) +
                     (without_sums ? Slice::zero_sums : 0) + (narrow ? exponent_bits : 0),
                 extent.first_column < INT32_MAX ? extent.first_column : 0,
                 narrow ? bits_as<float>(scale_exponent << 23) : 1.0F};
  }
};

template <class Source>
struct WriteDirectory {
  SliceRows<Source> in;
  SliceStarts starts;
  Span<Slice> slices;
  Span<const Index> lengths;
  Span<WordPair> words;

  // Step -1 is that of the last words.
  CAIRN_HD std::uint32_t lanes_in(Index s, int step) const {
    const Range<Offset> rows = in.rows_of(s);
    const Index skipped = (2 * step + 1) * in.row_lanes();
    std::uint32_t lanes = 0;
    for (const int r : below(static_cast<int>(rows.size()))) {
      const Index length = lengths[rows.first + r];
      lanes |= (step < 0 ? in.odd_lanes(length) : mask_of(in.lanes_taking(length - skipped)))
               << (r << in.lane_bits);
    }
    return lanes;
  }

  // Also shortens the slice if its last step has only last words.
  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index s) const {
    const Slice slice = slices[s];
    const Offset start = Offset{starts.of(s, slice.wide())} * Slice::alignment;
    auto before = static_cast<std::uint32_t>(start + slice.length());
    for (int first = -1; first < slice.length(); first += team.size()) {
      const int step = first + team.lane();
      const std::uint32_t lanes = lanes_in(s, step);
      const int pairs = step < 0 ? (count_set_bits(lanes) + 1) / 2 : count_set_bits(lanes);
      const std::uint32_t mine = before + team.sum_before(pairs);
      before += team.sum(pairs);
      if (step < slice.length()) words[start + 1 + step] = {lanes, mine};
      if (step >= 0 && step + 1 == slice.length() && lanes == 0)
        slices[s].shape = slice.shape - Slice::length_unit;
    }
  }
};

// Padding is a zero at the base column.
template <class Source>
struct FillSlice {
  enum { most_registers = 40 };
  SliceRows<Source> in;
  SliceStarts starts;
  Span<Slice> slices;
  Span<WordPair> words;
  Span<HighBitsPair> high_bits;
  Span<LowBitsPair> low_bits;
  Span<float> row_sums;
  Span<RowShape<float>> shapes;
  bool ragged;
  Span<double> exact_row_sums;

  // Of a square matrix's row, with its diagonal.
  struct Whole {
    double sum = 0;
    RowShape<float> shape;

    CAIRN_HD void add(bool on_diagonal, double value) {
      sum += value;
      shape.add(on_diagonal, static_cast<float>(value));
    }
    CAIRN_HD void merge(const Whole& other) {
      sum += other.sum;
      shape.merge(other.shape);
    }
  };

  CAIRN_HD static std::uint32_t encode(const Slice& slice, Index column, Rounded value) {
    if (slice.wide()) return column;
    const auto distance = static_cast<std::uint32_t>(column - slice.base);
    if (value.bits == 0) return distance;
    const int lowest = (bits_as<int>(slice.scale) >> 23) + WordDecoder::lowest;
    const std::uint32_t magnitude =
        (value.bits & 0x7FFFFFFFU) - (static_cast<std::uint32_t>(lowest - 1) << 23);
    return (value.bits & 0x80000000U) | (magnitude << (8 - slice.exponent_bits())) | distance;
  }

  CAIRN_HD void write_last_word(const Slice& slice, int lane, std::uint32_t word, Rounded value) const {
    const RaggedStep step(words[slice.first()], lane);
    step.half_of(words) = word;
    if (slice.wide()) step.half_of(high_bits) = value.high();
    if (!low_bits.empty()) step.half_of(low_bits) = value.low;
  }

  // Runs over whole slices, so also for some rows that do not exist.
  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset i) const {
    const Offset s = (i << in.lane_bits) >> 5;
    const int first_lane = static_cast<int>((i << in.lane_bits) & (slice_lanes - 1));
    const Slice slice{starts.of(s, slices[s].wide()), slices[s].shape, slices[s].base, slices[s].scale};
    if (first_lane == 0 && team.leads()) slices[s].start = slice.start;

    const auto row = in.source.row(i < in.rows ? static_cast<Index>(i) : 0);
    const Index length = i < in.rows ? row.length() : 0;
    Whole whole;
    const RowEntry padding{slice.base, 0};
    const auto any_entry = [&](Index e) {
      if constexpr (Source::square) {
        const RowEntry stored = e < length ? row.stored(e) : RowEntry{no_column, 0};
        whole.add(stored.column == row.i, stored.value * in.scale);
        return e < length ? row.off_diagonal(stored) : padding;
      } else {
        return e < length ? row[e] : padding;
      }
    };
    const auto entry = [&](Index e) {
      const RowEntry found = any_entry(e);
      return found.column < in.first_ghost ? found : padding;
    };
    for (const Index pair : team.share(below((slice.length() + (ragged ? 1 : 0)) << in.lane_bits))) {
      const int step = pair >> in.lane_bits;
      const int lane = pair & (in.row_lanes() - 1);
      const Index e = in.exact ? pair : 2 * pair - lane;
      if (ragged && e >= length) continue;
      const RowEntry a = entry(e);
      if (in.exact) {
        const auto bits = bits_as<std::uint64_t>(a.value * in.scale);
        const Offset place = slice.place(step, first_lane + lane);
        words[place] = {static_cast<std::uint32_t>(a.column), static_cast<std::uint32_t>(bits >> 32)};
        low_bits[place] = bits_as<LowBitsPair>(static_cast<std::uint32_t>(bits));
        continue;
      }
      const RowEntry b = entry(e + in.row_lanes());
      const Rounded first(a.value * in.scale);
      const Rounded second(b.value * in.scale);
      const WordPair both{encode(slice, a.column, first), encode(slice, b.column, second)};
      if (ragged && e + in.row_lanes() >= length) {
        write_last_word(slice, first_lane + lane, both.first, first);
        continue;
      }
      const Offset place = ragged ? RaggedStep(words[slice.first() + 1 + step], first_lane + lane).place()
                                  : slice.place(step, first_lane + lane);
      words[place] = both;
      if (slice.wide()) high_bits[place] = {first.high(), second.high()};
      if (!low_bits.empty()) low_bits[place] = {first.low, second.low};
    }
    if constexpr (Source::square) {
      whole = team.merge(whole);
      if (i >= in.rows || !team.leads()) return;
      whole.add(row.last.column == row.i, row.last.value * in.scale);
      const float norm = smaller(whole.shape.norm, FLT_MAX);  // An exact row may pass fp32's range.
      const double sum = fabs(whole.sum) < rounding_of_sum * norm ? 0 : whole.sum;
      // The plan has supposed that the sums are zero. All rows that say otherwise write the same bits.
      if (sum != 0 && !slice.has_sums()) slices[s].shape = slice.shape - Slice::zero_sums;
      if (in.exact) {
        exact_row_sums[i] = sum;
      } else {
        row_sums[i] = static_cast<float>(sum);
        shapes[i] = whole.shape;
      }
    }
  }
};

// Long rows, and few rows, get several lanes each.
int lanes_per_row(const Exec& exec, const Shape& shape, bool square) {
  if (exec.on_host()) return 1;
  const double length = static_cast<double>(shape.entries) / shape.rows;
  const double steps = square ? 40 : 24;
  return power_of_two(larger(length / steps, smaller(length / 8, 6 * lanes_to_fill(shape.rows))));
}

}  // namespace

template <class Source>
std::optional<Sliced> to_sliced(const Exec& exec, const Source& source, const Shape& shape,
                                const Packing& packing) {
  if (shape.rows == 0) return std::nullopt;
  const int lanes = lanes_per_row(exec, shape, Source::square);
  const SliceRows<Source> in{source,
                             shape.rows,
                             std::countr_zero(static_cast<unsigned>(lanes)),
                             packing.scale,
                             lanes_for(shape.rows, shape.entries),
                             packing.first_ghost,
                             packing.values == Values::exact};
  Sliced A{shape.rows, in.lane_bits, {exec, ceil_div(Offset{shape.rows} * lanes, slice_lanes)}};
  const bool may_be_ragged = packing.may_be_ragged && !exec.on_host() && !in.exact;
  Buffer<Offset> sizes(exec, A.slices.size() + 1);
  Buffer<Offset> ragged_sizes(exec, sizes.size());
  Buffer<Index> lengths(exec, may_be_ragged ? shape.rows : 0);
  Buffer<std::uint8_t> has_ghosts =
      zeros<std::uint8_t>(exec, shape.columns > packing.first_ghost ? shape.rows : 0);
  SliceRows<Source> planning = in;
  planning.readers = larger(in.readers, lanes);
  const Offset bytes_read = 12 * shape.entries + 8 * Offset{shape.rows};
  Buffer<SliceExtent> extents(exec, A.slices.size());
  for_each_row(exec, {extents.size(), bytes_read, slice_lanes},
               MeasureSlice<Source>{planning, extents.span(), lengths.span(), has_ghosts.span()});
  const auto totals = for_each(
      exec, {extents.size(), extents.bytes() + A.slices.bytes() + 2 * sizes.bytes()},
      PlanSlice{extents.view(), lanes * in.entries_per_pair(), in.exact, !Source::square || !exec.on_host(),
                A.slices.span(), sizes.span().from(1), ragged_sizes.span().from(1)});
  extents = {};
  const Offset padded = totals[padded_all] * Slice::alignment;
  const Offset weighed = padded + (in.exact ? 0 : totals[padded_wide] * Slice::alignment);
  if (weighed > 2 * (shape.entries + shape.rows) && !packing.despite_padding) return std::nullopt;
  if (totals[padded_all] > INT32_MAX) return std::nullopt;
  if (!has_ghosts.empty()) packing.make_border(has_ghosts.view());
  has_ghosts = {};
  const Offset fewer = totals[ragged_all] * Slice::alignment;
  A.ragged =
      may_be_ragged && fewer <= UINT32_MAX && static_cast<double>(fewer) < 0.85 * static_cast<double>(padded);
  if (A.ragged) sizes = std::move(ragged_sizes);
  add_up_counts(exec, sizes.span());
  const SliceStarts starts{sizes.view(), totals[A.ragged ? ragged_wide : padded_wide]};

  A.words = {exec, A.ragged ? fewer : padded};
  if (A.ragged) {
    for_each_row(exec, {A.slices.size(), lengths.bytes(), Source::square ? 4 : 2},
                 WriteDirectory<Source>{in, starts, A.slices.span(), lengths.view(), A.words.span()});
  }
  lengths = {};
  A.exact = in.exact;
  A.high_bits = {exec, A.exact ? 0 : starts.all_wide * Slice::alignment};
  A.low_bits = {exec, packing.values == Values::rounded ? 0 : A.words.size()};
  A.row_sums = {exec, Source::square && !A.exact ? shape.rows : 0};
  A.exact_row_sums = {exec, Source::square && A.exact ? shape.rows : 0};
  A.shapes = {exec, A.row_sums.size()};
  for_each_row(
      exec,
      {.count = A.slices.size() * in.rows_per_slice(),
       .bytes = bytes_read + A.bytes() + A.low_bits.bytes() + A.shapes.bytes(),
       .lanes = in.readers,
       .short_rows = true},
      FillSlice<Source>{in, starts, A.slices.span(), A.words.span(), A.high_bits.span(), A.low_bits.span(),
                        A.row_sums.span(), A.shapes.span(), A.ragged, A.exact_row_sums.span()});
  return A;
}
template std::optional<Sliced> to_sliced(const Exec&, const OffDiagonalRows&, const Shape&, const Packing&);
template std::optional<Sliced> to_sliced(const Exec&, const SlotRows&, const Shape&, const Packing&);
template std::optional<Sliced> to_sliced(const Exec&, const TransposedRows&, const Shape&, const Packing&);

}  // namespace cairn
