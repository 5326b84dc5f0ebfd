#include "linalg/dist/galerkin.hpp"

#include <cmath>

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/sparse/spgemm.hpp"

namespace cairn {
namespace {

struct MendNullDiagonal {
  CsrView A;
  Span<const double> magnitudes;
  double sign;
  Span<double> val;

  CAIRN_HD void operator()(Index i) const {
    double& diagonal = val[A.ptr[i] + lower_bound(A.columns_of(i), i)];
    if (fabs(diagonal) <= 1e-13 * magnitudes[i]) diagonal = sign * magnitudes[i];
  }
};

Product own_share(const Exec& exec, const Csr& A, Span<const double> norms, SlotTransfer& transfer,
                  const GalerkinOptions& options) {
  const Transpose& R = transfer.R;
  const EllMatrix& P = transfer.P.slots;
  const Index columns = transfer.P.columns.size();
  if (transfer.recipe)
    return follow_recipe(exec, *transfer.recipe, R, A, norms, P, options.product.first_capacity);
  Product product = triple_product(exec, R, A, norms, P, columns, options.product);
  if (options.record) transfer.recipe = record_recipe(exec, R, A, P, product.matrix);
  return product;
}

// Adds other ranks' shares to the own rows of `product`, which `columns` numbers.
std::pair<Csr, Columns> gather_shares(const Halo& halo, Product& product, const Columns& columns,
                                      const std::function<void()>& meanwhile) {
  const Exec& exec = halo.exec();
  Csr& mine = product.matrix;
  const Index rows = columns.owned();
  const Buffer<Index> foreign = counting_from(exec, rows, mine.rows - rows);
  GlobalRows shares = export_rows(exec, mine, columns, foreign.view());
  const Offset foreign_entries = shares.col.size();
  shares = halo.send(Toward::owners, shares, columns.partition.end(), meanwhile);
  halo.accumulate(product.magnitudes.span());

  // P's ghosts stand for those of the own rows, which are nearly all of them.
  Columns merged = covering(exec, columns.partition, shares.col.view(),
                            columns.ghosts.view().first(rows > 0 ? columns.ghosts.size() : 0));
  renumber(exec, {mine.col.span().first(mine.entries() - foreign_entries)}, columns, merged);
  mine.rows = rows;
  mine.columns = merged.size();
  const Csr theirs{static_cast<Index>(halo.shared().size), merged.size(), std::move(shares.ptr),
                   to_local(exec, merged, shares.col.view()), std::move(shares.val)};
  return {add_rows(exec, mine, theirs, halo.sharers(), product.magnitudes.view()), std::move(merged)};
}

}  // namespace

DistMatrix galerkin(const DistMatrix& A, Span<const double> norms, SlotTransfer& transfer,
                    const GalerkinOptions& options) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::rap);
  const Columns& of_P = transfer.P.columns;
  Product product = own_share(exec, A.local(), norms, transfer, options);
  const bool gathers = of_P.partition.owners() < A.partition().owners();
  auto [coarse, columns] =
      transfer.halo->neighbours() > 0
          ? gather_shares(*transfer.halo, product, of_P, gathers ? options.while_gathering : nullptr)
          : std::pair(std::move(product.matrix), clone(exec, of_P));
  for_each(exec, {coarse.rows, 64 * Offset{coarse.rows}},
           MendNullDiagonal{coarse.view(), product.magnitudes.view(), options.sign, coarse.val.span()});
  return {exec, std::move(coarse), std::move(columns)};
}

}  // namespace cairn
