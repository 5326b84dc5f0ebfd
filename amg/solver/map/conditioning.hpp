// The matrix B = R A C that the hierarchy and the Krylov methods see, where A also loses the columns of its
// boundary rows. For most matrices B is A itself.
#pragma once

#include <string>

#include "amg/solver/config.hpp"
#include "amg/solver/map/scaling.hpp"
#include "amg/solver/survey.hpp"

namespace cairn {

class Conditioning {
 public:
  // Collective. `norms` are A's row_norms.
  Conditioning(DistMatrix A, const Properties& properties, Buffer<double> norms);

  // Each of these is collective, and changes B only if it needs the change. They come in this order.
  // A boundary row has only a diagonal entry, so its unknown is known, and its column need not be in B.
  void eliminate_boundary_rows();
  // Multiplies the rows of an unsymmetric system of equations by the inverses of the diagonal blocks.
  void scale_by_nodes();
  void give_rows_one_sign();
  void balance();

  const DistMatrix& matrix() const { return B_; }
  const Properties& properties() const { return properties_; }
  // B's row_norms. The first call takes those of the survey.
  Buffer<double> take_norms();
  const std::vector<std::string>& notes() const { return notes_; }

  bool scales_rows() const { return scaling_.scales_rows || by_nodes_; }
  bool scales_columns() const { return scaling_.scales_columns; }
  bool has_boundary_rows() const { return has_boundary_rows_; }
  // to = factor R from. They may not overlap.
  void scale_rows(Span<const double> from, double factor, Span<double> to) const;
  // values = C values.
  void scale_columns(Span<double> values) const;
  // x_i = b_i / a_ii in the boundary rows. A's residual is then zero there, so that B's corrections are A's.
  void solve_boundary_rows(Span<const double> b, Span<double> x) const;

 private:
  void replace(DistMatrix B);
  void apply(Scaling scaling);

  DistMatrix B_;
  Properties properties_;
  Buffer<double> norms_;
  Scaling scaling_;
  bool by_nodes_ = false;  // R is not `scaling_`, but has these blocks.
  Buffer<double> blocks_;
  bool has_boundary_rows_ = false;
  Buffer<Index> boundary_rows_;
  Buffer<double> boundary_diagonal_;
  std::vector<std::string> notes_;
};

}  // namespace cairn
