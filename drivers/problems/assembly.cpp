#include "drivers/problems/assembly.hpp"

#include "drivers/problems/formulas.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// The points that one point is coupled to, ascending, each with the step that leads to it.
struct Neighbours {
  int count = 0;
  std::array<Global, 27> number;
  std::array<int, 27> step;

  CAIRN_HD void append(Global new_number, int new_step) {
    number[count] = new_number;
    step[count++] = new_step;
  }

  // Insertion sort: the steps are out of order only where they reach into another rank's box.
  CAIRN_HD void sort() {
    for (int next = 1; next < count; ++next) {
      const Global moved_number = number[next];
      const int moved_step = step[next];
      int k = next;
      for (; k > 0 && number[k - 1] > moved_number; --k) {
        number[k] = number[k - 1];
        step[k] = step[k - 1];
      }
      number[k] = moved_number;
      step[k] = moved_step;
    }
  }
};

// A rank's points and their neighbours.
struct Lattice {
  Grid grid;
  Box box;
  Global first;  // The number of the rank's first point.
  Stencil stencil;
  // Of a shuffled grid: each numbered point's place in the grid's natural order, and the inverse.
  Span<const std::uint32_t> place_of_number;
  Span<const Index> number_of_place;

  CAIRN_HD Box whole() const { return {{}, grid.points()}; }

  CAIRN_HD Triple point(Offset i) const {
    return stencil.shuffled ? whole().point(static_cast<Index>(place_of_number[first + i]))
                            : box.point(static_cast<Index>(i));
  }

  CAIRN_HD Global number(const Triple& p) const {
    if (stencil.shuffled) return number_of_place[whole().number(p)];
    return box.contains(p) ? first + box.number(p) : grid.row(p);
  }

  // Whether all 26 neighbours of p are in the box, at fixed distances from its number.
  CAIRN_HD bool is_inner(const Triple& p) const {
    return !stencil.shuffled && box.contains({p[0] - 1, p[1] - 1, p[2] - 1}) &&
           box.contains({p[0] + 1, p[1] + 1, p[2] + 1});
  }

  // Of the rank's i-th point. `values` matter only with drop_zeros.
  CAIRN_HD void find_neighbours(Offset i, const Triple& p, const Stencil::Values& values,
                                Neighbours& found) const {
    const bool inner = is_inner(p);
    for (int k = 0; k < stencil.size; ++k) {
      const Stencil::Step& step = stencil.steps[k];
      if (stencil.drop_zeros && values[k] == 0) continue;
      if (inner) {
        found.append(first + i + step[0] + box.extent[0] * (step[1] + box.extent[1] * step[2]), k);
        continue;
      }
      const Triple q{p[0] + step[0], p[1] + step[1], p[2] + step[2]};
      if (whole().contains(q)) found.append(number(q), k);
    }
    if (!inner) found.sort();
  }
};

struct CountEntries {
  Lattice lattice;
  Span<Offset> offsets;

  CAIRN_HD void operator()(Offset i) const {
    const Stencil& stencil = lattice.stencil;
    const Triple p = lattice.point(i);
    Offset count = stencil.size;
    if (stencil.drop_zeros || !lattice.is_inner(p)) {
      Stencil::Values room;
      Neighbours neighbours;
      lattice.find_neighbours(i, p,
                              stencil.drop_zeros
                                  ? formulas::values_at(stencil, lattice.grid.points(), p, 0, 0, room)
                                  : stencil.values,
                              neighbours);
      count = neighbours.count;
    }
    for (int a = 0; a < stencil.unknowns; ++a)
      offsets[i * stencil.unknowns + a + 1] = count * stencil.unknowns;
  }
};

template <class Column>
struct WriteEntries {
  Lattice lattice;
  Span<const Offset> offsets;
  Span<Column> columns;
  Span<double> values;

  CAIRN_HD void operator()(Offset i) const {
    const int unknowns = lattice.stencil.unknowns;
    const Triple p = lattice.point(i);
    Stencil::Values room;
    Neighbours neighbours;
    for (int pair = 0; pair < unknowns * unknowns; ++pair) {
      const int a = pair / unknowns;
      const int b = pair % unknowns;
      const Stencil::Values& weights =
          formulas::values_at(lattice.stencil, lattice.grid.points(), p, a, b, room);
      if (pair == 0) lattice.find_neighbours(i, p, weights, neighbours);
      Offset at = offsets[i * unknowns + a] + b;
      for (int k = 0; k < neighbours.count; ++k, at += unknowns) {
        columns[at] = static_cast<Column>(neighbours.number[k] * unknowns + b);
        values[at] = weights[neighbours.step[k]];
      }
    }
  }
};

constexpr Index hash_values = 1 << 24;

struct HashPlaces {
  Span<Index> keys;

