#include "linalg/sparse/slicing.hpp"

#include <bit>
#include <cfloat>

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/slicing_host.hpp"

namespace cairn {
namespace {

using namespace slicing;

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
    WholeRow whole;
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
      const double sum = whole.true_sum();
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
  if (exec.on_host()) {
    exec.ledger().book_kernel(bytes_read);
    OnHost<Source>{in}.measure(extents.span(), has_ghosts.span());
  } else {
    for_each_row(exec, {extents.size(), bytes_read, slice_lanes},
                 MeasureSlice<Source>{planning, extents.span(), lengths.span(), has_ghosts.span()});
  }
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
  const Offset bytes = bytes_read + A.bytes() + A.low_bits.bytes() + A.shapes.bytes();
  if (exec.on_host()) {
    exec.ledger().book_kernel(bytes);
    OnHost<Source>{in}.fill(starts, A);
    return A;
  }
  for_each_row(
      exec,
      {.count = A.slices.size() * in.rows_per_slice(),
       .bytes = bytes,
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
