// What is left of a matrix for an error that the line smoother has made smooth along its lines.
#pragma once

#include "relax/lines.hpp"

namespace cairn {

// In an element that is thin in one direction, a point has a positive coupling to each neighbour in its
// layer, and negative ones to that neighbour's links. For such an error, only the sum of the three counts. If
// no sum is positive, the layer is isotropic, and can be coarsened along with the lines.
//
// Returns each row's positive sums over its negative ones, and infinity for a row that is on no line.
Buffer<float> ratios_across_lines(const Exec& exec, const Csr& A, Span<const LineLinks> links);

}  // namespace cairn
