#include "amg/solver/node_samples.hpp"

#include <array>

#include "amg/solver/policy/nodes.hpp"
#include "interp/modes.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

constexpr int samples = 64;              // Per rank.
constexpr Index surface_samples = 2048;  // One node in a hundred may lie on the surface.
constexpr int largest_size = 8;

// A set of nodes, as a Bloom filter.
struct NodeSet {
  std::uint32_t bits[8] = {};

  CAIRN_HD void add(Global node) { bits[scramble(node) >> 29] |= 1U << (scramble(node) & 31); }
  CAIRN_HD void merge(const NodeSet& other) {
    for (const int n : below(8)) bits[n] |= other.bits[n];
  }
  CAIRN_HD bool same_as(const NodeSet& other) const {
    bool same = true;
    for (const int n : below(8)) same = same && bits[n] == other.bits[n];
    return same;
  }
};

// A row's sums by the column's place in its node, and then the magnitudes of those at other places than its
// own.
using PlaceSums = Totals<double, largest_size + 1>;

// Consecutive rows look like a node's if they are coupled to each other's kinds of unknown, and either
// - those couplings sum to zero for each kind, as they do in elasticity, whichever zeros are stored; or
// - all rows touch the same nodes. But if only the sum over all kinds is near zero, they are the unknowns of
// one
//   field, as in an element of a discontinuous Galerkin method.
struct VoteOnSize {
  using Sum = Totals<int, 2 * (largest_size + 1)>;  // For each size, the votes and those in favour.
  CsrView A;
  ColumnView columns;
  Global total;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n, Sum& votes) const {
    const int size = static_cast<int>(2 + n / samples);
    const auto skipped = static_cast<Index>((size - columns.first % size) % size);
    const Index nodes = (columns.owned - skipped) / size;
    if (total % size != 0 || nodes <= 0) return;
    const Index first = skipped + static_cast<Index>(scramble(n % samples) % nodes) * size;
    NodeSet of_first_row;
    bool same_nodes = true;
    double whole_sums = 0;
    double cross_sums = 0;
    double cross_terms = 0;
    for (const int r : below(size)) {
      const Range<Offset> row = A.row(first + r);
      if (row.size() == 1 || row.size() > smaller(policy::longest_sampled_row, total / 2)) return;
      NodeSet touched;
      PlaceSums sums;
      for (const Offset k : team.share(row)) {
        const Global j = columns.global(A.col[k]);
        touched.add(j / size);
        sums[static_cast<int>(j % size)] += A.val[k];
        sums[largest_size] += j % size != r ? fabs(A.val[k]) : 0;
      }
      touched = team.merge(touched);
      sums = team.merge(sums);
      if (r == 0) of_first_row = touched;
      same_nodes = same_nodes && touched.same_as(of_first_row);
      double whole = 0;
      for (const int c : below(size)) {
        whole += sums[c];
        cross_sums += c != r ? fabs(sums[c]) : 0;
      }
      whole_sums += fabs(whole);
      cross_terms += sums[largest_size];
    }
    if (!team.leads()) return;
    const bool one_field = cross_sums > policy::nearly_zero * cross_terms && whole_sums < cross_sums / 4;
    const bool is_node = cross_sums <= policy::exactly_zero * cross_terms || (same_nodes && !one_field);
    votes[2 * size] += 1;
    votes[2 * size + 1] += cross_terms > 0 && is_node ? 1 : 0;
  }
};

// Inside a uniform body A maps every linear field to zero. So only nodes that resist a dilation, as those on
// a free surface do, can speak for the rotations, which are about the node itself. Nodes beside a support
// resist translations too, and have no vote. Nor have those that touch another rank's.
struct VoteOnRotations {
  using Sum = Totals<Offset, 2>;  // Against, and in favour.
  CsrView A;
  RigidMotions motions;
  Span<const double> coordinates;
  int stride;
  Index nodes;

