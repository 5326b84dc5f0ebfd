// Signs of life during long work.
#pragma once

#include <chrono>
#include <cstdio>
#include <string_view>

namespace cairn {

// On a terminal, one line that is rewritten. In a log, a plain line every few seconds, so that
// short work leaves none.
class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  // With a null stream it shows nothing.
  explicit Progress(std::FILE* stream, Clock::time_point start = Clock::now());
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void show(std::string_view text, Clock::time_point now = Clock::now());
  // Call this before other output goes to the terminal.
  void clear();

 private:
  std::FILE* stream_;
  bool terminal_;
  bool on_screen_ = false;
  Clock::time_point start_;
  Clock::time_point last_;
};

}  // namespace cairn
