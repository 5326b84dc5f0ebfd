// The semi-structured grid after refinement: which rank owns a cell, and which row it is.
#pragma once

#include <optional>

#include "drivers/amg2006/parts.hpp"
#include "linalg/exec/types.hpp"

namespace cairn::amg2006 {

struct Box {
  Cell low{};
  Cell size{};

  bool contains(const Cell& cell) const {
    for (int d = 0; d < 3; ++d) {
      if (cell[d] < low[d] || cell[d] >= low[d] + size[d]) return false;
    }
    return true;
  }
  Global cells() const { return size[0] * size[1] * size[2]; }
};

// The flags -r, -P and -b. Each refines the grid; -P also cuts it among ranks, and -b inside a rank.
struct Refinement {
  Cell refine{1, 1, 1};
  Cell ranks{1, 1, 1};
  Cell blocks{1, 1, 1};
};

// A box that one rank owns. Its cells are consecutive rows, x fastest.
struct Patch {
  int part = 0;
  Box box;
  Global first_row = 0;
};

struct Location {
  int part = 0;
  Cell cell{};
  Global row = 0;
};

// Rows are numbered by rank, part, block, box and cell. Nothing here grows with the rank count.
class Layout {
 public:
  // Throws Error if the boxes do not fit together or cannot be cut evenly.
  Layout(Parts input, const Refinement& refinement);

  const Parts& input() const { return input_; }
  Box refined(const InputBox& box) const;
  Global ranks() const { return input_.pools * ranks_a_pool(); }
  Global first_row(int rank) const;
  Global rows(int rank) const { return pools_[rank / ranks_a_pool()].rows_per_rank; }
  // No fewer than the rank's entries.
  double entry_bound(int rank) const;
  std::vector<Patch> patches(int rank) const;
  // The cell itself if the part holds it, else the cell that it is in a neighbouring part, if any.
  std::optional<Location> locate(int part, const Cell& cell) const;

 private:
  struct Pool {
    Global first_row = 0;
    Global rows_per_rank = 0;
  };
  struct CutBox {
    Box whole;
    Cell patch_size{};
    Global offset = 0;  // Rows of the part's earlier boxes in one block.
  };
  struct CutPart {
    std::vector<CutBox> boxes;
    Global offset = 0;  // Rows of earlier parts on one rank.
    Global rows_per_block = 0;
  };

  Global ranks_a_pool() const { return Box{.size = cuts_.ranks}.cells(); }
  Global blocks() const { return Box{.size = cuts_.blocks}.cells(); }
  CutPart cut(const Part& part) const;
  void check_boxes(const Part& part) const;
  std::optional<Location> locate_inside(int part, const Cell& cell) const;

  Parts input_;
  Refinement cuts_;
  Cell scale_{};
  std::vector<CutPart> parts_;
  std::vector<Pool> pools_;
};

// The n-th cell of a grid of this size, x fastest, and the reverse.
inline Cell nth_cell(Global n, const Cell& size) {
  return {n % size[0], n / size[0] % size[1], n / (size[0] * size[1])};
}
inline Global position(const Cell& cell, const Cell& size) {
  return cell[0] + size[0] * (cell[1] + size[1] * cell[2]);
}
inline Cell plus(const Cell& a, const Cell& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Cell minus(const Cell& a, const Cell& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

}  // namespace cairn::amg2006
