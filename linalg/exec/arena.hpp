// A memory pool over large chunks of any memory.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "linalg/exec/types.hpp"

namespace cairn {

// Hands out the best-fitting part of a few large chunks. It never touches the memory.
class Arena {
 public:
  // Gives a chunk aligned to `alignment`, or null if there is no room.
  using Source = std::function<std::shared_ptr<void>(Offset bytes)>;
  static constexpr Offset alignment = 256;

  // Takes `bytes` at once if the source has them, and more when that is not enough.
  Arena(Source source, Offset bytes);

  // Null if there is no room.
  void* allocate(Offset bytes);
  // False if the memory is not from here.
  bool release(void* data);

  Offset in_use() const { return in_use_; }
  Offset peak() const { return peak_; }
  void reset_peak() { peak_ = in_use_; }

 private:
  struct Block {
    Offset bytes;
    int chunk;  // Blocks of two chunks never join, even if they touch.
  };
  using Blocks = std::map<std::byte*, Block>;

  Blocks::iterator grow(Offset bytes);
  void join_with_next(Blocks::iterator hole);

  Source source_;
  Offset growth_;
  std::vector<std::shared_ptr<void>> chunks_;
  Blocks holes_;
  Blocks used_;
  Offset in_use_ = 0;
  Offset peak_ = 0;
};

}  // namespace cairn