  // The forces of up to three fields on one unknown, and the sum of their terms' magnitudes.
  struct Forces : Totals<double, 4> {
    CAIRN_HD void add(int field, double term) {
      value[field] += term;
      value[3] += fabs(term);
    }
    CAIRN_HD Totals<double, 2> size() const {
      return {{fabs(value[0]) + fabs(value[1]) + fabs(value[2]), value[3]}};
    }
  };

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n, Sum& votes) const {
    const int size = motions.size;
    const auto node = static_cast<Index>(scramble(n) % nodes);
    Totals<double, 2> translation;
    Totals<double, 2> rotation;
    Totals<double, 2> dilation;
    for (const int r : below(motions.dimensions)) {
      Forces translations;
      Forces rotations;
      Forces dilations;
      bool ghosts = false;
      for (const Offset k : team.share(A.row(node * size + r))) {
        const Index other = A.col[k] / size;
        const int unknown = A.col[k] % size;
        ghosts = ghosts || other >= nodes;
        if (ghosts) continue;
        double offset[3] = {};
        for (const int d : below(motions.dimensions))
          offset[d] = coordinates[Offset{other} * stride + d] - coordinates[Offset{node} * stride + d];
        for (const int axis : below(motions.rotations()))
          rotations.add(axis, A.val[k] * motions(unknown, motions.constants() + axis, offset));
        if (unknown >= motions.dimensions) continue;
        translations.add(unknown, A.val[k]);
        dilations.add(0, A.val[k] * offset[unknown]);
      }
      if (team.any(ghosts)) return;
      translation.merge(team.merge(translations).size());
      rotation.merge(team.merge(rotations).size());
      dilation.merge(team.merge(dilations).size());
    }
    const auto resists = [](const Totals<double, 2>& force, double share) {
      return force[0] > share * force[1];
    };
    if (!team.leads() || resists(translation, policy::rotation_residue / 10)) return;
    votes[0] += resists(rotation, policy::rotation_residue) ? 1 : 0;
    votes[1] +=
        !resists(rotation, policy::rotation_residue) && resists(dilation, policy::rotation_residue) ? 1 : 0;
  }
};

struct PartOfGram {
  Span<const double> B;
  Offset rows;
  int columns;
  Offset parts;
  Span<double> sums;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n) const {
    const Offset part = n / columns / columns;
    double sum = 0;
    for (const Offset i : team.share(Range<Offset>{rows * part / parts, rows * (part + 1) / parts}))
      sum += B[i * columns + n / columns % columns] * B[i * columns + n % columns];
    sum = team.sum(sum);
    if (team.leads()) sums[n] = sum;
  }
};

}  // namespace

int find_block_size(const DistMatrix& A) {
  const auto mine = for_each_row(A.exec(), {Offset{samples} * (largest_size - 1), 0, gpu_sizes::warp_lanes},
                                 VoteOnSize{A.local().view(), A.columns().view(), A.partition().total()});
  std::vector<Offset> votes(std::begin(mine.value), std::end(mine.value));
  A.comm().reduce(std::span(votes), MPI_SUM);
  Offset size = largest_size;
  while (size > 1 && 2 * votes[2 * size + 1] <= votes[2 * size]) --size;
  return static_cast<int>(size);
}

bool annihilates_rotations(const DistMatrix& A, const DenseBlock& coordinates, int size) {
  const Buffer<double> positions = clone(A.exec(), coordinates.values);
  auto votes = for_each_row(A.exec(), {smaller(coordinates.rows, surface_samples), 0, gpu_sizes::warp_lanes},
                            VoteOnRotations{A.local().view(), rigid_motions(size, coordinates.columns),
                                            positions.view(), coordinates.columns, coordinates.rows});
  A.comm().reduce(std::span<Offset>(votes.value), MPI_SUM);
  return votes[1] >= votes[0];
}

std::vector<double> gram_matrix(const DenseBlock& B) {
  std::vector<double> gram(Offset{B.columns} * B.columns);
  if (B.rows == 0) return gram;
  const Exec& exec = B.values.exec();
  const Offset parts = ceil_div<Offset>(B.rows, 4096);
  Buffer<double> sums(exec, parts * std::ssize(gram));
  for_each_row(exec, {sums.size(), B.values.bytes(), gpu_sizes::warp_lanes},
               PartOfGram{B.values.view(), B.rows, B.columns, parts, sums.span()});
  const std::vector<double> partial = download(sums);
  for (const std::size_t n : below(partial.size())) gram[n % gram.size()] += partial[n];
  return gram;
}

}  // namespace cairn
