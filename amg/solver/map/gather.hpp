// Small passes over arrays that the system map's kernel sources share.
#pragma once

#include "linalg/exec/elementwise.hpp"

namespace cairn {

template <class T, class Position>
struct Gather {
  Span<const T> from;
  Span<const Position> positions;
  Span<T> to;

  CAIRN_HD T load(Offset k) const { return from[positions[k]]; }
  CAIRN_HD void operator()(Offset k, T value) const { to[k] = value; }
};

// from[positions[0]], from[positions[1]], ...
template <class T, class Position>
Buffer<T> gathered(const Exec& exec, Span<const T> from, Span<const Position> positions) {
  Buffer<T> to(exec, positions.size);
  for_each_element(exec, {to.size(), positions.bytes() + 2 * to.bytes()},
                   Gather<T, Position>{from, positions, to.span()});
  return to;
}

template <class T>
struct FillWith {
  T value;
  Span<T> values;

  CAIRN_HD void operator()(Offset k) const { values[k] = value; }
};

template <class T>
Buffer<T> filled(const Exec& exec, Offset count, T value) {
  Buffer<T> values(exec, count);
  for_each(exec, {count, values.bytes()}, FillWith<T>{value, values.span()});
  return values;
}

}  // namespace cairn
