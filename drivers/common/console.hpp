// What a command says while it works.
#pragma once

#include <string>

#include "drivers/common/progress.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// Rank 0's report and progress line. Output is flushed, so that a log shows how far a killed job got.
class Console {
 public:
  explicit Console(const Comm& world) : speaks_(world.rank() == 0), progress_(speaks_ ? stderr : nullptr) {}
  void progress(std::string_view text) { progress_.show(text); }
  void print(const std::string& text) {
    if (!speaks_) return;
    progress_.clear();
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
  }

 private:
  bool speaks_;
  Progress progress_;
};

}  // namespace cairn
