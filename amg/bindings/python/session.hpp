// A solver whose calls release the GIL and heed Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>

#include "cairn/cairn.hpp"

namespace cairn::python {

class Session {
 public:
  Session(MPI_Comm comm, const Options& options);
  Session(const Session&) = delete;

  // `progress` is None, or is called with each line of progress. What it or a signal handler raises ends
  // the call, and is raised from here. Other ranks get an Error.
  void run(const std::function<void(Solver&)>& work, nanobind::handle progress = nanobind::none());

 private:
  void hear(std::string_view line);

  using Clock = std::chrono::steady_clock;

  Solver solver_;
  int threads_;
  nanobind::handle progress_;
  Clock::time_point last_look_;
  std::exception_ptr raised_;
};

}  // namespace cairn::python