  CAIRN_HD void operator()(Offset i) const { keys[i] = static_cast<Index>(hashed_unit(i) * hash_values); }
};

struct InvertOrder {
  Span<const std::uint32_t> order;
  Span<Index> inverse;

  CAIRN_HD void operator()(Offset i) const { inverse[order[i]] = static_cast<Index>(i); }
};

struct FillRightHandSide {
  RightHandSide kind;
  Global first_row;
  Span<double> b;

  CAIRN_HD void operator()(Offset i) const {
    b[i] = kind == RightHandSide::ones ? 1 : hashed_unit(first_row + i);
  }
};

class Assembler {
 public:
  Assembler(const Exec& exec, const Grid& grid, int rank, const Stencil& stencil)
      : exec_(exec), lattice_{grid, grid.box(rank), 0, stencil} {
    // Rank 0 has the largest box, so all ranks agree on this.
    if (grid.box(0).volume() * stencil.unknowns > INT32_MAX) {
      throw Error(Fault::out_of_memory, "the rows of one rank pass the limit of 2^31 - 1");
    }
    lattice_.first = grid.first_row(lattice_.box);
    points_ = static_cast<Offset>(lattice_.box.volume());
    if (stencil.shuffled) shuffle();
  }

  RowShare share() const {
    const Triple& n = lattice_.grid.points();
    const int unknowns = lattice_.stencil.unknowns;
    return {n[0] * n[1] * n[2] * unknowns, lattice_.first * unknowns, points_ * unknowns};
  }

  // Returns the number of entries.
  Offset make_offsets(Span<Offset> offsets) const {
    set_zero(exec_, offsets.first(1));
    for_each(exec_, {points_, offsets.bytes()}, CountEntries{lattice_, offsets});
    return counts_to_offsets(exec_, offsets);
  }

  template <class Column>
  void make_entries(Span<const Offset> offsets, Span<Column> columns, Span<double> values) const {
    for_each(exec_, {points_, offsets.bytes() + columns.bytes() + values.bytes()},
             WriteEntries<Column>{lattice_, offsets, columns, values});
  }

 private:
  // A rank's rows may couple to any point, so each rank orders the whole grid.
  void shuffle() {
    if (lattice_.whole().volume() > INT32_MAX) {
      throw Error(Fault::bad_input, "a shuffled grid has at most 2^31 - 1 points");
    }
    Buffer<Index> keys(exec_, share().global_rows);
    for_each(exec_, {keys.size(), keys.bytes()}, HashPlaces{keys.span()});
    place_of_number_ = sort_keys(exec_, keys, hash_values - 1);
    number_of_place_ = std::move(keys);
    for_each(exec_, {number_of_place_.size(), 2 * number_of_place_.bytes()},
             InvertOrder{place_of_number_.view(), number_of_place_.span()});
    lattice_.place_of_number = place_of_number_.view();
    lattice_.number_of_place = number_of_place_.view();
  }

  const Exec& exec_;
  Lattice lattice_;
  Offset points_ = 0;
  Buffer<std::uint32_t> place_of_number_;
  Buffer<Index> number_of_place_;
};

template <class T>
Span<T> span_of(Array<T>& values) {
  return {values.data(), static_cast<Offset>(values.size())};
}

}  // namespace

PlacedRows assemble(const Exec& exec, const Grid& grid, int rank, const Stencil& stencil) {
  const Assembler assembler(exec, grid, rank, stencil);
  PlacedRows A{assembler.share(), {exec, assembler.share().rows + 1}};
  const Offset entries = assembler.make_offsets(A.offsets.span());
  A.values = {exec, entries};
  if (A.share.global_rows <= INT32_MAX) {
    A.narrow_columns = {exec, entries};
    assembler.make_entries(A.offsets.view(), A.narrow_columns.span(), A.values.span());
  } else {
    A.wide_columns = {exec, entries};
    assembler.make_entries(A.offsets.view(), A.wide_columns.span(), A.values.span());
  }
  return A;
}

LocalRows assemble(const Grid& grid, int rank, const Stencil& stencil) {
  Ledger ledger;
  const std::unique_ptr<Exec> host = make_host_exec(ledger);
  const Assembler assembler(*host, grid, rank, stencil);
  const RowShare share = assembler.share();
  LocalRows A{share.global_rows, share.first_row, Array<Offset>(share.rows + 1)};
  const Offset entries = assembler.make_offsets(span_of(A.offsets));
  A.columns.resize(entries);
  A.values.resize(entries);
  assembler.make_entries(span_of(A.offsets), span_of(A.columns), span_of(A.values));
  return A;
}

void fill_right_hand_side(const Exec& exec, RightHandSide kind, Global first_row, Span<double> b) {
  for_each(exec, {b.size, b.bytes()}, FillRightHandSide{kind, first_row, b});
}

}  // namespace cairn
