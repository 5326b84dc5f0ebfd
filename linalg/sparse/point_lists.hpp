// A directed graph as a list of points for each point.
#pragma once

#include "linalg/exec/buffer.hpp"

namespace cairn {

struct PointListView {
  Span<const Offset> ptr;
  Span<const Index> points;

  CAIRN_HD Span<const Index> operator[](Index i) const {
    const Offset first = ptr[i];
    return {points.data + first, ptr[i + 1] - first};
  }
};

struct PointLists {
  Buffer<Offset> ptr;
  Buffer<Index> points;

  Index size() const { return static_cast<Index>(ptr.size() - 1); }
  Offset bytes() const { return ptr.bytes() + points.bytes(); }
  PointListView view() const { return {ptr.view(), points.view()}; }
};

// For each point, the points that list it, ascending.
PointLists transposed(const Exec& exec, const PointLists& lists);

}  // namespace cairn
