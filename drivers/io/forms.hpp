// Telling the form of a file from its first bytes, and opening it. Both calls are collective, and `comm`
// must outlive their results.
#pragma once

#include "drivers/io/stored.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

StoredSystem open_system(const Comm& comm, const std::string& path);

// Which vectors to take from a file that holds a whole system.
enum class Role { rhs, guess, other };

// `expected_rows` settles what a file leaves open, and is 0 if it is not known.
StoredVectors open_vectors(const Comm& comm, const std::string& path, Role role, Global expected_rows);

}  // namespace cairn
