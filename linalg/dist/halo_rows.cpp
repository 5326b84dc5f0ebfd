// Halo: the exchange of sparse rows.
#include "linalg/dist/halo_kernels.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

using Word = std::uint32_t;

struct WriteLength {
  Span<const Offset> ptr;
  Span<Index> lengths;

  CAIRN_HD void operator()(Offset i) const { lengths[i] = static_cast<Index>(ptr[i + 1] - ptr[i]); }
};

struct ReadLength {
  Span<const Index> lengths;
  Span<Offset> counts;

  CAIRN_HD void operator()(Offset i) const { counts[i] = lengths[i]; }
};

struct OffsetOf {
  Span<const Offset> ptr;

  CAIRN_HD Offset operator()(Offset row) const { return ptr[row]; }
};

// An entry travels as the words of its column and then those of its values.
struct Record {
  int column_words;
  int values;

  CAIRN_HD int words() const { return column_words + 2 * values; }
};

CAIRN_HD Word word_of(std::uint64_t bits, Offset n) { return static_cast<Word>(bits >> (32 * n)); }

struct WriteWord {
  Record record;
  Span<const Global> col;
  Span<const double> val;
  Span<Word> words;

  CAIRN_HD void operator()(Offset n) const {
    const Offset k = n / record.words();
    const Offset at = n - k * record.words() - record.column_words;
    words[n] = at < 0 ? word_of(col[k], at + record.column_words)
                      : word_of(bits_as<std::uint64_t>(val[k * record.values + at / 2]), at % 2);
  }
};

struct ReadEntry {
  Record record;
  Span<const Word> words;
  Span<Global> col;
  Span<double> val;

  CAIRN_HD std::uint64_t pair_at(Offset n) const { return std::uint64_t{words[n + 1]} << 32 | words[n]; }
  CAIRN_HD void operator()(Offset k) const {
    const Offset first = k * record.words();
    col[k] = record.column_words == 1 ? static_cast<std::int32_t>(words[first])
                                      : static_cast<Global>(pair_at(first));
    for (const Offset v : below<Offset>(record.values))
      val[k * record.values + v] = bits_as<double>(pair_at(first + record.column_words + 2 * v));
  }
};

// A route over rows as a route over their entries.
Route by_entries(const Halo& halo, Route route, const Buffer<Offset>& ptr) {
  if (route.size() > 0) route.starts = look_up(halo, route.starts, OffsetOf{ptr.view()});
  return route;
}

// The route on which the pieces of `out` arrive, from `senders`.
Route arrivals(const Comm& comm, const Route& out, const std::vector<int>& senders) {
  std::vector<Offset> sent(out.ranks.size());
  std::vector<Offset> received(senders.size());
  Round round;
  for (const std::size_t n : below(sent.size())) {
    sent[n] = out.starts[n + 1] - out.starts[n];
    round.sends.push_back({out.ranks[n], &sent[n], sizeof(Offset)});
  }
  for (const std::size_t n : below(senders.size()))
    round.receives.push_back({senders[n], &received[n], sizeof(Offset)});
  comm.exchange(round);
  Route in;
  for (const std::size_t n : below(senders.size())) in.add(senders[n], received[n]);
  return in;
}

}  // namespace

GlobalRows Halo::send(Toward toward, const GlobalRows& rows, Global largest_column,
                      const std::function<void()>& meanwhile) const {
  const auto stage = exec_.ledger().open(Stage::halo);
  const Shipment lengths = shipment(toward, sizeof(Index));
  const Route out = by_entries(*this, lengths.sent, rows.ptr);
  const Route in = neighbours() > 0 ? arrivals(comm_, out, lengths.received.ranks) : Route();
  GlobalRows arrived{{exec_, lengths.received.size() + 1},
                     {exec_, in.size()},
                     {exec_, in.size() * rows.values_per_entry},
                     rows.values_per_entry};

  fill_and_send(*this, lengths, {lengths.sent.size(), rows.ptr.bytes()},
                WriteLength{rows.ptr.view(), outbox<Index>(lengths)});
  for_each(exec_, {lengths.received.size(), arrived.ptr.bytes()},
           ReadLength{receive<Index>(lengths), arrived.ptr.span().from(1)});

  const Record record{largest_column <= INT32_MAX ? 1 : 2, rows.values_per_entry};
  const Shipment entries{exec_, out, in, record.words() * Offset{sizeof(Word)}, false, meanwhile};
  const Span<Word> words = outbox<Word>(entries);
  fill_and_send(*this, entries, {words.size, 2 * words.bytes()},
                WriteWord{record, rows.col.view(), rows.val.view(), words});
  for_each(exec_, {in.size(), 2 * entries.bytes_in()},
           ReadEntry{record, receive<Word>(entries), arrived.col.span(), arrived.val.span()});
  add_up_counts(exec_, arrived.ptr.span());
  return arrived;
}

}  // namespace cairn
