#include "relax/gauss_seidel.hpp"

#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/launch.hpp"
#include "relax/wavefronts.hpp"

namespace cairn {
namespace {

enum class Direction { forward, backward };

std::string name_of(const SmootherOptions& options) {
  return options.method == Smoothing::gauss_seidel ? "gauss-seidel" : "symmetric-gauss-seidel";
}

// For a CPU: one thread relaxes all rows in place.
template <class T>
class RowByRow final : public Smoother<T> {
 public:
  RowByRow(std::shared_ptr<const Csr> A, double scale, const SmootherOptions& options)
      : A_(std::move(A)), scale_(scale), options_(options) {}

  void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, Sweep when) const override {
    const Span<T> x = iterate.x.first(A.columns());
    for (const int sweep : below(options_.sweeps)) {
      if (when == Sweep::first && sweep == 0) {
        set_zero(A.exec(), x);
      } else if (iterate.take_ghosts() == Ghosts::stale) {
        A.halo->update(x);
      }
      pass(A.exec(), Direction::forward, b, x);
      if (options_.method == Smoothing::symmetric_gauss_seidel) pass(A.exec(), Direction::backward, b, x);
    }
  }

  std::string name() const override { return name_of(options_); }
  std::unique_ptr<Smoother<double>> widened() const override {
    return std::make_unique<RowByRow<double>>(A_, scale_, options_);
  }

 private:
  void pass(const Exec& exec, Direction direction, Span<const T> b, Span<T> x) const {
    exec.ledger().book_kernel(A_->bytes() + 3 * x.bytes());
    const CsrView A = A_->view();
    const double inverse_scale = 1 / scale_;
    for (const Index turn : below(A_->rows)) {
      const Index i = direction == Direction::forward ? turn : A_->rows - 1 - turn;
      double diagonal = 0;
      double others = 0;
      for (const Offset k : A.row(i)) {
        if (A.col[k] == i) {
          diagonal = A.val[k];
        } else {
          others += A.val[k] * x[A.col[k]];
        }
      }
      x[i] = static_cast<T>((inverse_scale * b[i] - others) * (1 / diagonal));
    }
  }

  std::shared_ptr<const Csr> A_;
  double scale_;
  SmootherOptions options_;
};

// With L and U a subdomain's triangles, a forward pass adds (D + L)^-1 r to x, and a backward one (D + U)^-1
// r. A team keeps its subdomain's correction in scratch memory.
template <class T>
struct SolveTriangle {
  Span<const Index> subdomain_starts;
  Span<const Index> depths;
  Span<const Index> front_starts;
  Span<const Index> rows;
  Span<const double> inverse;
  Span<const Offset> ptr;  // Of the triangle to be solved with.
  Span<const InnerColumn> col;
  Span<const double> val;
  int row_lanes;
  double inverse_scale;
  Direction direction;
  bool from_zero;
  Span<const T> r;
  Span<T> x;

  static constexpr int most_lanes = 256;
  static Offset scratch_bytes(Index rows) { return (Offset{rows} + most_lanes) * Offset{sizeof(double)}; }

  // Each front would wait for several loads in a row, so they are all brought into the cache at once.
  template <class Team, class Value>
  CAIRN_HD static double touch(const Team& team, Span<const Value> values, Offset first, Offset last) {
    constexpr int sector = 32 / sizeof(Value);
    double sum = 0;
    for (const Offset k : team.share(Range<Offset>{first, on_gpu ? last : first, sector}))
      sum += static_cast<double>(values[k]);
    return sum;
  }

  template <class Team>
  CAIRN_HD void solve_front(const Team& team, Range<Index> front, Index first, double* t,
                            double* parts) const {
    const int lanes = smaller(row_lanes, team.size());
    const int bits = lowest_set_bit(lanes);
    const int lane = team.lane() & (lanes - 1);
    for (Index start = front.first; start < front.last; start += team.size() >> bits) {
      const Index n = start + (team.lane() >> bits);
      double sum = 0;
      if (n < front.last) {
        for (const Offset k : Range<Offset>{ptr[n] + lane, ptr[n + 1], lanes}) sum += val[k] * t[col[k]];
      }
      if (lanes > 1) {
        parts[team.lane()] = sum;
        team.sync();
        for (int other = 1; other < (lane == 0 ? lanes : 0); ++other) sum += parts[team.lane() + other];
      }
      if (n < front.last && lane == 0) t[n - first] -= sum;
      team.sync();
    }
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset subdomain, std::byte* scratch) const {
    const Range<Index> own{subdomain_starts[subdomain], subdomain_starts[subdomain + 1]};
    const Index depth = depths[subdomain];
    auto* t = reinterpret_cast<double*>(scratch);
    double* parts = t + own.size();
    for (const Index n : team.share(own)) t[n - own.first] = inverse_scale * inverse[n] * r[rows[n]];
    parts[team.lane()] =
        touch(team, val, ptr[own.first], ptr[own.last]) + touch(team, col, ptr[own.first], ptr[own.last]) +
        touch(team, ptr, own.first, own.last) + touch(team, front_starts, own.first, own.first + depth);
    team.sync();
    // The first front in either direction depends on nothing.
    for (Index turn = 1; turn < depth; ++turn) {
      const Index front = own.first + (direction == Direction::forward ? turn : depth - 1 - turn);
      solve_front(team, {front_starts[front], front_starts[front + 1]}, own.first, t, parts);
    }
    for (const Index n : team.share(own))
      x[rows[n]] = static_cast<T>(t[n - own.first] + (from_zero ? 0 : x[rows[n]]));
  }
};

template <class T>
class InSubdomains final : public Smoother<T> {
 public:
  InSubdomains(std::shared_ptr<const Wavefronts> fronts, double scale, const SmootherOptions& options)
      : fronts_(std::move(fronts)), scale_(scale), options_(options) {}

