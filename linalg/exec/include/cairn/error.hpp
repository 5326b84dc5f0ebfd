// The one exception that Cairn throws.
#pragma once

#include <stdexcept>
#include <string>

namespace cairn {

enum class Fault { bad_input, out_of_memory, device };

// Collective calls throw the same Error on every rank.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

}  // namespace cairn
