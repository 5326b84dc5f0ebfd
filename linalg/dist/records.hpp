// Halo exchanges for arrays with `width` numbers per point: the points that this rank owns under `partition`,
// and then the halo's ghosts.
#pragma once

#include "linalg/dist/halo.hpp"
#include "linalg/sparse/ell.hpp"

namespace cairn {

// Collective. Copies owners' records to their ghosts. T is double or Global.
template <class T>
void update_records(const Halo& halo, const Partition& partition, Span<T> records, int width);

// Collective. Every copy of a record becomes the sum of all its copies, taken in the order of the ranks.
void sum_records(const Halo& halo, const Partition& partition, Span<double> records, int width);

// For each owned point, its positions in halo.shared().
Transpose arrivals_by_point(const Halo& halo, Index owned);

}  // namespace cairn
