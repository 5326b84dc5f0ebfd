// How a matrix's unknowns belong to nodes, and whether what the caller has declared fits it.
#pragma once

#include "amg/methods/method.hpp"
#include "amg/solver/config.hpp"
#include "amg/solver/survey.hpp"

namespace cairn {

// Collective. Fills in the last five properties. It reads only a sample of A's rows, and none of a matrix
// that is near an M-matrix and comes without geometry. Throws Error for geometry of the wrong size, with
// values that are not finite, or with dependent vectors.
void survey_nodes(const DistMatrix& A, const Config& config, const Geometry& geometry,
                  Properties& properties);

}  // namespace cairn
