#include "linalg/exec/exec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cairn/error.hpp"

namespace cairn {

void* Exec::allocate(Offset bytes) const {
  if (bytes == 0) return nullptr;
  const MemoryUse& use = memory();
  const bool injected = ledger_.allocations_until_failure >= 0 && ledger_.allocations_until_failure-- == 0;
  const bool allowed = !injected && (use.limit == 0 || use.now + bytes <= use.limit);
  void* data = allowed ? try_allocate(bytes) : nullptr;
  if (data == nullptr) {
    const Offset room = std::min(use.now + free_bytes(), use.limit > 0 ? use.limit : INT64_MAX);
    throw Error(Fault::out_of_memory,
                fmt::format("out of {} memory: at least {} bytes are needed and there are {}",
                            on_host() ? "host" : "device", use.now + bytes, room));
  }
  count(bytes);
  return data;
}

void Exec::release(void* data, Offset bytes) const noexcept {
  if (data == nullptr) return;
  give_back(data, bytes);
  count(-bytes);
}

void Exec::count(Offset bytes) const noexcept {
  MemoryUse& use = memory();
  use.now += bytes;
  use.peak = std::max(use.peak, use.now);
}

std::shared_ptr<std::byte> Exec::message_memory(Offset bytes, Side /*side*/) const {
  return {static_cast<std::byte*>(operator new(bytes)), [](std::byte* data) { operator delete(data); }};
}

void Exec::mark(const void* from, int bytes) const {
  if (bytes > 0) move_bytes(marked_bytes_.data(), from, bytes);
}

void Exec::wait_for_mark(void* to, int bytes) const {
  if (!on_host()) {
    ++ledger_.current().waits;
    ledger_.current().bytes_to_host += bytes;
  }
  const void* marked = reach_mark();
  if (bytes > 0) std::memcpy(to, marked, bytes);
}

void Exec::upload(void* to, const void* from, Offset bytes) const {
  if (bytes == 0) return;
  if (!on_host()) ledger_.current().bytes_to_device += bytes;
  send_bytes(to, from, bytes);
  wait();
}

void Exec::upload_pieces(void* to, Offset bytes, const PieceWriter& write) const {
  if (bytes == 0) return;
  if (!on_host()) ledger_.current().bytes_to_device += bytes;
  send_pieces(to, bytes, write);
  wait();
}

void Exec::send_pieces(void* to, Offset bytes, const PieceWriter& write) const {
  alignas(8) std::array<std::byte, 4096> piece{};
  for (Offset first = 0; first < bytes; first += std::ssize(piece)) {
    const Offset size = std::min<Offset>(piece.size(), bytes - first);
    write(piece.data(), first, size);
    move_bytes(static_cast<std::byte*>(to) + first, piece.data(), size);
    finish();
  }
}

void Exec::download(void* to, const void* from, Offset bytes) const {
  if (bytes == 0) return;
  if (!on_host()) {
    ledger_.current().bytes_to_host += bytes;
    ++ledger_.current().waits;
  }
  fetch_bytes(to, from, bytes);
}

void Exec::copy(void* to, const void* from, Offset bytes) const {
  if (bytes == 0) return;
  ledger_.book_kernel(2 * bytes);
  move_bytes(to, from, bytes);
}

void Exec::set_bytes(void* to, int byte, Offset bytes) const {
  if (bytes == 0) return;
  ledger_.book_kernel(bytes);
  fill_bytes(to, byte, bytes);
}

void Exec::wait() const {
  if (!on_host()) ++ledger_.current().waits;
  finish();
}

}  // namespace cairn
