// Lines: paths of points that are coupled much more strongly to each other than to the rest.
#pragma once

#include "linalg/sparse/csr.hpp"

namespace cairn {

inline constexpr Index no_link = -1;

// A point's neighbours on its line, in no order. Links are mutual.
struct alignas(8) LineLinks {
  Index to[2];

  CAIRN_HD int count() const { return (to[0] != no_link ? 1 : 0) + (to[1] != no_link ? 1 : 0); }
  // The side that leads on, for a walk that came from `previous`; no_link at the start of a line.
  CAIRN_HD int side_after(Index previous) const { return to[0] == previous ? 1 : 0; }
};

struct Lines {
  Buffer<LineLinks> links;  // A point that is on no line has none.
  Buffer<Index> heads;      // Each line's first point, by ascending length and then by number.
  Buffer<Index> lengths;
};

// Links two of a rank's own points if each is one of the other's two strongest couplings, and `contrast`
// times as strong as the third. For an unsymmetric matrix, a coupling's strength counts both directions.
Buffer<LineLinks> strongest_links(const Exec& exec, const Csr& A, double contrast, bool symmetric);

// Rings and paths of more than `longest` points are cut into shorter lines.
Lines trace_lines(const Exec& exec, Buffer<LineLinks> links, Index longest);

}  // namespace cairn
