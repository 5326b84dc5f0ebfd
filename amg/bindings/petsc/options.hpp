// Cairn's options in PETSc's database, where each is -pc_cairn_NAME.
#pragma once

#include <map>
#include <string>

#include "errors.hpp"

namespace cairn::petsc {

using OptionValues = std::map<std::string, std::string>;

#if PETSC_VERSION_GE(3, 23, 0)
using OptionItems = PetscOptionItems;
#else
using OptionItems = PetscOptionItems*;
#endif

// Adds those that the database has under the prefix of `items` to `values`. Throws Error for a bad value or
// an unknown name.
void read_options(OptionItems items, OptionValues& values);

}  // namespace cairn::petsc
