#include "drivers/amg2006/parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "cairn/error.hpp"
#include "drivers/amg2006/statement.hpp"

namespace cairn::amg2006 {
namespace {

constexpr int max_count = 1000;  // Of parts, stencils, pools, and boxes in a part.
constexpr int max_stencil_entries = 343;

class Parser {
 public:
  explicit Parser(const std::string& source) { input_.source = source; }

  void read(Statement& s) {
    static const std::map<std::string, void (Parser::*)(Statement&)> readers = {
        {"GridCreate", &Parser::create_grid},         {"GridSetExtents", &Parser::add_box},
        {"GridSetVariables", &Parser::set_variables}, {"GridSetNeighborBox", &Parser::add_neighbour},
        {"StencilCreate", &Parser::create_stencils},  {"StencilSetEntry", &Parser::set_entry},
        {"GraphSetStencil", &Parser::choose_stencil}, {"MatrixSetValues", &Parser::add_override},
        {"ProcessPoolCreate", &Parser::create_pools}, {"ProcessPoolSetPart", &Parser::choose_pool}};
    const std::string keyword = s.keyword();
    const auto reader = readers.find(keyword);
    if (reader == readers.end()) s.refuse(fmt::format("the keyword '{}:' is not implemented", keyword));
    (this->*reader->second)(s);
    s.finish();
  }

  Parts finish() {
    if (input_.parts.empty()) refuse("there is no 'GridCreate:' statement");
    for (int p = 0; p < std::ssize(input_.parts); ++p) finish_part(p);
    return std::move(input_);
  }

 private:
  using Stencil = std::vector<std::optional<StencilEntry>>;
  static constexpr int unset = -1;

  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error(Fault::bad_input, fmt::format("{}: {}", input_.source, cause));
  }

  int part_number(Statement& s) const {
    if (input_.parts.empty()) s.refuse("'GridCreate:' must come first");
    return s.integer("the part", 0, static_cast<int>(input_.parts.size()) - 1);
  }
  Part& part(Statement& s) { return input_.parts[part_number(s)]; }
  int stencil_number(Statement& s) const {
    if (stencils_.empty()) s.refuse("'StencilCreate:' must come first");
    return s.integer("the stencil", 0, static_cast<int>(stencils_.size()) - 1);
  }
  static void variable(Statement& s) { s.integer("the variable", 0, 0); }

  void create_grid(Statement& s) {
    if (!input_.parts.empty()) s.refuse("'GridCreate:' is given twice");
    input_.dimensions = s.integer("the number of dimensions", 1, 3);
    input_.parts.resize(s.integer("the number of parts", 1, max_count), Part{.pool = unset});
    stencil_of_.resize(input_.parts.size(), unset);
  }

  void add_box(Statement& s) {
    std::vector<InputBox>& boxes = part(s).boxes;
    if (boxes.size() == max_count) s.refuse(fmt::format("a part may have at most {} boxes", max_count));
    boxes.push_back(s.box(input_.dimensions));
  }

  void set_variables(Statement& s) {
    part_number(s);
    if (s.integer("the number of variables", 1, max_count) != 1) {
      s.refuse("'GridSetVariables:' with more than one variable is not implemented");
    }
    if (s.list("the variable's type", 1)[0] != 0) {
      s.refuse("'GridSetVariables:' with a type other than 0 (cell-centred) is not implemented");
    }
  }

  void add_neighbour(Statement& s) {
    Part& from = part(s);
    from.neighbours.push_back({s.box(input_.dimensions), part_number(s), s.box(input_.dimensions)});
    const Cell axes = s.list("an axis", input_.dimensions);
    for (int d = 0; d < input_.dimensions; ++d) {
      if (axes[d] != d) s.refuse("'GridSetNeighborBox:' with exchanged axes is not implemented");
    }
  }

  void create_stencils(Statement& s) {
    if (input_.parts.empty()) s.refuse("'GridCreate:' must come first");
    if (!stencils_.empty()) s.refuse("'StencilCreate:' is given twice");
    stencils_.resize(s.integer("the number of stencils", 1, max_count));
    s.expect('[');
    for (Stencil& stencil : stencils_) stencil.resize(s.integer("a stencil's size", 1, max_stencil_entries));
    s.expect(']');
  }

  void set_entry(Statement& s) {
    Stencil& stencil = stencils_[stencil_number(s)];
    const int entry = s.integer("the entry", 0, static_cast<int>(stencil.size()) - 1);
    const Cell offset = s.list("an offset", input_.dimensions);
    variable(s);
    stencil[entry] = {offset, s.real("the value")};
  }

  void choose_stencil(Statement& s) {
    const int p = part_number(s);
    variable(s);
    stencil_of_[p] = stencil_number(s);
  }

  void add_override(Statement& s) {
    Part& target = part(s);
    const InputBox box = s.box(input_.dimensions);
    s.list("a stride", input_.dimensions);  // AMG2006 ignores it.
    variable(s);
    target.overrides.push_back(
        {box, s.integer("the entry", 0, max_stencil_entries - 1), s.real("the value")});
  }

  void create_pools(Statement& s) {
    if (has_pools_) s.refuse("'ProcessPoolCreate:' is given twice");
    has_pools_ = true;
    input_.pools = s.integer("the number of pools", 1, max_count);
  }

  void choose_pool(Statement& s) {
    if (!has_pools_) s.refuse("'ProcessPoolCreate:' must come first");
    const int pool = s.integer("the pool", 0, input_.pools - 1);
    part(s).pool = pool;
  }

  void finish_part(int p) {
    Part& part = input_.parts[p];
    const int stencil = stencil_of_[p];
    if (part.boxes.empty()) refuse(fmt::format("part {} has no 'GridSetExtents:'", p));
    if (stencil == unset) refuse(fmt::format("part {} has no 'GraphSetStencil:'", p));
    if (part.pool == unset && input_.pools > 1)
      refuse(fmt::format("part {} has no 'ProcessPoolSetPart:'", p));
    part.pool = std::max(part.pool, 0);
    for (const std::optional<StencilEntry>& entry : stencils_[stencil]) {
      if (!entry)
        refuse(fmt::format("entry {} of stencil {} has no 'StencilSetEntry:'", part.stencil.size(), stencil));
      part.stencil.push_back(*entry);
    }
    for (const Override& change : part.overrides) {
      if (change.entry < std::ssize(part.stencil)) continue;
      refuse_line(input_.source, change.box.line,
                  fmt::format("the stencil of part {} has no entry {}", p, change.entry));
    }
  }

  Parts input_;
  std::vector<Stencil> stencils_;
  std::vector<int> stencil_of_;
  bool has_pools_ = false;
};

}  // namespace

Parts parse_parts(std::string_view text, const std::string& source) {
  if (text.size() > max_input_bytes) {
    throw Error(Fault::bad_input, source + ": a semi-structured input may have at most 1 MiB");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  Parser parser(source);
  for (int line = 1; !text.empty(); ++line) {
    const std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
    Statement statement(text.substr(0, length), source, line);
    if (!statement.finished()) parser.read(statement);
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return parser.finish();
}

}  // namespace cairn::amg2006
