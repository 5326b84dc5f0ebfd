// Products with a DistOperator.
#pragma once

#include "linalg/dist/dist_operator.hpp"
#include "linalg/sparse/spmv.hpp"

namespace cairn {

// Calls the epilogue with (A x)_i for each row, and leaves x's ghosts current. They travel while the owned
// columns are multiplied. A total is this rank's share, and `landing` is as in Work.
template <bool WithLowBits = false, class T, class Epilogue>
SumOf<Epilogue> multiply(const DistOperator& A, Span<T> x, const Epilogue& epilogue,
                         Ghosts ghosts = Ghosts::stale, void* landing = nullptr) {
  const bool stale = ghosts == Ghosts::stale;
  const std::optional<Border>& border = A.local.border;
  if (!border && !(stale && A.local.divisible() && A.columns() > A.halo->owned())) {
    if (stale) A.halo->update(x);
    return multiply<WithLowBits, T>(A.local, below(A.rows()), x, epilogue, landing);
  }
  if (stale) A.halo->start_update<T>(x);
  if (border)
    multiply<WithLowBits, T>(A.local, below(A.rows()), x, epilogue,
                             reduces<Epilogue> ? border->totals() : nullptr);
  const Span<const T> values =
      stale ? A.halo->finish_update<T>() : Span<const T>(x.first(A.columns()).from(A.halo->owned()));
  return multiply_ghosts(A.local, x, values, epilogue, landing);
}

// coarse = R fine, for an R that has a row for each point of `halo`. The rows of its ghosts go first, and
// travel to their owners while the others are multiplied. A small R takes less time than a second launch
// would.
template <class T>
void restrict_to(const Operator& R, const Halo& halo, In<T> fine, Span<T> coarse) {
  if (halo.neighbours() == 0 || !R.divisible()) {
    multiply(R, below(R.shape.rows), fine, Store<T>{coarse});
    return halo.accumulate(coarse);
  }
  const Store<T> store{coarse.first(halo.owned()), halo.shares<T>()};
  const Index overlapped = is_small(*R.exec, R.shape, true) ? 0 : halo.owned();
  multiply(R, Range<Index>{overlapped, halo.size()}, fine, store);
  halo.send_shares<T>();
  multiply(R, below(overlapped), fine, store);
  halo.merge_shares(coarse);
}

}  // namespace cairn
