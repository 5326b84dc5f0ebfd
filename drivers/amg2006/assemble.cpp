#include <algorithm>
#include <cmath>
#include <numeric>

#include "drivers/amg2006/semi_structured.hpp"

namespace cairn::amg2006 {
namespace {

Global index_sum(const Cell& cell) { return cell[0] + cell[1] + cell[2]; }
double cosine(int part, Global sum) { return (part + 1) * std::cos(sum / 10.0); }

// Works by lines: the cells of a patch that share y and z. Most couplings stay in their patch, where
// a column is the row plus a constant and u comes from a table; only the others ask the layout.
class PatchRows {
 public:
  PatchRows(const Layout& layout, const Patch& patch, Global first_row_of_rank)
      : layout_(layout),
        patch_(patch),
        part_(layout.input().parts[patch.part]),
        first_(patch.first_row - first_row_of_rank) {
    for (const Override& change : part_.overrides) overridden_.push_back(layout.refined(change.box));
    for (const Global sum : below(index_sum(patch.box.size)))
      u_.push_back(cosine(patch.part, index_sum(patch.box.low) + sum));
  }

  Offset lines() const { return patch_.box.size[1] * patch_.box.size[2]; }

  // Leaves each row's length in offsets[row + 1].
  void count_line(Offset line, LocalRows& A) const {
    for_each_cell(line, [&](const Cell& cell, Offset row) {
      A.offsets[row + 1] = std::ranges::count_if(part_.stencil, [&](const StencilEntry& entry) {
        const Cell target = plus(cell, entry.offset);
        return patch_.box.contains(target) || layout_.locate(patch_.part, target).has_value();
      });
    });
  }

  void fill_line(Offset line, Load load, LinearSystem& system) const {
    for_each_cell(line, [&](const Cell& cell, Offset row) {
      const double product = fill_row(cell, system.A.offsets[row], system.A);
      system.b[row] = load == Load::cosine ? product : 1;
    });
  }

 private:
  template <class Visit>
  void for_each_cell(Offset line, Visit visit) const {
    const Offset start = line * patch_.box.size[0];
    Cell cell = plus(patch_.box.low, nth_cell(start, patch_.box.size));
    for (Offset i = 0; i < patch_.box.size[0]; ++i, ++cell[0]) visit(cell, first_ + start + i);
  }

  double value(const Cell& cell, int entry) const {
    for (std::size_t k = overridden_.size(); k-- > 0;) {
      if (part_.overrides[k].entry == entry && overridden_[k].contains(cell)) return part_.overrides[k].value;
    }
    return part_.stencil[entry].value;
  }

  // Returns the row's product with u.
  double fill_row(const Cell& cell, Offset at, LocalRows& A) const {
    double product = 0;
    for (int entry = 0; entry < std::ssize(part_.stencil); ++entry) {
      const auto add = [&](Global column, double u) {
        A.columns[at] = column;
        A.values[at] = value(cell, entry);
        product += A.values[at++] * u;
      };
      const Cell target = plus(cell, part_.stencil[entry].offset);
      if (patch_.box.contains(target)) {
        const Cell inside = minus(target, patch_.box.low);
        add(patch_.first_row + position(inside, patch_.box.size), u_[index_sum(inside)]);
      } else if (const std::optional<Location> found = layout_.locate(patch_.part, target)) {
        add(found->row, cosine(found->part, index_sum(found->cell)));
      }
    }
    return product;
  }

  const Layout& layout_;
  Patch patch_;
  const Part& part_;
  Offset first_;                 // The patch's first row among the rank's.
  std::vector<Box> overridden_;  // One for each of the part's overrides.
  std::vector<double> u_;        // By the sum of a cell's indices inside the patch.
};

// One team of threads for all patches, with no barrier between them: -b can make very many.
template <class Visit>
void for_each_line(const std::vector<PatchRows>& patches, Visit visit) {
#pragma omp parallel
  for (const PatchRows& patch : patches) {
    const Offset lines = patch.lines();
#pragma omp for schedule(static) nowait
    for (Offset line = 0; line < lines; ++line) visit(patch, line);
  }
}

}  // namespace

LinearSystem assemble(const Layout& layout, int rank, Load load) {
  LinearSystem system;
  LocalRows& A = system.A;
  const int last_rank = static_cast<int>(layout.ranks()) - 1;
  A.global_rows = layout.first_row(last_rank) + layout.rows(last_rank);
  A.first_row = layout.first_row(rank);
  std::vector<PatchRows> patches;
  for (const Patch& patch : layout.patches(rank)) patches.emplace_back(layout, patch, A.first_row);

  A.offsets.resize(layout.rows(rank) + 1);
  for_each_line(patches, [&](const PatchRows& patch, Offset line) { patch.count_line(line, A); });
  std::partial_sum(A.offsets.begin(), A.offsets.end(), A.offsets.begin());

  A.columns.resize(A.entries());
  A.values.resize(A.entries());
  system.b.resize(A.rows());
  for_each_line(patches, [&](const PatchRows& patch, Offset line) { patch.fill_line(line, load, system); });
  return system;
}

}  // namespace cairn::amg2006
