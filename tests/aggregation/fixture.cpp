#include "tests/aggregation/fixture.hpp"

namespace cairn::tests {

Dense rigid_modes(const Body& body) {
  Dense B;
  for (const Offset node : below(body.nodes())) {
    const double* p = &body.coordinates[node * body.size];
    if (body.size == 2) {
      B.insert(B.end(), {{1, 0, -p[1]}, {0, 1, p[0]}});
    } else {
      B.insert(B.end(), {{1, 0, 0, 0, p[2], -p[1]}, {0, 1, 0, -p[2], 0, p[0]}, {0, 0, 1, p[1], -p[0], 0}});
    }
  }
  return B;
}

std::vector<Owners> OnNodes::node_partitions(const Body& body) const {
  std::vector<Owners> all;
  for (const Owners& of_nodes : partitions(Rows(body.nodes()))) {
    all.emplace_back();
    for (const int owner : of_nodes) all.back().insert(all.back().end(), body.size, owner);
  }
  if (comm.size() == 1) all.resize(1);
  return all;
}

Vector OnNodes::own_rows(const Dense& whole, const Partition& rows) const {
  Vector mine;
  for (const Index i : below(rows.count()))
    mine.insert(mine.end(), whole[rows.first() + i].begin(), whole[rows.first() + i].end());
  return mine;
}

Dense OnNodes::all_rows(const Vector& mine, const Partition& rows, int width) const {
  Vector all(rows.total() * width);
  std::copy_n(mine.begin(), Offset{rows.count()} * width, all.begin() + rows.first() * width);
  comm.reduce(std::span(all), MPI_SUM);
  Dense result;
  for (auto row = all.begin(); row != all.end(); row += width) result.emplace_back(row, row + width);
  return result;
}

template <class T>
Dense OnNodes::whole(const Rectangular<T>& A, const Partition& rows) const {
  const std::vector<Offset> ptr = download(A.local.pattern.ptr);
  const std::vector<Global> col = download(to_global(*exec, A.columns, A.local.pattern.col.view()));
  const std::vector<T> val = download(A.local.val);
  const Offset height = A.local.height;
  const Offset width = A.local.width;
  const Offset length = A.columns.partition.total() * width;
  Vector mine(rows.count() * height * length);
  for (const Index i : below(rows.count())) {
    for (const Offset n : Range<Offset>{ptr[i] * height * width, ptr[i + 1] * height * width})
      mine[(i * height + n / width % height) * length + col[n / width / height] * width + n % width] = val[n];
  }
  return all_rows(mine, rows.scaled(A.local.height), static_cast<int>(length));
}
template Dense OnNodes::whole(const Rectangular<float>&, const Partition&) const;
template Dense OnNodes::whole(const Rectangular<double>&, const Partition&) const;

}  // namespace cairn::tests
