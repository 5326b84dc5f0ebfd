#include "options.hpp"

#include <algorithm>
#include <array>

#include "cairn/cairn.hpp"

namespace cairn::petsc {
namespace {

std::string with_underscores(std::string name) {
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

// A switch also takes PETSc's words for a Boolean, or no word at all.
std::string value_for(const OptionInfo& option, const std::string& text) {
  const auto offers = [&](const std::string& word) {
    return std::count(option.choices.begin(), option.choices.end(), word) > 0;
  };
  if (!offers("on") || offers(text)) return text;
  PetscBool on = PETSC_FALSE;
  check(PetscOptionsStringToBool(text.c_str(), &on));
  return on == PETSC_TRUE ? "on" : "off";
}

// PETSc lets a mistyped option pass.
void refuse_unknown_options(const char* prefix) {
  const std::string start = std::string(prefix != nullptr ? prefix : "") + "pc_cairn_";
  PetscInt count = 0;
  char** names = nullptr;
  char** values = nullptr;
  check(PetscOptionsLeftGet(nullptr, &count, &names, &values));
  const std::vector<std::string> unread(names, names + count);
  check(PetscOptionsLeftRestore(nullptr, &count, &names, &values));
  for (const std::string& name : unread) {
    if (name.starts_with(start)) throw Error(Fault::bad_input, "unknown option -" + name);
  }
}

}  // namespace

// PETSc's macros need `items` under this name.
void read_options(OptionItems PetscOptionsObject, OptionValues& values) {
  for (const OptionInfo& option : Options::describe()) {
    const auto known = values.find(option.name);
    const std::string current = known != values.end() ? known->second : option.default_value;
    std::array<char, 256> text{};
    PetscBool given = PETSC_FALSE;
    check(PetscOptionsString(("-pc_cairn_" + with_underscores(option.name)).c_str(), option.help.c_str(),
                             "PCCAIRN", current.c_str(), text.data(), text.size(), &given));
    if (given == PETSC_FALSE) {
      check(PetscOptionsGetString(PetscOptionsObject->options, PetscOptionsObject->prefix,
                                  ("-pc_cairn_" + option.name).c_str(), text.data(), text.size(), &given));
    }
    if (given == PETSC_FALSE) continue;
    const std::string value = value_for(option, text.data());
    Options().set(option.name, value);
    values[option.name] = value;
  }
  refuse_unknown_options(PetscOptionsObject->prefix);
}

}  // namespace cairn::petsc
