// What both benchmark programs print.
#pragma once

#include <string>
#include <string_view>

#include "cairn/cairn.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn::compat {

// Rank 0 prints. Whatever the originals do not print goes to stderr, out of the way of log parsers.
void say(const Comm& world, std::string_view text);
void warn(const Comm& world, std::string_view program, std::string_view message);

// The ruled heading, the name and the wall clock line.
std::string timing_block(std::string_view heading, std::string_view name, double seconds);
std::string iterations_and_residual(const SolveResult& result);

// BoomerAMG's report on parameters and levels. `statistics` come from a setup with `row-ranges` on.
std::string hierarchy_report(const Options& options, const Statistics& statistics);

}  // namespace cairn::compat
