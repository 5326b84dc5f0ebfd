// The headers of hypre's IJ text files: PREFIX.00000, PREFIX.00001, ...
#pragma once

#include "drivers/io/layout.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// Empty unless `path` is the prefix of IJ files or one of them.
std::optional<std::string> ij_prefix(const std::string& path);

// If `path` may name IJ files: their prefix, their parts, and the name that one more part would have.
std::vector<std::string> ij_names(const std::string& path);

// Collective. Each header is read by one rank.
Layout ij_layout(const Comm& comm, const std::string& prefix, Content content);

}  // namespace cairn
