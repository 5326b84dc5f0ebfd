#include "relax/smoother.hpp"

#include "relax/block_smoother.hpp"
#include "relax/gauss_seidel.hpp"
#include "relax/line_smoother.hpp"
#include "relax/polynomial.hpp"

namespace cairn {

template <class T>
std::unique_ptr<Smoother<T>> make_smoother(const DistMatrix& A, const DistOperator& packed,
                                           const SmootherOptions& options, LevelHints& hints) {
  const auto stage = A.exec().ledger().open(Stage::spectrum);
  if (options.method == Smoothing::gauss_seidel || options.method == Smoothing::symmetric_gauss_seidel) {
    return make_gauss_seidel<T>(A, packed.local.scale, options);
  }
  if (hints.nodes && (options.method == Smoothing::jacobi || options.method == Smoothing::chebyshev))
    return make_block_smoother<T>(A, packed, options, *hints.nodes);
  if (options.method == Smoothing::line)
    return make_line_smoother<T>(A, packed, options, std::move(hints.links));
  return make_polynomial_smoother<T>(A, packed, options);
}
template std::unique_ptr<Smoother<float>> make_smoother(const DistMatrix&, const DistOperator&,
                                                        const SmootherOptions&, LevelHints&);
template std::unique_ptr<Smoother<double>> make_smoother(const DistMatrix&, const DistOperator&,
                                                         const SmootherOptions&, LevelHints&);

}  // namespace cairn
