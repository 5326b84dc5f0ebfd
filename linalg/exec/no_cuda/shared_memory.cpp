// A build without CUDA shares no GPU's memory.
#include "linalg/exec/shared_memory.hpp"

namespace cairn::cuda_shared {

Sharing sharing() { return {}; }
SharedBlock make(Offset /*bytes*/) { return {}; }
std::shared_ptr<std::byte> map(const SharedName& /*name*/) { return {}; }

}  // namespace cairn::cuda_shared
