// Products with a DistOperator.
#pragma once

#include "linalg/dist/dist_operator.hpp"
#include "linalg/dist/halo_kernels.hpp"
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

template <class T, class Epilogue>
struct OwnedOrShare {
  static constexpr Offset bytes = Epilogue::bytes;
  Epilogue owned;
  Index owned_rows;
  Span<T> shares;

  CAIRN_HD auto load(Index i) const { return i < owned_rows ? owned.load(i) : decltype(owned.load(i)){}; }
  template <class Loaded>
  CAIRN_HD void operator()(Index i, const Loaded& loaded, T product) const {
    if (i < owned_rows) return owned(i, loaded, product);
    shares[i - owned_rows] = product;
  }
};

// coarse = R fine, for an R that has a row for each point of `halo`. The rows of its ghosts go first, and
// travel to their owners while the others are multiplied. A small R takes less time than a second launch
// would. `epilogue` must store an owned row in `coarse`, and gets it again once it has gained shares.
template <class T, class Epilogue>
void restrict_to(const Operator& R, const Halo& halo, In<T> fine, Span<T> coarse, const Epilogue& epilogue) {
  const OwnedOrShare<T, Epilogue> store{epilogue, halo.owned(), halo.shares<T>()};
  const Index overlapped = halo.neighbours() == 0 || is_small(*R.exec, R.shape, true) ? 0 : halo.owned();
  multiply<false, T>(R, Range<Index>{overlapped, halo.size()}, fine, store);
  halo.send_shares<T>();
  multiply<false, T>(R, below(overlapped), fine, store);
  merge_shares<T>(halo, coarse, Merge::sum, epilogue);
}

}  // namespace cairn
