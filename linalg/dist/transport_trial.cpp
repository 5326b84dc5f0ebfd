#include "linalg/dist/transport_trial.hpp"

#include <chrono>
#include <cmath>

#include "linalg/exec/buffer.hpp"

namespace cairn {
namespace {

Route route_to(const std::vector<int>& neighbours, int self, Offset bytes) {
  Route route;
  for (const int rank : neighbours) {
    if (rank != self) route.add(rank, bytes);
  }
  return route;
}

// Bytes that differ with the sender, the receiver, the place and the round.
std::vector<std::uint8_t> pattern(const Route& route, int self, bool outgoing, int round) {
  std::vector<std::uint8_t> bytes(route.size());
  for (const std::size_t n : below(route.ranks.size())) {
    const Global from = outgoing ? self : route.ranks[n];
    const Global salt = scramble((from << 32) + self + route.ranks[n] - from) + Global{round};
    for (const Offset k : Range<Offset>{route.starts[n], route.starts[n + 1]})
      bytes[k] = static_cast<std::uint8_t>(scramble((salt << 24) + k - route.starts[n]));
  }
  return bytes;
}

bool sums_right(Transport& transport, const Comm& comm, const Exec& exec, int round) {
  std::vector<double> values;
  for (const int k : below(Transport::most_summands))
    values.push_back(std::sin(1.0 + comm.rank() + 0.1 * k + round));
  const Span<double> summands{transport.summands(exec), Transport::most_summands};
  exec.upload(summands.data, values.data(), summands.bytes());
  transport.sum(exec, Transport::most_summands);
  const std::vector<double> sums = download(exec, summands);
  comm.reduce(std::span(values), MPI_SUM);
  return sums == values;
}

}  // namespace

// Every mailbox has two slots, so each size goes three times.
bool delivers(Transport& transport, const Comm& comm, const Exec& exec, const std::vector<int>& neighbours,
              Offset bytes) {
  for (const int round : below(6)) {
    const Route route = route_to(neighbours, comm.rank(), round < 3 ? bytes : bytes / 8 + 1);
    const Shipment shipment{exec, route, route, 1};
    exec.upload(transport.outbox(shipment), pattern(route, comm.rank(), true, round).data(), route.size());
    transport.send(shipment);
    const bool arrived = download(exec, transport.receive_as<std::uint8_t>(shipment)) ==
                         pattern(route, comm.rank(), false, round);
    if (comm.any(!sums_right(transport, comm, exec, round) || !arrived)) return false;
  }
  return true;
}

double seconds_per_exchange(Transport& transport, const Comm& comm, const Exec& exec,
                            const std::vector<int>& neighbours, Offset bytes) {
  constexpr int exchanges = 8;
  const Route route = route_to(neighbours, comm.rank(), bytes);
  const Shipment shipment{exec, route, route, 1};
  const Buffer<std::byte> values = zeros<std::byte>(exec, route.size());
  transport.outbox(shipment);
  Exec::Replay batch = [&] {
    for (int n = 0; n < exchanges; ++n) {
      copy_message(exec, transport.outbox(shipment), values.data(), values.bytes());
      transport.send(shipment);
      transport.receive(shipment);
    }
  };
  if (!shipment.empty() && transport.recordable(shipment)) batch = exec.record(batch);
  double best = HUGE_VAL;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    batch();
    exec.wait();
    best = smaller(best,
                   comm.max(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()));
  }
  return best / exchanges;
}

}  // namespace cairn
