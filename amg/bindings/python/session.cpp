#include "session.hpp"

#include <utility>

#include "thread_scope.hpp"

namespace nb = nanobind;

namespace cairn::python {
namespace {

// Taking the GIL from a busy thread takes 5 ms, so signals are not looked for at every iteration.
constexpr std::chrono::milliseconds look_interval(100);

}  // namespace

Session::Session(MPI_Comm comm, const Options& options)
    : solver_(comm, options), threads_(threads_for(comm)) {
  solver_.on_progress([this](std::string_view line) { hear(line); });
}

void Session::hear(std::string_view line) {
  if (!raised_ && (!progress_.is_none() || Clock::now() - last_look_ > look_interval)) {
    const nb::gil_scoped_acquire gil;
    last_look_ = Clock::now();
    try {
      if (PyErr_CheckSignals() != 0) nb::raise_python_error();
      if (!progress_.is_none()) progress_(nb::str(line.data(), line.size()));
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
    }
  }
  if (raised_) throw Error(Fault::bad_input, "Python interrupted the call");
}

void Session::run(const std::function<void(Solver&)>& work, nb::handle progress) {
  progress_ = progress;
  last_look_ = Clock::now();
  try {
    const nb::gil_scoped_release unlocked;
    const ThreadScope scope(threads_);
    work(solver_);
  } catch (const Error&) {
    if (!raised_) throw;
  }
  if (raised_) std::rethrow_exception(std::exchange(raised_, nullptr));
}

}  // namespace cairn::python
