#include "drivers/amg2006/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cairn/error.hpp"
#include "drivers/amg2006/statement.hpp"

namespace cairn::amg2006 {
namespace {

constexpr double max_scale = 1e6;
constexpr double max_ranks = std::numeric_limits<int>::max();
constexpr double max_rows_per_rank = std::numeric_limits<Index>::max();

double volume(const Cell& size) { return 1.0 * size[0] * size[1] * size[2]; }

bool overlap(const Box& a, const Box& b) {
  for (int d = 0; d < 3; ++d) {
    if (a.low[d] >= b.low[d] + b.size[d] || b.low[d] >= a.low[d] + a.size[d]) return false;
  }
  return true;
}

void require_rows_fit(double rows) {
  if (rows <= max_rows_per_rank) return;
  throw Error(Fault::bad_input,
              fmt::format("a rank would own {:.3g} rows or more, and the limit is 2^31 - 1; "
                          "lower -r or -b, and use more ranks",
                          rows));
}

Cell scale_of(const Refinement& cuts, const Parts& input) {
  Cell scale{};
  for (int d = 0; d < 3; ++d) {
    const double m = volume({cuts.refine[d], cuts.ranks[d], cuts.blocks[d]});
    if (m > max_scale)
      throw Error(Fault::bad_input, "-r, -P and -b may refine a direction at most 10^6 times");
    if (d >= input.dimensions && m != 1) {
      throw Error(Fault::bad_input, fmt::format("{} has {} dimensions, so -r, -P and -b must be 1 in {}",
                                                input.source, input.dimensions, "xyz"[d]));
    }
    scale[d] = static_cast<Global>(m);
  }
  if (volume(cuts.ranks) * input.pools > max_ranks)
    throw Error(Fault::bad_input, "-P asks for too many ranks");
  return scale;
}

}  // namespace

Layout::Layout(Parts input, const Refinement& refinement)
    : input_(std::move(input)), cuts_(refinement), scale_(scale_of(cuts_, input_)), pools_(input_.pools) {
  for (const Part& part : input_.parts) {
    check_boxes(part);
    Global& rows = pools_[part.pool].rows_per_rank;
    CutPart& added = parts_.emplace_back(cut(part));
    added.offset = rows;
    require_rows_fit(rows + volume(cuts_.blocks) * added.rows_per_block);
    rows += blocks() * added.rows_per_block;
  }
  for (int p = 1; p < input_.pools; ++p) {
    pools_[p].first_row = pools_[p - 1].first_row + ranks_a_pool() * pools_[p - 1].rows_per_rank;
  }
}

Box Layout::refined(const InputBox& box) const {
  Box result;
  for (int d = 0; d < 3; ++d) {
    const auto scaled = [&](const Corner& c) {
      return scale_[d] * c.cell[d] + (c.high[d] ? scale_[d] - 1 : 0);
    };
    result.low[d] = scaled(box.low);
    result.size[d] = scaled(box.high) - result.low[d] + 1;
  }
  return result;
}

void Layout::check_boxes(const Part& part) const {
  const auto require_cells = [&](const InputBox& box) {
    if (std::ranges::min(refined(box).size) < 1)
      refuse_line(input_.source, box.line, "the box ends before it begins");
  };
  for (const InputBox& box : part.boxes) require_cells(box);
  for (const Override& change : part.overrides) require_cells(change.box);
  for (const Neighbour& neighbour : part.neighbours) {
    require_cells(neighbour.here);
    if (refined(neighbour.here).size != refined(neighbour.there).size) {
      refuse_line(input_.source, neighbour.here.line, "the two boxes differ in shape once refined");
    }
  }
}

Layout::CutPart Layout::cut(const Part& part) const {
  CutPart result;
  for (const InputBox& given : part.boxes) {
    CutBox box{.whole = refined(given), .offset = result.rows_per_block};
    if (std::ranges::any_of(result.boxes,
                            [&](const CutBox& other) { return overlap(box.whole, other.whole); })) {
      refuse_line(input_.source, given.line, "the box overlaps an earlier box of its part");
    }
    for (int d = 0; d < 3; ++d) {
      const Global pieces = cuts_.ranks[d] * cuts_.blocks[d];
      if (box.whole.size[d] % pieces != 0) {
        refuse_line(input_.source, given.line,
                    "the box cannot be cut evenly: let it run from a '-' to a '+'");
      }
      box.patch_size[d] = box.whole.size[d] / pieces;
    }
    require_rows_fit(volume(box.patch_size));
    result.rows_per_block += Box{.size = box.patch_size}.cells();
    result.boxes.push_back(box);
  }
  return result;
}

Global Layout::first_row(int rank) const {
  const Pool& pool = pools_[rank / ranks_a_pool()];
  return pool.first_row + rank % ranks_a_pool() * pool.rows_per_rank;
}

double Layout::entry_bound(int rank) const {
  double entries = 0;
  for (std::size_t p = 0; p < parts_.size(); ++p) {
    if (input_.parts[p].pool != rank / ranks_a_pool()) continue;
    entries += volume(cuts_.blocks) * parts_[p].rows_per_block * input_.parts[p].stencil.size();
  }
  return entries;
}

std::vector<Patch> Layout::patches(int rank) const {
  const Cell brick = nth_cell(rank % ranks_a_pool(), cuts_.ranks);
  std::vector<Patch> patches;
  Global row = first_row(rank);
  for (int p = 0; p < std::ssize(parts_); ++p) {
    if (input_.parts[p].pool != rank / ranks_a_pool()) continue;
    for (const Global b : below(blocks())) {
      const Cell block = nth_cell(b, cuts_.blocks);
      for (const CutBox& box : parts_[p].boxes) {
        Box mine{box.whole.low, box.patch_size};
        for (int d = 0; d < 3; ++d) mine.low[d] += (brick[d] * cuts_.blocks[d] + block[d]) * mine.size[d];
        patches.push_back({p, mine, row});
        row += mine.cells();
      }
    }
  }
  return patches;
}

std::optional<Location> Layout::locate_inside(int part, const Cell& cell) const {
  const CutPart& cut = parts_[part];
  const auto box = std::ranges::find_if(cut.boxes, [&](const CutBox& b) { return b.whole.contains(cell); });
  if (box == cut.boxes.end()) return std::nullopt;
  Cell inside = minus(cell, box->whole.low);
  Cell brick{};
  Cell block{};
  for (int d = 0; d < 3; ++d) {
    const Global piece = inside[d] / box->patch_size[d];
    brick[d] = piece / cuts_.blocks[d];
    block[d] = piece % cuts_.blocks[d];
    inside[d] %= box->patch_size[d];
  }
  const Pool& pool = pools_[input_.parts[part].pool];
  return Location{part, cell,
                  pool.first_row + position(brick, cuts_.ranks) * pool.rows_per_rank + cut.offset +
                      position(block, cuts_.blocks) * cut.rows_per_block + box->offset +
                      position(inside, box->patch_size)};
}

std::optional<Location> Layout::locate(int part, const Cell& cell) const {
  if (const std::optional<Location> found = locate_inside(part, cell)) return found;
  for (const Neighbour& neighbour : input_.parts[part].neighbours) {
    const Box here = refined(neighbour.here);
    if (!here.contains(cell)) continue;
    return locate_inside(neighbour.part, plus(minus(cell, here.low), refined(neighbour.there).low));
  }
  return std::nullopt;
}

}  // namespace cairn::amg2006
