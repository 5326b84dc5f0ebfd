#include "linalg/exec/shared_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

namespace cairn::host_shared {
namespace {

// The mapping owns the file.
std::shared_ptr<std::byte> map_file(int file, Offset bytes) {
  if (file < 0) return {};
  void* data = ftruncate(file, bytes) == 0 ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                                           : MAP_FAILED;
  if (data == MAP_FAILED) {
    close(file);
    return {};
  }
  return {static_cast<std::byte*>(data), [file, bytes](std::byte* mapped) {
            munmap(mapped, bytes);
            close(file);
          }};
}

}  // namespace

// A file with no name in any folder cannot be left behind.
SharedBlock make(Offset bytes) {
  const int file = memfd_create("cairn", MFD_CLOEXEC);
  SharedBlock block{map_file(file, bytes)};
  fmt::format_to_n(block.name.data(), block.name.size() - 1, "/proc/{}/fd/{}", getpid(), file);
  return block;
}

std::shared_ptr<std::byte> map(const SharedName& name, Offset bytes) {
  return map_file(open(name.data(), O_RDWR | O_CLOEXEC), bytes);
}

}  // namespace cairn::host_shared
