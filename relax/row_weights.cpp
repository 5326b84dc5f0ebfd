#include "relax/row_weights.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

template <class T>
CAIRN_HD T weight_for(const RowShape<T>& row, WeightRule rule, T damping) {
  const T d = std::abs(row.diagonal);
  T size = d;
  if (rule == WeightRule::l1) size = row.norm;
  if (rule == WeightRule::damped) size = larger(d, row.norm / 2) + damping * row.largest;
  if (rule == WeightRule::damped_unsymmetric) {
    const T excess = larger<T>(row.norm / d - 2, 0);
    size = smaller(d * (1 + excess + excess * excess / 3) + row.largest / 2, T{1.5} * row.norm);
  }
  return std::copysign(1 / size, row.diagonal);
}

template <class T>
struct WeighRow {
  CsrView A;
  double scale;
  WeightRule rule;
  double damping;
  Span<Weight<T>> W;

  CAIRN_HD Offset entries_of(Index i) const { return A.row(i).size(); }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    RowShape<double> row;
    A.for_row(team, i, [&](Index j, double a) { row.add(j == i, scale * a); });
    row = team.merge(row);
    if (team.leads()) W[i] = Weight<T>::of(static_cast<T>(weight_for(row, rule, damping)));
  }
};

template <class T>
struct WeighShape {
  Span<const RowShape<float>> shapes;
  WeightRule rule;
  float damping;
  Span<Weight<T>> W;

  CAIRN_HD void operator()(Index i) const { W[i] = Weight<T>::of(weight_for(shapes[i], rule, damping)); }
};

template <class T>
struct Widen {
  Span<const Weight<T>> W;
  Span<Weight<double>> wide;

  CAIRN_HD void operator()(Index i) const { wide[i] = {W[i].value()}; }
};

template <class T>
struct Scatter {
  Global first;
  Span<T> x;

  CAIRN_HD void operator()(Index i) const {
    x[i] = static_cast<T>(static_cast<std::int32_t>(scramble(first + i))) * T{0x1p-31};
  }
};

}  // namespace

template <class T>
Buffer<Weight<double>> widened_weights(const Buffer<Weight<T>>& W) {
  Buffer<Weight<double>> wide(W.exec(), W.size());
  for_each(W.exec(), {W.size(), W.bytes() + wide.bytes()}, Widen<T>{W.view(), wide.span()});
  return wide;
}
template Buffer<Weight<double>> widened_weights(const Buffer<Weight<float>>&);
template Buffer<Weight<double>> widened_weights(const Buffer<Weight<double>>&);

template <class T>
Buffer<T> random_start(const DistMatrix& A, Index length) {
  Buffer<T> x(A.exec(), length);
  for_each(A.exec(), {A.rows(), x.bytes()}, Scatter<T>{A.partition().first(), x.span()});
  return x;
}
template Buffer<float> random_start(const DistMatrix&, Index);
template Buffer<double> random_start(const DistMatrix&, Index);

template <class T>
Buffer<Weight<T>> row_weights(const DistMatrix& A, const Operator& packed, WeightRule rule, double damping) {
  Buffer<Weight<T>> W(A.exec(), A.rows());
  if (packed.rounded()) {
    const Span<const RowShape<float>> shapes = packed.sliced->shapes.view();
    for_each(A.exec(), {A.rows(), shapes.bytes() + W.bytes()},
             WeighShape<T>{shapes, rule, static_cast<float>(damping), W.span()});
  } else {
    for_each_row(A.exec(), A.local().pass(12, sizeof(Weight<T>)),
                 WeighRow<T>{A.local().view(), packed.scale, rule, damping, W.span()});
  }
  return W;
}
template Buffer<Weight<float>> row_weights(const DistMatrix&, const Operator&, WeightRule, double);
template Buffer<Weight<double>> row_weights(const DistMatrix&, const Operator&, WeightRule, double);

}  // namespace cairn
