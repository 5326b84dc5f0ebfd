#include "relax/gauss_seidel.hpp"

#include "linalg/exec/launch.hpp"
#include "relax/wavefronts.hpp"

namespace cairn {
namespace {

// Beyond this, a CUDA graph of a pass costs more to build than it saves.
constexpr std::size_t most_recorded_launches = 4096;

// Team n relaxes `turns` rows of the order, from position first + n on, `step` apart.
template <class T>
struct Relax {
  CsrView A;
  double inverse_scale;
  Span<const Index> order;
  Index first;
  Index turns;
  Index step;
  Span<const T> b;
  Span<T> x;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    for (const Index turn : below(turns)) {
      const Index position = first + n + turn * step;
      const Index i = order.empty() ? position : order[position];
      double diagonal = 0;
      double others = 0;
      for (const Offset k : team.share(A.row(i))) {
        if (A.col[k] == i) {
          diagonal = A.val[k];
        } else {
          others += A.val[k] * x[A.col[k]];
        }
      }
      diagonal = team.sum(diagonal);
      others = team.sum(others);
      if (team.leads()) x[i] = static_cast<T>((inverse_scale * b[i] - others) * (1 / diagonal));
      team.sync();
    }
  }
};

template <class T>
class GaussSeidel final : public Smoother<T> {
 public:
  GaussSeidel(const DistMatrix& A, double scale, const SmootherOptions& options)
      : exec_(A.exec()),
        A_(A.share_local()),
        scale_(scale),
        options_(options),
        fronts_(find_wavefronts(exec_, *A_)) {}

  void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, Sweep when) const override {
    const Span<T> x = iterate.x.first(A.columns());
    const std::vector<Stretch>& stretches = fronts_.stretches;
    for (const int sweep : below(options_.sweeps)) {
      if (when == Sweep::first && sweep == 0) {
        set_zero(exec_, x);
      } else {
        A.halo->update(x);
      }
      for (const Stretch& stretch : stretches) relax(stretch, 1, b, x);
      if (options_.method != Smoothing::symmetric_gauss_seidel) continue;
      for (auto stretch = stretches.rbegin(); stretch != stretches.rend(); ++stretch)
        relax(*stretch, -1, b, x);
    }
  }

  bool recordable() const override { return fronts_.stretches.size() <= most_recorded_launches; }

 private:
  void relax(const Stretch& stretch, Index step, Span<const T> b, Span<T> x) const {
    const Index turns = stretch.in_turn ? stretch.rows : 1;
    const Index first = step > 0 ? stretch.first : stretch.first + turns - 1;
    const Offset bytes = (A_->bytes() / A_->rows + 3 * Offset{sizeof(T)}) * stretch.rows;
    // A front seldom fills a GPU, so each entry gets a lane.
    const int lanes = power_of_two(static_cast<double>(A_->entries()) / A_->rows);
    for_each_row(exec_, {stretch.rows / turns, bytes, lanes},
                 Relax<T>{A_->view(), 1 / scale_, fronts_.order.view(), first, turns, step, b, x});
  }

  const Exec& exec_;
  std::shared_ptr<const Csr> A_;
  double scale_;
  SmootherOptions options_;
  Wavefronts fronts_;
};

}  // namespace

template <class T>
std::unique_ptr<Smoother<T>> make_gauss_seidel(const DistMatrix& A, double scale,
                                               const SmootherOptions& options) {
  return std::make_unique<GaussSeidel<T>>(A, scale, options);
}
template std::unique_ptr<Smoother<float>> make_gauss_seidel(const DistMatrix&, double,
                                                            const SmootherOptions&);
template std::unique_ptr<Smoother<double>> make_gauss_seidel(const DistMatrix&, double,
                                                             const SmootherOptions&);

}  // namespace cairn
