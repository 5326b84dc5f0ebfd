// Products with a DistOperator.
#pragma once

#include "linalg/dist/dist_operator.hpp"
#include "linalg/sparse/spmv.hpp"

namespace cairn {

// Updates x's ghosts while the rows that need none are multiplied. A total is this rank's share.
template <bool WithTails = false, class T, class Epilogue>
SumOf<Epilogue> multiply(const DistOperator& A, Span<T> x, const Epilogue& epilogue) {
  std::optional<Exchange> exchange = A.halo->start_update(x);
  const std::function<void()> finish = [&] { A.halo->finish_update(exchange); };
  SumOf<Epilogue> sum = multiply<WithTails, T>(A.local, Part::inner, x, epilogue, &finish);
  finish();
  sum.merge(multiply<WithTails, T>(A.local, Part::border, x, epilogue));
  return sum;
}

}  // namespace cairn
