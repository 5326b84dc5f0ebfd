// What a sample of a matrix's rows says about its nodes.
#pragma once

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/sparse/dense_block.hpp"

namespace cairn {

// Collective. The largest number of consecutive rows, up to 8, that mostly look like the unknowns of one
// node.
int find_block_size(const DistMatrix& A);

// Collective. Whether A maps the rotations of these nodes to nearly zero, away from supports.
bool annihilates_rotations(const DistMatrix& A, const DenseBlock& coordinates, int size);

// This rank's share of B' B, by rows.
std::vector<double> gram_matrix(const DenseBlock& B);

}  // namespace cairn
