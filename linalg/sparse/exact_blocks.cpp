#include "linalg/sparse/exact_blocks.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/block_operator.hpp"
#include "linalg/sparse/block_sizes.hpp"

namespace cairn {
namespace {

// A lane takes one column of a node's rows at a time, so neighbouring lanes read neighbouring values.
template <int N, class T>
struct MultiplyNode {
  static constexpr int batch =
      on_gpu && N != any_size && N <= 3 ? 3 : 1;  // Columns whose loads are in flight.
  BlockSize<N> size;
  CsrView pattern;
  Span<const double> val;
  Span<const T> x;
  Span<const T> in;
  double factor;
  Span<T> out;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Range<Offset> row = pattern.row(i);
    const Index length = static_cast<Index>(row.size()) * size;
    const Span<const Index> columns = pattern.col.from(row.first);
    const Span<const double> values = val.from(row.first * size * size);
    SmallMatrix sum(BlockSize<1>{}, size);
    for (Index first = team.lane(); first < length; first += batch * team.size()) {
      Index column[batch];
      double a[batch][BlockSize<N>::most];
      CAIRN_UNROLL
      for (int u = 0; u < batch; ++u) {
        const bool inside = first + u * team.size() < length;
        const Index e = inside ? first + u * team.size() : first;
        column[u] = columns[e / size] * size + e % size;
        sum.each([&](int, int r) { a[u][r] = inside ? values[Offset{r} * length + e] : 0; });
      }
      CAIRN_UNROLL
      for (int u = 0; u < batch; ++u) {
        const double x_j = x[column[u]];
        sum.add_outer_product(&x_j, a[u]);
      }
    }
    sum.sum_over(team);
    if (!team.leads()) return;
    sum.each([&](int, int r) {
      const Offset at = Offset{i} * size + r;
      out[at] = static_cast<T>((in.empty() ? 0 : in[at]) + factor * sum[0][r]);
    });
  }
};

class ExactBlocks final : public BlockOperator {
 public:
  ExactBlocks(const Exec& exec, std::shared_ptr<const Csr> A, Csr pattern, int size, double scale)
      : exec_(exec), A_(std::move(A)), pattern_(std::move(pattern)), size_(size), scale_(scale) {
    room_ = {exec, A_->rows};
  }

  void multiply(Span<const float> x, Span<const float> in, float sign, Span<float> out) const override {
    launch(x, in, sign, out);
  }
  void multiply(Span<const double> x, Span<const double> in, double sign, Span<double> out) const override {
    launch(x, in, sign, out);
  }

 private:
  template <class T>
  void launch(Span<const T> x, Span<const T> in, T sign, Span<T> out) const {
    const Work work{pattern_.rows, A_->val.bytes() + pattern_.bytes() + 2 * Offset{sizeof(T)} * A_->rows,
                    lanes_for(pattern_.rows, pattern_.entries() * size_)};
    with_size(size_, [&]<int N>(BlockSize<N> size) {
      for_each_row(exec_, work,
                   MultiplyNode<N, T>{size, pattern_.view(), A_->val.view(), x, in, sign * scale_, out});
    });
  }

  const Exec& exec_;
  std::shared_ptr<const Csr> A_;
  Csr pattern_;
  int size_;
  double scale_;
};

}  // namespace

Operator exact_blocks(const Exec& exec, std::shared_ptr<const Csr> A, Csr pattern, int size, double scale) {
  Operator product{&exec, {A->rows, A->columns, A->entries()}, scale};
  product.blocks = std::make_shared<ExactBlocks>(exec, std::move(A), std::move(pattern), size, scale);
  return product;
}

}  // namespace cairn
