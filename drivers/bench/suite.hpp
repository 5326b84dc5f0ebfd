// The benchmark's cases.
#pragma once

#include "drivers/problems/problems.hpp"

namespace cairn {

// A generated case.
struct Case {
  std::string name;
  ProblemSpec spec;
};

// Of the suite "model", "applications" or "all".
std::vector<std::string> case_names(const std::string& suite);

// Whether `text` names a case that is generated. Any other is a file's.
bool is_generated(const std::string& text);

// `text` is NAME, or NAME:N for the size N. Without N the suite's own is scaled, so that the rows grow with
// the cube of `scale`. Throws Error.
Case case_named(const std::string& text, double scale);

struct CaseFiles {
  std::string matrix;       // Empty if there is none.
  std::string coordinates;  // Likewise.
};

// FOLDER/NAME with the ending of any form that holds a matrix in one file, and FOLDER/NAME_xyz.mtx.
CaseFiles files_of(const std::string& folder, const std::string& name);

}  // namespace cairn
