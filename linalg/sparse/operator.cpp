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
  if (options.format != Format::sliced) A.long_rows = find_long_rows(exec, source, shape.rows);
  const bool slice = options.format == Format::sliced ||
                     (options.format == Format::automatic && !small && A.long_rows.rows.empty());
  constexpr bool may_have_border = !std::is_same_v<Source, TransposedRows>;
  const auto make_border = [&]([[maybe_unused]] Span<const std::uint8_t> flags) {
    if constexpr (may_have_border) A.border = find_border(exec, source, shape, owned_columns, flags);
  };
  // Padding multiplies an owned column by zero. A ghost in its place need not hold a number yet.
  if (slice && owned_columns > 0 && !(options.values == Values::exact && exec.on_host())) {
    A.sliced = to_sliced(exec, source, shape,
                         {options.scale, options.values, options.format == Format::sliced,
                          options.avoid_padding, owned_columns, make_border});
  }
  if (!A.sliced) A.csr = make_csr();
  if (options.format == Format::cusparse && exec.backend() == Backend::cuda)
    A.external = cusparse_spmv(exec, *A.csr);

  if constexpr (may_have_border) {
    if (has_ghosts && A.divisible() && !A.sliced && !small)
      make_border(rows_with_ghosts(exec, source, shape, owned_columns).view());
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
  return make(exec, P, shape, owned_columns, options, [&] {
    // cuSPARSE reads as many entries as the arrays hold, so it needs their exact number, which takes a wait.
    if (options.format == Format::cusparse)
      return std::make_shared<Csr>(to_csr(exec, P, shape.rows, shape.columns));
    Buffer<Offset> ptr = row_lengths(exec, P, shape.rows);
    add_up_counts(exec, ptr.span());
    return std::make_shared<Csr>(copy_rows(exec, P, shape, std::move(ptr)));
  });
}

Operator make_operator(const Exec& exec, const TransposedRows& R, const Shape& shape,
                       const OperatorOptions& options) {
  return make(exec, R, shape, shape.columns, options, [&] {
    Buffer<Offset> ptr(exec, R.R.ptr.size);
    copy(exec, R.R.ptr, ptr.span());
    return std::make_shared<Csr>(copy_rows(exec, R, shape, std::move(ptr)));
  });
}

}  // namespace cairn
