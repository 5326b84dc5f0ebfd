// A libFuzzer target: any text is refused with an Error, or gives a system whose columns are its rows.
// The tests call it too, on seeded mutations.
#include <algorithm>
#include <cstdlib>

#include "drivers/amg2006/semi_structured.hpp"

// Returns 1 if a system was built.
int try_parts(std::string_view text) {
  using namespace cairn;
  using namespace cairn::amg2006;
  try {
    const Layout layout(parse_parts(text, "input"),
                        {.ranks = {2, 1, 1}, .blocks = {1, text.size() % 2 == 0 ? 1 : 2, 1}});
    const int rank = static_cast<int>(text.size() / 2 % layout.ranks());
    if (layout.entry_bound(rank) > 2e4) return 0;
    const LocalRows A = assemble(layout, rank, Load::cosine).A;
    const auto is_row = [&](Global column) { return column >= 0 && column < A.global_rows; };
    if (!std::ranges::all_of(A.columns, is_row) || A.entries() > layout.entry_bound(rank)) std::abort();
    return 1;
  } catch (const Error&) {
    return 0;
  }
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try_parts({reinterpret_cast<const char*>(data), size});
  return 0;
}
