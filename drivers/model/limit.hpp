// A run's time, split by what bounds it.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

namespace cairn::model {

struct TimeByLimit {
  double bandwidth = 0;
  double launches = 0;  // And waits for the device.
  double copies = 0;    // Between host and device.
  double messages = 0;  // And reductions over ranks.

  using Part = std::pair<const char*, double>;
  std::array<Part, 4> parts() const {
    return {{{"bandwidth", bandwidth}, {"launches", launches}, {"copies", copies}, {"messages", messages}}};
  }
  double total() const { return bandwidth + launches + copies + messages; }
  const char* limit() const { return std::ranges::max(parts(), {}, &Part::second).first; }

  TimeByLimit operator+(const TimeByLimit& more) const {
    return {bandwidth + more.bandwidth, launches + more.launches, copies + more.copies,
            messages + more.messages};
  }
  TimeByLimit operator*(double times) const {
    return {bandwidth * times, launches * times, copies * times, messages * times};
  }
};

}  // namespace cairn::model
