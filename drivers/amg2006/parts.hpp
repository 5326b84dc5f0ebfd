// AMG2006's semi-structured input: parts made of boxes of cells, joined by neighbour boxes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cairn::amg2006 {

using Cell = std::array<std::int64_t, 3>;

// A cell of the file, and in each direction whether its high end is meant once it is refined.
struct Corner {
  Cell cell{};
  std::array<bool, 3> high{};
};

struct InputBox {
  Corner low;
  Corner high;
  int line = 0;
};

// The cells `here`, just outside a part, are the cells `there` of `part`.
struct Neighbour {
  InputBox here;
  int part = 0;
  InputBox there;
};

struct StencilEntry {
  Cell offset{};
  double value = 0;
};

// Replaces one stencil entry's value in a box. A later one wins.
struct Override {
  InputBox box;
  int entry = 0;
  double value = 0;
};

struct Part {
  std::vector<InputBox> boxes;
  std::vector<Neighbour> neighbours;
  std::vector<StencilEntry> stencil;
  std::vector<Override> overrides;
  int pool = 0;
};

struct Parts {
  std::string source;  // The file's name, for messages.
  int dimensions = 3;
  int pools = 1;
  std::vector<Part> parts;
};

constexpr std::size_t max_input_bytes = 1 << 20;

// Throws Error, naming `source` and the line, for anything malformed or not implemented.
Parts parse_parts(std::string_view text, const std::string& source);

}  // namespace cairn::amg2006
