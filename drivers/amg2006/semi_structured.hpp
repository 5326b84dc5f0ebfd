// The linear system of a semi-structured input, and its files.
#pragma once

#include <span>

#include "drivers/amg2006/layout.hpp"
#include "drivers/common/linear_system.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn::amg2006 {

enum class Load { cosine, ones };  // b = A u with u = (part + 1) cos((i + j + k) / 10), or b = 1.

// Rank 0 reads the file and every rank parses it. Collective.
Parts read_parts(const Comm& world, const std::string& path);

// One rank's rows, each in the order of its stencil, with zeros stored. Not collective.
LinearSystem assemble(const Layout& layout, int rank, Load load);

// STEM.PP.00.RRRRR for each part PP, in hypre's StructVector format. Not collective.
void write_part_vectors(std::string_view stem, const Layout& layout, int rank,
                        std::span<const double> values);

}  // namespace cairn::amg2006
