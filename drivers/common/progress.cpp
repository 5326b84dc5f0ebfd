#include "drivers/common/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;

constexpr const char* erase_line = "\r\x1B[K";

}  // namespace

Progress::Progress(std::FILE* stream, Clock::time_point start)
    : stream_(stream),
      terminal_(stream != nullptr && isatty(fileno(stream)) != 0),
      start_(start),
      last_(start) {}

void Progress::show(std::string_view text, Clock::time_point now) {
  if (stream_ == nullptr || now - last_ < (!terminal_ ? 5s : on_screen_ ? 100ms : 0ms)) return;
  last_ = now;
  const double seconds = std::chrono::duration<double>(now - start_).count();
  // A line that wraps cannot be erased.
  const std::string line = terminal_ ? fmt::format("{}[{:.1f} s] {:.66}", erase_line, seconds, text)
                                     : fmt::format("[{:.1f} s] {}\n", seconds, text);
  std::fputs(line.c_str(), stream_);
  std::fflush(stream_);
  on_screen_ = terminal_;
}

void Progress::clear() {
  if (!on_screen_) return;
  std::fputs(erase_line, stream_);
  std::fflush(stream_);
  on_screen_ = false;
}

}  // namespace cairn
