// Where memory lives and kernels run.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "linalg/exec/ledger.hpp"
#include "linalg/exec/types.hpp"

namespace cairn {

// `checking` is a device emulated on the host, for tests: see checking.hpp.
enum class Backend { host, checking, cuda };

// A memory space with an ordered queue of work. Everything it does is booked to one ledger.
class Exec {
 public:
  // Recorded launches that can be run again.
  using Replay = std::function<void()>;
  // Writes the `bytes` bytes of an upload from `first` on. Several threads may call it at once, with pieces
  // that start at multiples of 8.
  using PieceWriter = std::function<void(std::byte* piece, Offset first, Offset bytes)>;

  Exec(Backend backend, Ledger& ledger) : backend_(backend), ledger_(ledger) {}
  Exec(const Exec&) = delete;
  Exec& operator=(const Exec&) = delete;
  virtual ~Exec() = default;

  Backend backend() const { return backend_; }
  bool on_host() const { return backend_ == Backend::host; }
  Ledger& ledger() const { return ledger_; }
  MemoryUse& memory() const { return on_host() ? ledger_.host : ledger_.device; }

  // Throws Error (out_of_memory).
  void* allocate(Offset bytes) const;
  void release(void* data, Offset bytes) const noexcept;
  // Counts memory that others own, or with a negative size stops counting it.
  void count(Offset bytes) const noexcept;

  // The host's side of an upload or a download is free for use on return.
  void upload(void* to, const void* from, Offset bytes) const;
  void upload_pieces(void* to, Offset bytes, const PieceWriter& write) const;
  void download(void* to, const void* from, Offset bytes) const;
  void copy(void* to, const void* from, Offset bytes) const;
  void set_bytes(void* to, int byte, Offset bytes) const;
  void wait() const;
  // Waits without booking it, for timers.
  virtual void finish() const {}

  // Memory that MPI may be handed, kept until the next call for the same `slot` (0 or 1): on the host
  // and pinned, or, with `on_device`, in this space and outside its pool. The host needs none.
  virtual std::byte* message_space(int /*slot*/, Offset /*bytes*/, bool /*on_device*/) const {
    return nullptr;
  }
  // Marks the work queued so far, and waits for just that work.
  virtual void mark() const {}
  virtual void wait_for_mark() const {}
  // Copies between this space and message_space without waiting.
  void queue_upload(void* to, const void* from, Offset bytes) const;
  void queue_download(void* to, const void* from, Offset bytes) const;

  // `launches` may neither allocate nor wait, and must stay callable while the result lives.
  virtual Replay record(std::function<void()> launches) const { return launches; }
  // Prepares idle pool memory for a setup. `kept` says that no trim will follow it.
  virtual void arrange_idle(bool /*kept*/) const {}
  // Returns idle pool memory to the system.
  virtual void trim() const {}
  virtual Offset free_bytes() const = 0;

 private:
  virtual void* try_allocate(Offset bytes) const = 0;
  virtual void give_back(void* data, Offset bytes) const noexcept = 0;
  virtual void move_bytes(void* to, const void* from, Offset bytes) const = 0;
  // Copies from the host, whose side is free for use after the next wait.
  virtual void send_bytes(void* to, const void* from, Offset bytes) const { move_bytes(to, from, bytes); }
  virtual void send_pieces(void* to, Offset bytes, const PieceWriter& write) const;
  // A copy to the host, complete on return.
  virtual void fetch_bytes(void* to, const void* from, Offset bytes) const { move_bytes(to, from, bytes); }
  virtual void fill_bytes(void* to, int byte, Offset bytes) const = 0;

  Backend backend_;
  Ledger& ledger_;
};

// What the system says can still be allocated without swapping.
Offset available_host_bytes();

std::unique_ptr<Exec> make_host_exec(Ledger& ledger);
std::unique_ptr<Exec> make_checking_exec(Ledger& ledger);

}  // namespace cairn
