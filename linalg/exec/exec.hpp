// Where memory lives and kernels run.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "linalg/exec/ledger.hpp"
#include "linalg/exec/types.hpp"

namespace cairn {

// `checking` is a device emulated on the host, for tests: see checking.hpp.
enum class Backend { host, checking, cuda };

// Where message memory is. On the host's side it is pinned, and a kernel reaches it over the bus.
enum class Side { host, device };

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

  // Memory that kernels can use and MPI may be handed. It is outside the pool and the ledger's count, and is
  // slow to get. Throws Error (out_of_memory).
  virtual std::shared_ptr<std::byte> message_memory(Offset bytes, Side side) const;
  // Marks the work queued so far, and waits for just that work. A few bytes of this space, as they are at the
  // mark, can go along.
  static constexpr int most_marked_bytes = 512;
  virtual void mark(const void* from = nullptr, int bytes = 0) const;
  void wait_for_mark(void* to = nullptr, int bytes = 0) const;

  // `launches` may neither allocate nor wait, and must stay callable while the result lives.
  virtual Replay record(std::function<void()> launches) const { return launches; }
  bool recording() const { return recording_; }
  // The cudaStream_t that it works in; null for other back ends.
  virtual void* stream_handle() const { return nullptr; }
  // Prepares idle pool memory for a setup. `kept` says that no trim will follow it.
  virtual void arrange_idle(bool /*kept*/) const {}
  // Returns idle pool memory to the system.
  virtual void trim() const {}
  virtual Offset free_bytes() const = 0;
  // The most that a GPU's pool has held since arrange_idle, in use or not. Zero for other back ends.
  virtual Offset pool_bytes() const { return 0; }

  // If set, called now and then while the host waits for the device. It may not throw.
  mutable std::function<void()> while_waiting;
  // The entries in the longest row of the caller's matrix. If they are very many, teams get more lanes.
  mutable Offset longest_row = 0;

 protected:
  mutable bool recording_ = false;
  mutable std::array<std::byte, most_marked_bytes> marked_bytes_{};

 private:
  // Returns the bytes that went along.
  virtual const void* reach_mark() const { return marked_bytes_.data(); }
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
