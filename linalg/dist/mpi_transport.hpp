// The transport by MPI. A device's data goes through pinned host memory unless MPI is GPU-aware.
#pragma once

#include "linalg/dist/transport.hpp"

namespace cairn {

// Message memory that grows. What it outgrows stays, because queued work and graphs may still use that.
class MessageBuffer {
 public:
  std::byte* at_least(const Exec& exec, Offset bytes, Side side);

 private:
  std::vector<std::shared_ptr<std::byte>> blocks_;
  Offset bytes_ = 0;
};

class MpiTransport : public Transport {
 public:
  explicit MpiTransport(const Comm& comm) : comm_(comm) {}

  const char* name() const override { return "mpi"; }
  void* outbox(const Shipment& shipment) override;
  void send(const Shipment& shipment) override;
  const void* receive(const Shipment& shipment) override;
  void receive_into(const Shipment& shipment, void* in) override;
  bool recordable(const Shipment& shipment) const override { return shipment.empty(); }

  double* summands(const Exec& exec) override;
  void sum(const Exec& exec, int count) override;
  bool sums_recordable() const override { return comm_.size() == 1; }
  Span<Offset> notepad(const Exec& exec, Offset count) override;

 protected:
  // A transport that carries some pieces in another way overrides these.
  virtual bool by_mpi(int /*rank*/, Offset /*bytes*/) const { return true; }
  virtual Side side_for(const Shipment& shipment) const;
  // Returns once the inbox is full for the work that is queued next.
  virtual void complete(const Shipment& shipment);

  std::byte* outgoing(const Shipment& shipment);
  std::byte* incoming(const Shipment& shipment, Side side);
  const Comm& comm() const { return comm_; }

 private:
  Round round_of(const Shipment& shipment);

  const Comm& comm_;
  std::array<MessageBuffer, 2> outboxes_;  // By side.
  std::array<MessageBuffer, 2> inboxes_;
  MessageBuffer summands_;
  MessageBuffer notepad_;
};

}  // namespace cairn
