#include "drivers/problems/stencil.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

namespace cairn {
namespace {

// `by_distance` holds the values of the steps that move along 0, 1, ... axes.
Stencil isotropic(const std::vector<double>& by_distance) {
  Stencil stencil;
  for (Global k = 0; k < 27; ++k) {
    const Triple step{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
    const Global distance = std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]);
    if (distance >= std::ssize(by_distance)) continue;
    stencil.values[stencil.steps.size()] = by_distance[distance];
    stencil.steps.push_back(step);
  }
  return stencil;
}

// The pairs of a point of `box` and a step that stays in the grid.
double couplings(const Grid& grid, const Box& box, const Stencil& stencil) {
  double count = 0;
  for (const Triple& step : stencil.steps) {
    Box reached;
    for (int axis = 0; axis < 3; ++axis) {
      const Global first = box.first[axis] + step[axis];
      const Global end = std::min(first + box.extent[axis], grid.points()[axis]);
      reached.extent[axis] = std::max<Global>(0, end - std::max<Global>(0, first));
    }
    count += reached.volume();
  }
  return count;
}

bool contains(const Box& box, const Triple& point) {
  for (int axis = 0; axis < 3; ++axis) {
    if (point[axis] < box.first[axis] || point[axis] >= box.first[axis] + box.extent[axis]) return false;
  }
  return true;
}

// Insertion sort: rows are short, and out of order only where they reach into another rank's box.
void sort_row(Global* columns, double* values, int count) {
  for (int next = 1; next < count; ++next) {
    for (int k = next; k > 0 && columns[k] < columns[k - 1]; --k) {
      std::swap(columns[k], columns[k - 1]);
      std::swap(values[k], values[k - 1]);
    }
  }
}

// Works by lines: the points of one rank's box that share y and z.
class Assembler {
 public:
  Assembler(const Grid& grid, const Box& box, const Stencil& stencil)
      : grid_(grid), box_(box), stencil_(stencil), first_row_(grid.first_row(box)), core_(box) {
    for (int axis = 0; axis < 3; ++axis) {
      core_.first[axis] += 1;
      core_.extent[axis] -= 2;
    }
    for (const Triple& step : stencil.steps) {
      shifts_.push_back(step[0] + box.extent[0] * (step[1] + box.extent[1] * step[2]));
    }
  }

  Offset count_line(Offset line) const {
    if (!stencil_.drop_zeros) {
      return static_cast<Offset>(couplings(grid_, {start_of(line), {box_.extent[0], 1, 1}}, stencil_));
    }
    std::array<Global, 27> columns;
    Stencil::Values values;
    Offset count = 0;
    for_each_point(line, [&](const Triple& point, Offset row, const Stencil::Values& weights) {
      count += write_row(point, row, weights, columns.data(), values.data());
    });
    return count;
  }

  void fill_line(Offset line, Offset at, LocalRows& A) const {
    for_each_point(line, [&](const Triple& point, Offset row, const Stencil::Values& weights) {
      at += write_row(point, row, weights, A.columns.data() + at, A.values.data() + at);
      A.offsets[row + 1] = at;
    });
  }

 private:
  Triple start_of(Offset line) const {
    return {box_.first[0], box_.first[1] + line % box_.extent[1], box_.first[2] + line / box_.extent[1]};
  }

  template <class Visit>
  void for_each_point(Offset line, Visit visit) const {
    Stencil::Values weights = stencil_.values;
    Triple point = start_of(line);
    for (Offset i = 0; i < box_.extent[0]; ++i, ++point[0]) {
      if (stencil_.values_at) stencil_.values_at(point, weights);
      visit(point, line * box_.extent[0] + i, weights);
    }
  }

  // Returns the number of entries.
  int write_row(const Triple& point, Offset row, const Stencil::Values& weights, Global* columns,
                double* values) const {
    const bool inner = contains(core_, point);
    int count = 0;
    for (std::size_t k = 0; k < shifts_.size(); ++k) {
      if (stencil_.drop_zeros && weights[k] == 0) continue;
      Global column = first_row_ + row + shifts_[k];
      if (!inner) {
        const Triple& step = stencil_.steps[k];
        const Triple neighbour{point[0] + step[0], point[1] + step[1], point[2] + step[2]};
        if (!contains({{}, grid_.points()}, neighbour)) continue;
        if (!contains(box_, neighbour)) column = grid_.row(neighbour);
      }
      columns[count] = column;
      values[count++] = weights[k];
    }
    if (!inner) sort_row(columns, values, count);
    return count;
  }

  const Grid& grid_;
  Box box_;
  const Stencil& stencil_;
  Global first_row_;
  Box core_;                    // The points whose neighbours are all in the box.
  std::vector<Global> shifts_;  // What each step adds to the row inside the box.
};

}  // namespace

Stencil seven_point(double centre, const std::array<double, 3>& along_axis) {
  Stencil stencil = isotropic({centre, 0});
  for (int axis = 0; axis < 3; ++axis) stencil.values[2 - axis] = stencil.values[4 + axis] = along_axis[axis];
  return stencil;
}

Stencil twenty_seven_point(double centre, double face, double edge, double corner) {
  return isotropic({centre, face, edge, corner});
}

ShareSize share_size(const Grid& grid, int rank, const Stencil& stencil) {
  const Box box = grid.box(rank);
  return {box.volume(), couplings(grid, box, stencil)};
}

LocalRows assemble(const Grid& grid, int rank, const Stencil& stencil) {
  // Rank 0 has the largest box, so all ranks agree on this.
  if (const double most = grid.box(0).volume(); most > std::numeric_limits<Index>::max()) {
    throw Error(Fault::out_of_memory,
                fmt::format("{:.3g} rows on one rank pass the limit of 2^31 - 1", most));
  }
  const Box box = grid.box(rank);
  const Assembler assembler(grid, box, stencil);
  const Offset lines = box.extent[1] * box.extent[2];

  Array<Offset> starts(lines + 1);
  starts[0] = 0;
#pragma omp parallel for schedule(static)
  for (Offset line = 0; line < lines; ++line) starts[line + 1] = assembler.count_line(line);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  LocalRows A;
  A.global_rows = grid.points()[0] * grid.points()[1] * grid.points()[2];
  A.first_row = grid.first_row(box);
  A.offsets.resize(lines * box.extent[0] + 1);
  A.columns.resize(starts.back());
  A.values.resize(starts.back());
#pragma omp parallel for schedule(static)
  for (Offset line = 0; line < lines; ++line) assembler.fill_line(line, starts[line], A);
  return A;
}

}  // namespace cairn
