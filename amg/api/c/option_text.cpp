#include "amg/api/c/option_text.hpp"

#include <sstream>

namespace cairn {
namespace {

std::string trimmed(const std::string& text) {
  constexpr const char* blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

}  // namespace

Options with_changes(Options options, const std::string& text) {
  std::vector<std::pair<std::string, std::string>> changes;
  std::istringstream pieces(trimmed(text));
  for (std::string piece; std::getline(pieces, piece, ',');) {
    if (const std::size_t equals = piece.find('='); equals != std::string::npos) {
      changes.emplace_back(trimmed(piece.substr(0, equals)), trimmed(piece.substr(equals + 1)));
    } else if (!changes.empty()) {
      changes.back().second.append(",").append(trimmed(piece));
    } else {
      throw Error(Fault::bad_input, "options are written NAME=VALUE,NAME=VALUE, not '" + text + "'");
    }
  }
  for (const auto& [name, value] : changes) options.set(name, value);
  return options;
}

}  // namespace cairn
