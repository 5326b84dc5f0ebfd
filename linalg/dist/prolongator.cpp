#include "linalg/dist/prolongator.hpp"

#include "linalg/dist/halo_kernels.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

ColumnList columns_in(Span<Slot> slots) {
  static_assert(sizeof(Slot) == 2 * sizeof(Index) && offsetof(Slot, column) == 0);
  return {{reinterpret_cast<Index*>(slots.data), 2 * slots.size}, 2};
}

// A slot on its way to another rank, with a global column.
template <class Id, class Weight>
struct alignas(8) SentSlot {
  Id column;
  Weight weight;
};

template <class Sent>
struct ExportSlot {
  EllView P;
  ColumnView columns;
  Span<const Index> rows;
  int width;
  Span<Sent> sent;

  CAIRN_HD void operator()(Offset n) const {
    const Offset k = P.start(rows[n / width]) + n % width;
    const Index column = P.slots[k].column;
    Sent slot{no_column, 0};
    if (column != no_column) {
      slot.column = static_cast<decltype(slot.column)>(columns.global(column));
      double weight = width == 1 ? 0 : P.weight(k);
      if (width == 1) P.for_row(rows[n], [&](Index, double part) { weight += part; });
      slot.weight = static_cast<decltype(slot.weight)>(weight);
    }
    sent[n] = slot;
  }
};

template <class Sent>
struct ImportSlot {
  Span<const Sent> sent;
  int width;
  ColumnView columns;
  Index first_row;
  EllWriter P;

  CAIRN_HD void operator()(Offset n) const {
    const Sent slot = sent[n];
    P.set(P.start(first_row + static_cast<Index>(n / width)) + n % width,
          slot.column == no_column ? no_column : columns.local(slot.column), slot.weight);
  }
};

template <class Sent>
struct ColumnOf {
  Span<const Sent> sent;
  Span<Global> columns;

  CAIRN_HD void operator()(Offset n) const { columns[n] = sent[n].column; }
};

template <class Sent>
void fetch_as(const Halo& halo, Prolongator& P, int width) {
  const Exec& exec = halo.exec();
  const Shipment rows = halo.shipment(Toward::ghosts, width * Offset{sizeof(Sent)});
  const Span<Sent> out = halo.outbox<Sent>(rows);
  fill_and_send(halo, rows, {out.size, 2 * out.bytes()},
                ExportSlot<Sent>{P.slots.view(), P.columns.view(), halo.shared(), width, out});
  const Span<const Sent> in = halo.receive<Sent>(rows);

  if constexpr (sizeof(Sent::column) == sizeof(Global)) {
    if (!P.columns.numbers_all) {
      Buffer<Global> named(exec, in.size);
      for_each(exec, {in.size, 2 * in.bytes()}, ColumnOf<Sent>{in, named.span()});
      Columns columns = covering(exec, P.columns.partition, named.view(), P.columns.ghosts.view());
      renumber(exec, columns_in(P.slots.slots.span()), P.columns, columns);
      P.columns = std::move(columns);
    }
  }
  for_each(exec, {in.size, 2 * in.bytes()},
           ImportSlot<Sent>{in, width, P.columns.view(), P.slots.rows, P.slots.writer()});
}

}  // namespace

void fetch_ghost_rows(const Halo& halo, Prolongator& P, Fetch what) {
  if (halo.neighbours() == 0) return;
  const int width = what == Fetch::whole_rows ? P.slots.width() : 1;
  if (P.columns.numbers_all && !P.slots.fp64) return fetch_as<SentSlot<Index, float>>(halo, P, width);
  fetch_as<SentSlot<Global, double>>(halo, P, width);
}

SlotTransfer with_transpose(const DistMatrix& A, Prolongator P, const Partition& coarse) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::transpose);
  fetch_ghost_rows(A.halo(), P, Fetch::whole_rows);
  const ColumnList list = columns_in(P.slots.slots.span());
  Columns used = covering(exec, coarse, list, P.columns);
  renumber(exec, list, P.columns, used);
  P.columns = std::move(used);
  Transpose R = transpose(exec, P.slots, P.columns.size());
  auto halo = std::make_shared<Halo>(exec, P.columns);
  return {std::move(P), std::move(R), std::move(halo), A.share_columns()};
}

}  // namespace cairn
