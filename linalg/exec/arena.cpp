#include "linalg/exec/arena.hpp"

#include <algorithm>

namespace cairn {
namespace {

Offset aligned(Offset bytes) {
  return std::max<Offset>(1, ceil_div(bytes, Arena::alignment)) * Arena::alignment;
}

}  // namespace

Arena::Arena(Source source, Offset bytes) : source_(std::move(source)), growth_(aligned(bytes / 8)) {
  grow(aligned(bytes));
}

Arena::Blocks::iterator Arena::grow(Offset bytes) {
  std::shared_ptr<void> chunk = source_(bytes);
  if (!chunk) return holes_.end();
  chunks_.push_back(chunk);
  return holes_.emplace(static_cast<std::byte*>(chunk.get()), Block{bytes, static_cast<int>(chunks_.size())})
      .first;
}

void* Arena::allocate(Offset bytes) {
  bytes = aligned(bytes);
  auto best = holes_.end();
  for (auto hole = holes_.begin(); hole != holes_.end(); ++hole) {
    const Offset room = hole->second.bytes;
    if (room >= bytes && (best == holes_.end() || room < best->second.bytes)) best = hole;
  }
  if (best == holes_.end()) best = grow(std::max(bytes, growth_));
  if (best == holes_.end()) best = grow(bytes);
  if (best == holes_.end()) return nullptr;

  const auto [data, hole] = *best;
  holes_.erase(best);
  if (hole.bytes > bytes) holes_[data + bytes] = {hole.bytes - bytes, hole.chunk};
  used_[data] = {bytes, hole.chunk};
  in_use_ += bytes;
  peak_ = std::max(peak_, in_use_);
  return data;
}

bool Arena::release(void* data) {
  auto block = used_.extract(static_cast<std::byte*>(data));
  if (block.empty()) return false;
  in_use_ -= block.mapped().bytes;
  const auto hole = holes_.insert(std::move(block)).position;
  join_with_next(hole);
  if (hole != holes_.begin()) join_with_next(std::prev(hole));
  return true;
}

void Arena::join_with_next(Blocks::iterator hole) {
  const auto next = holes_.find(hole->first + hole->second.bytes);
  if (next == holes_.end() || next->second.chunk != hole->second.chunk) return;
  hole->second.bytes += next->second.bytes;
  holes_.erase(next);
}

}  // namespace cairn
