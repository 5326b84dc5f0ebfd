#include "linalg/dist/transport.hpp"

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

template <class Word>
bool copy_words(const Exec& exec, void* to, const void* from, Offset bytes) {
  const auto bits = reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) | bytes;
  if (bits % sizeof(Word) != 0) return false;
  const Offset count = bytes / Offset{sizeof(Word)};
  for_each_element(
      exec, {count, 2 * bytes},
      Cast<Word, Word>{{static_cast<const Word*>(from), count}, {static_cast<Word*>(to), count}});
  return true;
}

}  // namespace

void copy_message(const Exec& exec, void* to, const void* from, Offset bytes) {
  if (exec.backend() != Backend::cuda) return exec.copy(to, from, bytes);
  if (!copy_words<std::uint32_t>(exec, to, from, bytes)) copy_words<std::uint8_t>(exec, to, from, bytes);
}

void exchange(const Exec& exec, const Comm& comm, const Route& sent, const void* out, const Route& received,
              void* in, Offset record_bytes) {
  const Shipment shipment{exec, sent, received, record_bytes};
  if (shipment.empty()) return;
  Transport& transport = comm.transport(exec);
  copy_message(exec, transport.outbox(shipment), out, shipment.bytes_out());
  transport.send(shipment);
  transport.receive_into(shipment, in);
}

}  // namespace cairn
