#include "linalg/sparse/operator.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/convert.hpp"

namespace cairn {
namespace {

// A small matrix stays in a GPU's cache and its product is bound by latency, so packing cannot pay.
bool worth_slicing(const Exec& exec, const Shape& shape, Format format) {
  if (format != Format::automatic) return format == Format::sliced;
  return shape.entries >= (exec.on_host() ? 50000 : 500000);
}

template <class Source, class MakeCsr>
Operator make(const Exec& exec, const Source& source, const Shape& shape, Index owned_columns,
              const OperatorOptions& options, const MakeCsr& make_csr) {
  const auto stage = exec.ledger().open(Stage::packing);
  Operator A{&exec, shape, options.scale};
  if (worth_slicing(exec, shape, options.format)) {
    A.sliced = to_sliced(exec, source, shape,
                         {options.scale, options.with_tails, options.format == Format::sliced,
                          options.avoid_padding, owned_columns});
  }
  if (!A.sliced) A.csr = make_csr();
  if (options.format == Format::cusparse && exec.backend() == Backend::cuda)
    A.external = cusparse_spmv(exec, *A.csr);

  if constexpr (!std::is_same_v<Source, TransposedRows>) {
    if (shape.columns > owned_columns && A.divisible())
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
