// Near-null vectors made from the positions of the nodes.
#pragma once

#include "linalg/dist/comm.hpp"
#include "linalg/sparse/dense_block.hpp"

namespace cairn {

// The motions of a rigid body, for nodes with `size` unknowns of which the first `dimensions` are
// displacements. A constant in each displacement is a translation. The nodes of shells and frames go on with
// one angle for each rotation. Any other unknown, such as a pressure, gets a constant of its own. With no
// dimensions all do.
struct RigidMotions {
  int size = 1;
  int dimensions = 0;

  CAIRN_HD int rotations() const { return dimensions * (dimensions - 1) / 2; }
  CAIRN_HD bool has_angles() const { return size == dimensions + rotations(); }
  CAIRN_HD int constants() const { return has_angles() ? dimensions : size; }
  CAIRN_HD int count() const { return constants() + rotations(); }

  // The value of a motion in one unknown of the node at `position`.
  CAIRN_HD double operator()(int unknown, int motion, const double* position) const {
    if (motion < constants()) return unknown == motion ? 1 : 0;
    if (unknown >= dimensions) return has_angles() && unknown == motion ? 1 : 0;
    const int axis = dimensions == 2 ? 2 : motion - constants();
    if (unknown == axis) return 0;
    return unknown == (axis + 1) % 3 ? -position[(axis + 2) % 3] : position[(axis + 1) % 3];
  }
};

// Nodes with two unknowns move in the plane of the first two coordinates.
inline RigidMotions rigid_motions(int size, int coordinates) { return {size, smaller(size, coordinates)}; }

// Collective. One row for each of the `size` unknowns of this rank's nodes, and one column per motion. The
// coordinates may have no columns. Rotations are about the nodes' centre.
DenseBlock rigid_body_modes(const Exec& exec, const Comm& comm, const DenseBlock& coordinates, int size);

}  // namespace cairn
