#include "linalg/dist/prolongator.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

ColumnList own_columns(Slots& P) {
  static_assert(sizeof(Slot) == 2 * sizeof(Index) && offsetof(Slot, column) == 0);
  return {{reinterpret_cast<Index*>(P.slots.data()), 2 * P.view().start(P.rows)}, 2};
}

struct ExportSlot {
  SlotsView P;
  ColumnView columns;
  Span<const Index> rows;
  Span<Global> col;
  Span<double> val;

  CAIRN_HD void operator()(Offset n) const {
    const Offset k = P.start(rows[n >> P.width_bits]) + (n & (P.width() - 1));
    const Index column = P.slots[k].column;
    col[n] = column == no_column ? no_column : columns.global(column);
    val[n] = column == no_column ? 0 : P.weight(k);
  }
};

struct ImportSlot {
  Span<const Global> col;
  Span<const double> val;
  ColumnView columns;
  Offset start;
  SlotsWriter P;

  CAIRN_HD void operator()(Offset n) const {
    P.set(start + n, col[n] == no_column ? no_column : columns.local(col[n]), val[n]);
  }
};

}  // namespace

void renumber(const Exec& exec, Prolongator& P, Columns columns) {
  renumber(exec, own_columns(P.slots), P.columns, columns);
  P.columns = std::move(columns);
}

void fetch_ghost_rows(const Halo& halo, Prolongator& P) {
  if (P.columns.partition.comm().size() == 1) return;
  const Exec& exec = halo.exec();
  const Offset start = P.slots.view().start(P.slots.rows);
  Buffer<Global> col_out(exec, halo.shared().size * P.slots.width());
  Buffer<double> val_out(exec, col_out.size());
  Buffer<Global> col(exec, P.slots.slots.size() - start);
  Buffer<double> val(exec, col.size());
  for_each(exec, {col_out.size(), 3 * col_out.bytes()},
           ExportSlot{P.slots.view(), P.columns.view(), halo.shared(), col_out.span(), val_out.span()});
  halo.send(Toward::ghosts, col_out.data(), col.data(), P.slots.width() * Offset{sizeof(Global)});
  halo.send(Toward::ghosts, val_out.data(), val.data(), P.slots.width() * Offset{sizeof(double)});

  Columns columns = covering(exec, P.columns.partition, col.view(), P.columns.ghosts.view());
  if (columns.size() != P.columns.size()) renumber(exec, P, std::move(columns));
  for_each(exec, {col.size(), 3 * col.bytes()},
           ImportSlot{col.view(), val.view(), P.columns.view(), start, P.slots.writer()});
}

SlotTransfer with_transpose(const Exec& exec, Prolongator P, const Partition& coarse) {
  const auto stage = exec.ledger().open(Stage::transpose);
  const Index least = coarse == P.columns.partition ? P.columns.owned() : 0;
  renumber(exec, P,
           covering(exec, coarse, used_columns(exec, P.columns, own_columns(P.slots), least).view()));
  Transpose R = transpose(exec, P.slots, P.columns.size());
  auto halo = std::make_shared<Halo>(exec, P.columns);
  return {std::move(P), std::move(R), std::move(halo)};
}

}  // namespace cairn
