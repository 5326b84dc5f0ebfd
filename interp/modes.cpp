#include "interp/modes.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// The sum of the positions, and then their number.
struct SumPositions {
  using Sum = Totals<double, 4>;
  Span<const double> coordinates;
  int dimensions;

  CAIRN_HD void operator()(Offset node, Sum& sum) const {
    CAIRN_UNROLL
    for (int d = 0; d < 3; ++d) sum[d] += d < dimensions ? coordinates[node * dimensions + d] : 0;
    sum[3] += 1;
  }
};

struct WriteMotion {
  RigidMotions motions;
  Span<const double> coordinates;
  int stride;
  Totals<double, 4> centre;
  Span<double> modes;

  CAIRN_HD void operator()(Index i) const {
    double position[3] = {};
    for (const int d : below(motions.dimensions))
      position[d] = coordinates[Offset{i / motions.size} * stride + d] - centre[d];
    for (const int motion : below(motions.count()))
      modes[Offset{i} * motions.count() + motion] = motions(i % motions.size, motion, position);
  }
};

}  // namespace

DenseBlock rigid_body_modes(const Exec& exec, const Comm& comm, const DenseBlock& coordinates, int size) {
  const RigidMotions motions = rigid_motions(size, coordinates.columns);
  const Buffer<double> positions = clone(exec, coordinates.values);
  Totals<double, 4> centre;
  if (motions.dimensions > 0) {
    centre = for_each(exec, {coordinates.rows, positions.bytes()},
                      SumPositions{positions.view(), coordinates.columns});
    comm.reduce(std::span<double>(centre.value), MPI_SUM);
    for (const int d : below(3)) centre[d] /= centre[3];
  }
  const Index rows = coordinates.rows * size;
  DenseBlock modes{rows, motions.count(), {exec, Offset{rows} * motions.count()}};
  for_each(exec, {rows, modes.values.bytes()},
           WriteMotion{motions, positions.view(), coordinates.columns, centre, modes.values.span()});
  return modes;
}

}  // namespace cairn
