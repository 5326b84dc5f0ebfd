// Whether this build holds code that the calling thread's GPU can run.
#pragma once

#include <cuda_runtime_api.h>

namespace cairn {

// Loads an empty kernel that was compiled for the same architectures as all others.
cudaError_t load_trial_kernel();

}  // namespace cairn
