#include "linalg/sparse/slicing_host.hpp"

#include <array>

#include "linalg/exec/host/instruction_sets.hpp"
#include "linalg/exec/host/launch.hpp"

namespace cairn::slicing {
namespace {

template <class T>
using Lanes = std::array<T, slice_lanes>;

// Some entries of each of a slice's rows, turned so that a loop over the rows runs over neighbouring words.
struct Tile {
  static constexpr int most = 32;  // Entries of a row.
  static constexpr int step = 2 * slice_lanes;
  int size = 0;                                   // Whole steps.
  alignas(64) Index columns[most * slice_lanes];  // no_column is padding.
  alignas(64) float values[most * slice_lanes];

  void make_room(int entries) {
    for (; size < entries * slice_lanes; size += step) {
      for (int n = size; n < size + step; ++n) {
        columns[n] = no_column;
        values[n] = -0.0F;  // GCC would store plain zeros with a string instruction, which is slow to start.
      }
    }
  }
  // All bits set for an entry that is neither padding nor a ghost's.
  Index owned(int n, Index first_ghost) const {
    return static_cast<std::uint32_t>(columns[n]) < static_cast<std::uint32_t>(first_ghost) ? -1 : 0;
  }
};

// Of a square matrix's rows. The norms leave out the diagonals.
struct WholeRows {
  Lanes<double> sums{};
  Lanes<float> diagonals{};
  Lanes<float> norms{};
  Lanes<float> largest{};