  void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, Sweep when) const override {
    for (const int sweep : below(options_.sweeps)) {
      const bool from_zero = when == Sweep::first && sweep == 0;
      const AddProduct<T> residual{b, -1, iterate.spare};
      if (!from_zero) multiply(A, iterate.x, residual, iterate.take_ghosts());
      pass(A.exec(), Direction::forward, from_zero ? b : iterate.spare, iterate.x, from_zero);
      if (options_.method != Smoothing::symmetric_gauss_seidel) continue;
      if (from_zero) set_zero(A.exec(), iterate.x.first(A.columns()).from(A.rows()));
      multiply(A, iterate.x, residual, Ghosts::current);  // They keep their values for the whole sweep.
      pass(A.exec(), Direction::backward, iterate.spare, iterate.x, false);
    }
  }

  std::string name() const override { return name_of(options_); }
  std::unique_ptr<Smoother<double>> widened() const override {
    return std::make_unique<InSubdomains<double>>(fronts_, scale_, options_);
  }

 private:
  void pass(const Exec& exec, Direction direction, Span<const T> r, Span<T> x, bool from_zero) const {
    const Wavefronts& w = *fronts_;
    if (w.rows.empty()) return;
    // A lane takes about three entries of a row, and a team has lanes for a front that is wider than most.
    const auto rows = static_cast<double>(w.rows.size());
    const int row_lanes = power_of_two(static_cast<double>(w.val.size()) / rows / 6, 1, 16);
    const int lanes = power_of_two(1.5 * row_lanes * rows / static_cast<double>(w.fronts),
                                   2 * gpu_sizes::warp_lanes, SolveTriangle<T>::most_lanes);
    const Offset bytes = (w.ptr.bytes() + w.col.bytes() + w.val.bytes()) / 2 + w.inverse.bytes() +
                         w.rows.bytes() + 3 * r.bytes();
    const Span<const Offset> triangle =
        w.ptr.view().from(direction == Direction::forward ? 0 : w.rows.size());
    for_each_row(exec, {w.depths.size(), bytes, lanes}, SolveTriangle<T>::scratch_bytes(w.largest_subdomain),
                 SolveTriangle<T>{w.subdomain_starts.view(), w.depths.view(), w.front_starts.view(),
                                  w.rows.view(), w.inverse.view(), triangle, w.col.view(), w.val.view(),
                                  row_lanes, 1 / scale_, direction, from_zero, r, x});
  }

  std::shared_ptr<const Wavefronts> fronts_;
  double scale_;
  SmootherOptions options_;
};

}  // namespace

template <class T>
std::unique_ptr<Smoother<T>> make_gauss_seidel(const DistMatrix& A, double scale,
                                               const SmootherOptions& options, Index subdomain_rows) {
  const Exec& exec = A.exec();
  if (exec.on_host()) return std::make_unique<RowByRow<T>>(A.share_local(), scale, options);
  auto fronts = std::make_shared<Wavefronts>();
  if (A.rows() > 0) {
    const Index most_rows = smaller(subdomain_rows, most_wavefront_rows);
    *fronts = find_wavefronts(exec, A.local(), find_subdomains(exec, A.local(), most_rows));
  }
  return std::make_unique<InSubdomains<T>>(std::move(fronts), scale, options);
}
template std::unique_ptr<Smoother<float>> make_gauss_seidel(const DistMatrix&, double, const SmootherOptions&,
                                                            Index);
template std::unique_ptr<Smoother<double>> make_gauss_seidel(const DistMatrix&, double,
                                                             const SmootherOptions&, Index);

}  // namespace cairn
