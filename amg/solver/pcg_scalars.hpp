// PCG's scalars. They stay in the memory of its vectors, where kernels of one thread compute them, so that
// the host has nothing to wait for within an iteration.
#pragma once

#include "linalg/exec/exec.hpp"

namespace cairn {

// The sums over all ranks that follow the preconditioner, and those that follow the product q = A p. With
// several systems, sum k of system n is at k * systems + n.
enum ResidualSum { r_z, q_z, residual_sums };
enum ProductSum { p_q, r_r, r_q, q_q, product_sums };

// What holds from one true residual to the next.
struct PcgStretch {
  double sign = 1;    // Of a definite A.
  double unit = 1;    // x gains this times alpha p.
  double target = 0;  // Of the residual's norm.
  double fall = 0;    // When the norm is this share of its highest, a true residual is due.
  double highest = 0;
  bool flexible = false;
  bool keeps_direction = false;
  bool idle = false;  // The system takes no step.
};

struct PcgScalars {
  PcgStretch stretch;
  double rz;    // Zero when there is no search direction.
  double gain;  // The last r.z over the one before it.
  double alpha;
  double beta;
  double step;        // The multiple of p that x still lacks.
  double step_taken;  // The one that x gets as p changes.
  double estimate;    // Of the new residual's norm.
  bool replaced;      // r is the true residual.
  bool broken;
  bool ends;  // The stretch is over. From then on, r, p and these scalars are left as they are.
};

void begin_stretch(const Exec& exec, PcgScalars* scalars, const PcgStretch& stretch);
void choose_direction(const Exec& exec, PcgScalars* scalars, int systems, const double* sums);
void choose_step(const Exec& exec, PcgScalars* scalars, int systems, const double* sums);

}  // namespace cairn
