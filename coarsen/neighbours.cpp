#include "coarsen/neighbours.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// A point's name plus one, or 0 if it has none. A double, since that is what a halo carries.
using Tag = double;

struct TagPoints {
  Span<const Index> points;  // Empty for all.
  Global first_name;
  Span<Tag> tags;

  CAIRN_HD void operator()(Index k) const {
    tags[points.empty() ? k : points[k]] = static_cast<Tag>(first_name + k + 1);
  }
};

// Counts a row's tagged neighbours into ptr, or lists them in `names`.
struct ListRow {
  enum class Task { count, list } task;
  GraphView S;
  Span<const Tag> tags;
  Span<const Index> rows;  // Empty for all.
  Span<Offset> ptr;
  Span<Global> names;

  CAIRN_HD void operator()(Index n) const {
    Offset count = 0;
    for (const Offset k : S.row(rows.empty() ? n : rows[n])) {
      if (tags[S.strong[k]] == 0) continue;
      if (task == Task::list) names[ptr[n] + count] = static_cast<Global>(tags[S.strong[k]]) - 1;
      ++count;
    }
    if (task == Task::count) ptr[n + 1] = count;
  }
};

GlobalRows list_rows(const Strength& S, Span<const Tag> tags, Span<const Index> rows, Offset count) {
  const Exec& exec = S.A.exec();
  const Work work{count, (S.strong.bytes() / larger<Offset>(S.A.rows(), 1) + 24) * count};
  GlobalRows lists{{exec, count + 1}};
  for_each(exec, work, ListRow{ListRow::Task::count, S.view(), tags, rows, lists.ptr.span(), {}});
  lists.col = {exec, counts_to_offsets(exec, lists.ptr.span())};
  if (!lists.col.empty())
    for_each(exec, work,
             ListRow{ListRow::Task::list, S.view(), tags, rows, lists.ptr.span(), lists.col.span()});
  return lists;
}

Neighbours list_tagged(const Strength& S, Span<const Index> points, Offset count, Global first_name) {
  const Exec& exec = S.A.exec();
  const Halo& halo = S.A.halo();
  Buffer<Tag> tags = zeros<Tag>(exec, halo.size());
  for_each(exec, {count, 12 * count}, TagPoints{points, first_name, tags.span()});
  halo.update(tags.span());
  GlobalRows shared = list_rows(S, tags.view(), halo.shared(), halo.shared().size);
  shared.val = zeros<double>(exec, shared.col.size());  // Rows travel with values.
  return {list_rows(S, tags.view(), {}, S.A.rows()), halo.send(Toward::ghosts, shared)};
}

}  // namespace

Neighbours strong_neighbours(const Strength& S) {
  return list_tagged(S, {}, S.A.rows(), S.A.partition().first());
}

Neighbours strong_neighbours_among(const Strength& S, Span<const Index> points, Global first_name) {
  return list_tagged(S, points, points.size, first_name);
}

}  // namespace cairn
