// A team is the lanes that share a row. Every lane must reach each of its sync, sum, max and min calls.
// Their results do not depend on timing.
#pragma once

#include "linalg/exec/types.hpp"

namespace cairn {

struct Plus {
  template <class T>
  CAIRN_HD T operator()(T a, T b) const {
    return a + b;
  }
};
struct Larger {
  template <class T>
  CAIRN_HD T operator()(T a, T b) const {
    return larger(a, b);
  }
};
struct Smaller {
  template <class T>
  CAIRN_HD T operator()(T a, T b) const {
    return smaller(a, b);
  }
};
struct Merged {
  template <class Sum>
  CAIRN_HD Sum operator()(Sum a, const Sum& b) const {
    a.merge(b);
    return a;
  }
};

// What follows from a team's lane(), size() and combine().
template <class Self>
struct TeamBase {
  CAIRN_HD bool leads() const { return self().lane() == 0; }
  template <class I>
  CAIRN_HD Range<I> share(Range<I> range) const {
    return {static_cast<I>(range.first + self().lane() * range.step), range.last, self().size() * range.step};
  }
  template <class T>
  CAIRN_HD T sum(T value) const {
    return self().combine(value, Plus{});
  }
  template <class T>
  CAIRN_HD T max(T value) const {
    return self().combine(value, Larger{});
  }
  template <class T>
  CAIRN_HD T min(T value) const {
    return self().combine(value, Smaller{});
  }
  template <class Sum>
  CAIRN_HD Sum merge(Sum value) const {
    return self().combine(value, Merged{});
  }
  CAIRN_HD bool any(bool value) const { return max(static_cast<int>(value)) != 0; }
  // All lanes call visit(lane) together, for each lane that asks.
  template <class Visit>
  CAIRN_HD void for_lanes_that(bool ask, const Visit& visit) const {
    for (int lane = 0; (lane = max(ask ? self().lane() : -1)) >= 0;) {
      visit(lane);
      ask = ask && lane != self().lane();
    }
  }

  // Atomic among the team's lanes, on its scratch memory. Both return the old value.
  template <class T>
  CAIRN_HD T add(T& target, std::type_identity_t<T> amount) const {
    return add_in_team(target, amount);
  }
  CAIRN_HD Index replace(Index& target, Index expected, Index desired) const {
    return replace_in_team(target, expected, desired);
  }

 private:
  CAIRN_HD const Self& self() const { return static_cast<const Self&>(*this); }
};

// The host's team.
struct SerialTeam : TeamBase<SerialTeam> {
  CAIRN_HD static int lane() { return 0; }
  CAIRN_HD static int size() { return 1; }
  CAIRN_HD void sync() const {}
  // The sum over the lanes before this one.
  CAIRN_HD static int sum_before(int /*value*/) { return 0; }
  template <class T, class Op>
  CAIRN_HD T combine(T value, Op /*op*/) const {
    return value;
  }
};

}  // namespace cairn
