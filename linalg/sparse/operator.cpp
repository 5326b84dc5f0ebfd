#include "linalg/sparse/operator.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/convert.hpp"

namespace cairn {
namespace {

template <class Source, class MakeCsr>
Operator make(const Exec& exec, const Source& source, const Shape& shape, Index owned_columns,
              const OperatorOptions& options, const MakeCsr& make_csr) {
  const auto stage = exec.ledger().open(Stage::packing);
  Operator A{&exec, shape, options.scale};
  const bool has_ghosts = shape.columns > owned_columns;
  const bool small = is_small(exec, shape, has_ghosts);
  if (options.format == Format::sliced || (options.format == Format::automatic && !small)) {
    A.sliced = to_sliced(exec, source, shape,
                         {options.scale, options.with_low_bits, options.format == Format::sliced,
                          options.avoid_padding, owned_columns});
  }
  if (!A.sliced) A.csr = make_csr();
  if (options.format == Format::cusparse && exec.backend() == Backend::cuda)
    A.external = cusparse_spmv(exec, *A.csr);

  if constexpr (!std::is_same_v<Source, TransposedRows>) {
    if (has_ghosts && A.divisible() && (A.sliced || !small))
      A.border = find_border(exec, source, shape, owned_columns);
  }
  return A;
}

}  // namespace

Operator make_operator(const Exec& exec, std::shared_ptr<const Csr> A, Index owned_columns,
                       const OperatorOptions& options) {
  return make(exec, OffDiagonalRows{A->view()}, {A->rows, A->columns, A->entries()}, owned_columns, options,
              [&] { return A; });
}

Operator make_operator(const Exec& exec, const SlotRows& P, const Shape& shape, Index owned_columns,
                       const OperatorOptions& options) {
  return make(exec, P, shape, owned_columns, options,
              [&] { return std::make_shared<Csr>(to_csr(exec, P, shape.rows, shape.columns)); });
}

Operator make_operator(const Exec& exec, const TransposedRows& R, const Shape& shape,
                       const OperatorOptions& options) {
  return make(exec, R, shape, shape.columns, options,
              [&] { return std::make_shared<Csr>(to_csr(exec, R, shape.rows, shape.columns)); });
}

}  // namespace cairn
