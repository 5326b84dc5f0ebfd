// Smoothed aggregation (Vanek, Mandel and Brezina, 1996): nodes are grouped into aggregates, each of which
// has one coarse unknown per near-null vector. P is those vectors, cut to the aggregates and smoothed, and R
// is P transposed.
#pragma once

#include "amg/methods/method.hpp"
#include "coarsen/node_strength.hpp"
#include "interp/smoothed.hpp"

namespace cairn {

struct AggregationSettings {
  NodeStrengthOptions strength;
  SmoothingOptions smoothing;  // Its omega is still to be divided by the largest eigenvalue of D^-1 A.
};

struct AggregationOptions {
  int block_size = 1;
  bool symmetric = true;
  // R is the tentative prolongator's transpose. P's would be smoothed in the wrong direction by convection.
  bool tentative_restriction = false;
  bool use_coordinates =
      false;                // Unless there are near-null vectors. Without either, the modes are constants.
  OperatorOptions packing;  // The solve's.
  std::function<AggregationSettings(int depth)> settings;
};

// The geometry must outlive the result, and fit the finest matrix. No node may be split between ranks.
std::unique_ptr<Method> make_aggregation(AggregationOptions options, const Geometry& geometry);

}  // namespace cairn
