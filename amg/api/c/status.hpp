// Where exceptions stop on their way to a C caller.
#pragma once

#include <new>

#include "cairn/cairn.h"
#include "cairn/error.hpp"

namespace cairn {

// Keeps the message for cairn_error_message, and returns the status.
cairn_status report(cairn_status status, const char* message) noexcept;

template <class Work>
cairn_status status_of(const Work& work) noexcept {
  try {
    work();
    return CAIRN_OK;
  } catch (const Error& error) {
    if (error.fault() == Fault::out_of_memory) return report(CAIRN_OUT_OF_MEMORY, error.what());
    return report(error.fault() == Fault::device ? CAIRN_DEVICE_FAULT : CAIRN_BAD_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return report(CAIRN_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return report(CAIRN_BAD_INPUT, error.what());
  }
}

}  // namespace cairn