  WholeRow operator[](int lane) const {
    return {sums[lane], {diagonals[lane], norms[lane] + fabsf(diagonals[lane]), largest[lane]}};
  }
};

// Reads a row's entries from `first` on into its lane. Unless `whole` is null, it gets the sum and the
// diagonal.
template <class Source, class Row>
void read_row(const Row& row, Index first, double scale, int lane, Tile& tile, WholeRows* whole) {
  const int count = smaller(row.length() - first, Tile::most);
  tile.make_room(count);
  double sum = 0;
  const auto see = [&](const RowEntry& stored) {
    if constexpr (Source::square) {
      sum += stored.value * scale;
      if (whole != nullptr && stored.column == row.i)
        whole->diagonals[lane] = static_cast<float>(stored.value * scale);
    }
  };
  for (const int e : below(count)) {
    RowEntry entry;
    if constexpr (Source::square) {
      see(row.stored(first + e));
      entry = row.off_diagonal(row.stored(first + e));
    } else {
      entry = row[first + e];
    }
    tile.columns[e * slice_lanes + lane] = entry.column;
    tile.values[e * slice_lanes + lane] = static_cast<float>(entry.value * scale);
  }
  if constexpr (Source::square) {
    if (first == 0) see(row.last);
    if (whole != nullptr) whole->sums[lane] += sum;
  }
}

// Calls visit(tile, its first step) until the rows of slice s are read, and returns the longest's length.
template <class Source, class Visit>
[[gnu::flatten]] Index for_tiles(const SliceRows<Source>& in, Offset s, WholeRows* whole,
                                 const Visit& visit) {
  const Range<Offset> rows = in.rows_of(s);
  Index longest = 0;
  for (Index first = 0; first == 0 || first < longest; first += Tile::most) {
    Tile tile;
    for (const Offset i : rows) {
      const auto row = in.source.row(static_cast<Index>(i));
      longest = larger(longest, row.length());
      read_row<Source>(row, first, in.scale, static_cast<int>(i - rows.first), tile, whole);
    }
    visit(tile, first / 2);
  }
  return longest;
}

// Of the owned entries. The magnitudes are their bits, which are ordered like them.
struct Bounds {
  static constexpr std::int32_t least_normal = 0x00800000;
  static constexpr std::int32_t infinity = 0x7F800000;
  Index first_column = INT32_MAX;
  Index last_column = 0;
  std::int32_t smallest = infinity;  // Of the normal ones.
  std::int32_t largest = 0;
  Index last_of_all = 0;  // The column, ghosts included.
};

CAIRN_FOR_EACH_INSTRUCTION_SET
Bounds widened(Bounds bounds, const Tile& tile, Index first_ghost) {
  for (int n = 0; n < tile.size; ++n) {
    const Index owned = tile.owned(n, first_ghost);
    const std::int32_t size = bits_as<std::int32_t>(tile.values[n]) & INT32_MAX & owned;
    bounds.first_column = smaller(bounds.first_column, (tile.columns[n] | ~owned) & INT32_MAX);
    bounds.last_column = larger(bounds.last_column, tile.columns[n] & owned);
    bounds.smallest = smaller(bounds.smallest, size < Bounds::least_normal ? Bounds::infinity : size);
    bounds.largest = larger(bounds.largest, size);
    bounds.last_of_all = larger(bounds.last_of_all, tile.columns[n]);
  }
  return bounds;
}

// Writes a tile's steps from `place` on.
CAIRN_FOR_EACH_INSTRUCTION_SET
void write_steps(const Tile& tile, Slice slice, Index first_ghost, Offset place, Sliced& A,
                 WholeRows& whole) {
  for (int first = 0; first < tile.size; first += Tile::step, place += slice_lanes) {
    std::uint32_t words[Tile::step];
    std::uint32_t high[Tile::step];
    std::int32_t low[Tile::step];
    const auto encode_all = [&](const auto& word_of) {
      for (int n = 0; n < Tile::step; ++n) {
        const Index owned = tile.owned(first + n, first_ghost);
        const Rounded value(bits_as<float>(bits_as<std::int32_t>(tile.values[first + n]) & owned));
        words[n] = word_of((tile.columns[first + n] & owned) | (slice.base & ~owned), value);
        high[n] = value.high();
        low[n] = value.low;
      }
    };
    if (slice.wide()) {
      encode_all([](Index column, Rounded /*value*/) { return column; });
    } else {
      encode_all([&](Index column, Rounded value) { return encode(slice, column, value); });
    }
    const auto pair_up = [&](const auto* halves, auto pairs) {
      for (int lane = 0; lane < slice_lanes; ++lane) {
        pairs[place + lane].first = halves[lane];
        pairs[place + lane].second = halves[slice_lanes + lane];
      }
    };
    pair_up(words, A.words.span());
    if (slice.wide()) pair_up(high, A.high_bits.span());
    if (!A.low_bits.empty()) pair_up(low, A.low_bits.span());
    for (int lane = 0; lane < slice_lanes; ++lane) {
      const float a = fabsf(tile.values[first + lane]);
      const float b = fabsf(tile.values[first + slice_lanes + lane]);
      whole.norms[lane] += a + b;
      whole.largest[lane] = larger(whole.largest[lane], larger(a, b));
    }
  }
}

template <class Source>
SliceExtent measure_slice(const SliceRows<Source>& in, Offset s, Span<std::uint8_t> has_ghosts) {
  Bounds bounds;
  const Index longest = for_tiles(in, s, nullptr, [&](const Tile& tile, int /*step*/) {
    bounds = widened(bounds, tile, in.first_ghost);
    for (const int n : below(bounds.last_of_all >= in.first_ghost ? tile.size : 0)) {
      if (tile.columns[n] >= in.first_ghost) has_ghosts[s * slice_lanes + n % slice_lanes] = 1;
    }
  });
  const auto exponent = [](std::int32_t bits) {
    return static_cast<std::uint8_t>(Rounded(bits_as<float>(bits)).exponent());
  };
  return {.longest = longest,
          .first_column = bounds.first_column,
          .last_column = bounds.last_column,
          .lowest = exponent(bounds.smallest),
          .highest = exponent(bounds.largest),
          .bordered = bounds.last_of_all >= in.first_ghost};
}

template <class Source>
void fill_slice(const SliceRows<Source>& in, Offset s, const SliceStarts& starts, Sliced& A) {
  Slice& slice = A.slices.span()[s];
  slice.start = starts.of(s, slice.wide());
  WholeRows whole;
  for_tiles(in, s, &whole, [&](const Tile& tile, int step) {
    write_steps(tile, slice, in.first_ghost, slice.place(step, 0), A, whole);
  });
  for (const Offset i : Source::square ? in.rows_of(s) : Range<Offset>{}) {
    const WholeRow row = whole[static_cast<int>(i % slice_lanes)];
    A.row_sums.span()[i] = static_cast<float>(row.true_sum());
    A.shapes.span()[i] = row.shape;
  }
}

}  // namespace

template <class Source>
void OnHost<Source>::measure(Span<SliceExtent> extents, Span<std::uint8_t> has_ghosts) const {
  host_launch::launch_rows({extents.size, 0, slice_lanes}, [&](SerialTeam /*team*/, Offset s) {
    extents[s] = measure_slice(in, s, has_ghosts);
  });
}

template <class Source>
void OnHost<Source>::fill(const SliceStarts& starts, Sliced& A) const {
  host_launch::launch_rows({A.slices.size(), 0, slice_lanes},
                           [&](SerialTeam /*team*/, Offset s) { fill_slice(in, s, starts, A); });
}

template struct OnHost<OffDiagonalRows>;
template struct OnHost<SlotRows>;
template struct OnHost<TransposedRows>;

}  // namespace cairn::slicing
