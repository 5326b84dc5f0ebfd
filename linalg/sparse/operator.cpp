#include "linalg/sparse/operator.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/convert.hpp"

namespace cairn {
namespace {

template <class Source>
struct ClassifyBlock {
  Source source;
  Index rows;
  Index owned_columns;
  Span<std::uint8_t> inner;
  Span<std::uint8_t> border;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index block) const {
    const Offset first = Offset{block} * block_rows;
    bool ghosts = false;
    for (const Offset i : team.share(Range<Offset>{first, smaller<Offset>(first + block_rows, rows)})) {
      const auto row = source.row(static_cast<Index>(i));
      for (const Index e : below(row.length())) ghosts = ghosts || row[e].column >= owned_columns;
    }
    ghosts = team.any(ghosts);
    if (!team.leads()) return;
    inner[block] = !ghosts;
    border[block] = ghosts;
  }
};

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
    A.sliced = to_sliced(
        exec, source, shape,
        {options.scale, options.with_tails, options.format == Format::sliced, options.avoid_padding});
  }
  if (!A.sliced) A.csr = make_csr();
  if (options.format == Format::cusparse && exec.backend() == Backend::cuda)
    A.external = cusparse_spmv(exec, *A.csr);

  A.split = shape.columns > owned_columns && !A.external;
  if (A.split) {
    Buffer<std::uint8_t> inner(exec, ceil_div<Offset>(shape.rows, block_rows));
    Buffer<std::uint8_t> border(exec, inner.size());
    for_each_row(exec, {inner.size(), 4 * shape.entries, block_rows},
                 ClassifyBlock<Source>{source, shape.rows, owned_columns, inner.span(), border.span()});
    A.inner_blocks = positions_of(exec, inner.view());
    A.border_blocks = positions_of(exec, border.view());
  }
  return A;
}

}  // namespace

Operator make_operator(const Exec& exec, std::shared_ptr<const Csr> A, Index owned_columns,
                       const OperatorOptions& options) {
  return make(exec, OffDiagonalRows{A->view()}, {A->rows, A->columns, A->entries()}, owned_columns, options,
              [&] { return std::move(A); });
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
