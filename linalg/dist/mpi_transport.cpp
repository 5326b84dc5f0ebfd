#include "linalg/dist/mpi_transport.hpp"

namespace cairn {

std::byte* MessageBuffer::at_least(const Exec& exec, Offset bytes, Side side) {
  if (blocks_.empty() || bytes > bytes_) {
    const Offset room = larger<Offset>(2 * bytes, 1 << 16);
    if (exec.on_host()) blocks_.clear();
    blocks_.push_back(exec.message_memory(room, side));
    bytes_ = room;
  }
  return blocks_.back().get();
}

Side MpiTransport::side_for(const Shipment& shipment) const {
  return shipment.exec.on_host() || comm_.gpu_aware ? Side::device : Side::host;
}

std::byte* MpiTransport::outgoing(const Shipment& shipment) {
  const Side side = side_for(shipment);
  return outboxes_.at(static_cast<int>(side)).at_least(shipment.exec, shipment.bytes_out(), side);
}

std::byte* MpiTransport::incoming(const Shipment& shipment, Side side) {
  return inboxes_.at(static_cast<int>(side)).at_least(shipment.exec, shipment.bytes_in(), side);
}

void* MpiTransport::outbox(const Shipment& shipment) {
  incoming(shipment, side_for(shipment));
  incoming(shipment, Side::device);
  return outgoing(shipment);
}

Round MpiTransport::round_of(const Shipment& shipment) {
  const auto pieces = [&](const Route& route, std::byte* box) {
    std::vector<Message> messages;
    for (const std::size_t n : below(route.ranks.size())) {
      const Offset bytes = (route.starts[n + 1] - route.starts[n]) * shipment.record_bytes;
      if (by_mpi(route.ranks[n], bytes))
        messages.push_back({route.ranks[n], box + route.starts[n] * shipment.record_bytes, bytes});
    }
    return messages;
  };
  const Side side = side_for(shipment);
  Round round{pieces(shipment.received, incoming(shipment, side)), pieces(shipment.sent, outgoing(shipment))};
  if (!shipment.exec.on_host())
    round.memory = side == Side::host ? Round::Memory::pinned : Round::Memory::device;
  return round;
}

// A device's messages are posted once the host has queued the work that is to overlap them.
void MpiTransport::send(const Shipment& shipment) {
  if (shipment.exec.on_host()) {
    comm_.start(round_of(shipment));
  } else if (!shipment.marked) {
    shipment.exec.mark();
  }
}

void MpiTransport::complete(const Shipment& shipment) {
  const Exec& exec = shipment.exec;
  if (!exec.on_host()) {
    const Round round = round_of(shipment);
    if (round.memory == Round::Memory::pinned) {
      exec.ledger().current().bytes_to_host += shipment.bytes_out();
      exec.ledger().current().bytes_to_device += shipment.bytes_in();
    }
    exec.wait_for_mark();  // Also means that the last shipment has been read from the inbox.
    comm_.start(round);
  }
  std::exception_ptr failure;
  try {
    if (shipment.meanwhile) shipment.meanwhile();
  } catch (...) {
    failure = std::current_exception();
  }
  comm_.finish();
  if (failure) std::rethrow_exception(failure);
}

const void* MpiTransport::receive(const Shipment& shipment) {
  std::byte* near = incoming(shipment, Side::device);
  receive_into(shipment, near);
  return near;
}

void MpiTransport::receive_into(const Shipment& shipment, void* in) {
  complete(shipment);
  const std::byte* inbox = incoming(shipment, side_for(shipment));
  if (in != inbox) copy_message(shipment.exec, in, inbox, shipment.bytes_in());
}

double* MpiTransport::summands(const Exec& exec) {
  const Side side = comm_.size() == 1 ? Side::device : Side::host;
  return reinterpret_cast<double*>(summands_.at_least(exec, most_summands * sizeof(double), side));
}

void MpiTransport::sum(const Exec& exec, int count) {
  if (comm_.size() == 1) return;
  const auto stage = exec.ledger().open(Stage::reductions);
  exec.mark();
  exec.wait_for_mark();
  comm_.reduce(std::span(summands(exec), count), MPI_SUM);
}

Span<Offset> MpiTransport::notepad(const Exec& exec, Offset count) {
  std::byte* room = notepad_.at_least(exec, count * Offset{sizeof(Offset)}, Side::host);
  return {reinterpret_cast<Offset*>(room), count};
}

std::unique_ptr<Transport> make_mpi_transport(const Comm& comm) {
  return std::make_unique<MpiTransport>(comm);
}

}  // namespace cairn
