// The two sequential passes of Ruge and Stueben (1987), in each subdomain of a graph.
#pragma once

#include <bit>

#include "linalg/sparse/point_lists.hpp"
#include "linalg/sparse/subdomains.hpp"

namespace cairn {

// The team that takes a subdomain on a GPU.
inline constexpr int subdomain_lanes = 256;

// An isolated point has no strong couplings at all, and takes no part.
enum class Mark : std::uint8_t { fine, coarse, isolated };

// Points are named by their positions. No coupling leaves a subdomain, and every list ascends.
struct SubdomainGraph {
  Subdomains subdomains;
  PointLists S;           // What each point depends on.
  PointLists dependants;  // The transpose.

  // A step reads the lists of a few of a point's neighbours. With 2^this lanes for each, a lane reads one or
  // two entries.
  int list_lane_bits() const {
    const double length = static_cast<double>(S.points.size()) / larger(S.size(), 1);
    return std::countr_zero<unsigned>(power_of_two(0.75 * length));
  }
};

// Both take `marks` that are set, and turn some of the fine ones coarse.

// Repeatedly makes the open point with the highest measure coarse, and its open dependants fine. A point's
// measure counts its open dependants once and its fine ones twice. Of equals, the point that has had its
// measure longest goes first, which is what gives a regular grid a regular coarse grid.
void first_pass(const Exec& exec, const SubdomainGraph& graph, Span<Mark> marks);

// Adds points until every two fine points of which one depends on the other share a coarse one.
void second_pass(const Exec& exec, const SubdomainGraph& graph, Span<Mark> marks);

}  // namespace cairn
