#include "amg/solver/fingerprint.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct HashValue {
  using Sum = Totals<std::uint64_t, 1>;
  Span<const double> values;

  CAIRN_HD void operator()(Offset k, Sum& hash) const {
    const auto bits = bits_as<std::uint64_t>(values[k]);
    hash[0] += (bits ^ (bits >> 32)) * (2 * std::uint64_t{scramble(k)} + 1);
  }
};

}  // namespace

std::uint64_t fingerprint(const DistMatrix& A) {
  const auto stage = A.exec().ledger().open(Stage::input);
  const Buffer<double>& values = A.local().val;
  return A.pattern() + for_each(A.exec(), {values.size(), values.bytes()}, HashValue{values.view()})[0];
}

}  // namespace cairn
