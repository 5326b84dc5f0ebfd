#include "amg/api/agreement.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

namespace cairn {
void require_same_options(const Comm& comm, const Config& config) {
  if (comm.size() == 1) return;
  static const std::set<std::string> each_ranks_own{"device-memory", "keep-pool", "timing"};
  std::vector<std::int64_t> extremes;
  for (const OptionSpec& spec : option_specs()) {
    const auto hash = static_cast<std::int64_t>(
        each_ranks_own.contains(spec.name) ? 0 : std::hash<std::string>()(spec.value(config)) >> 1);
    extremes.insert(extremes.end(), {hash, -hash});
  }
  comm.reduce(std::span(extremes), MPI_MAX);
  for (std::size_t k = 0; const OptionSpec& spec : option_specs()) {
    if (extremes[k] != -extremes[k + 1])
      throw Error(Fault::bad_input,
                  fmt::format("the ranks give different values for the option {}", spec.name));
    k += 2;
  }
}

void require_same_call(const Comm& comm, Call call, std::int64_t right_hand_sides) {
  std::array extremes{static_cast<std::int64_t>(call), -static_cast<std::int64_t>(call), right_hand_sides,
                      -right_hand_sides};
  comm.reduce(std::span<std::int64_t>(extremes), MPI_MAX);
  if (extremes[0] == -extremes[1]) {
    if (extremes[2] == -extremes[3]) return;
    throw Error(Fault::bad_input, "the ranks give different numbers of right-hand sides");
  }
  throw Error(Fault::bad_input, static_cast<Call>(-extremes[1]) == Call::solve_from_zero
                                    ? "some ranks give an initial guess and others do not"
                                    : "the ranks do not all make the same call: setup, update or solve");
}

}  // namespace cairn
