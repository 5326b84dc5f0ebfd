#include "linalg/dist/partition.hpp"

#include <algorithm>
#include <numeric>

namespace cairn {

Partition::Partition(const Comm& comm, Offset count, Global base) : comm_(&comm) {
  std::vector<Global> starts = comm.gather(count);
  starts.insert(starts.begin(), base);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  starts_ = std::make_shared<const std::vector<Global>>(std::move(starts));
}

int Partition::owner(Global row) const {
  return static_cast<int>(std::upper_bound(starts_->begin(), starts_->end(), row) - starts_->begin()) - 1;
}

int Partition::owners() const {
  int count = 0;
  for (const int rank : below(comm_->size())) count += (*starts_)[rank] < (*starts_)[rank + 1] ? 1 : 0;
  return count;
}

Partition Partition::onto(int ranks) const {
  const Offset before = owners();
  std::vector<Global> starts = *starts_;
  Offset seen = before;
  for (int rank = comm_->size() - 1; rank >= 0; --rank) {
    const bool owns = (*starts_)[rank] < (*starts_)[rank + 1];
    if (owns) --seen;
    const bool leads = owns && (seen == 0 || seen * ranks / before != (seen - 1) * ranks / before);
    if (!leads) starts[rank] = starts[rank + 1];
  }
  Partition fewer = *this;
  fewer.starts_ = std::make_shared<const std::vector<Global>>(std::move(starts));
  return fewer;
}

Partition Partition::among_owners() const {
  std::vector<int> owning;
  for (const int rank : below(comm_->size())) {
    if ((*starts_)[rank] < (*starts_)[rank + 1]) owning.push_back(rank);
  }
  Partition same = *this;
  same.comm_ = &comm_->among(owning);
  return same;
}

Partition Partition::scaled(int times, int over) const {
  std::vector<Global> starts = *starts_;
  for (Global& start : starts) start = start * times / over;
  Partition other = *this;
  other.starts_ = std::make_shared<const std::vector<Global>>(std::move(starts));
  return other;
}

}  // namespace cairn
