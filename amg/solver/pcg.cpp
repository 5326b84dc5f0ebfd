// Preconditioned conjugate gradients with two reductions an iteration: the new residual's norm comes
// from r.r, r.q and q.q, so the test for convergence needs no third.
//
// In fp32 only x is fp64. The residual then drifts from the true one, which replaces it each time it
// has fallen by several digits; the search direction is kept unless that would do harm. In fp64 the
// method is the flexible one.
//
// The host reads the scalars once per iteration, while the residual is updated. Where no rank needs MPI for
// it, the rest of an iteration is one graph.
#include <cmath>

#include "amg/solver/krylov.hpp"
#include "amg/solver/pcg_scalars.hpp"
#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// An fp32 residual that has fallen this far has drifted from the true one.
constexpr double first_fp32_fall = 2e-5;

template <class T>
struct ResidualDots {
  using Sum = Totals<double, residual_sums>;
  Span<const T> r;
  Span<const T> z;
  Span<const T> q;  // May be empty.

  CAIRN_HD void operator()(Index i, Sum& dots) const {
    dots[r_z] += static_cast<double>(r[i]) * z[i];
    if (!q.empty()) dots[q_z] += static_cast<double>(q[i]) * z[i];
  }
};

// Also takes the last iteration's step in x, while p is at hand.
template <class T>
struct NextDirection {
  Span<const T> z;
  const PcgScalars* scalars;
  Span<T> p;
  Span<double> x;

  CAIRN_HD void operator()(Index i) const {
    const T fresh = z[i];
    const T old = p[i];
    const double x_i = x[i];
    const auto beta = static_cast<T>(scalars->beta);
    const double step = scalars->step_taken;
    if (step != 0) x[i] = x_i + step * old;
    p[i] = beta == 0 ? fresh : fresh + beta * old;
  }
};

template <class T>
struct NextResidual {
  Span<const T> q;
  const PcgScalars* scalars;
  Span<T> r;

  CAIRN_HD T load(Offset i) const { return r[i] - static_cast<T>(scalars->alpha) * q[i]; }
  CAIRN_HD void operator()(Offset i, T value) const {
    if (!scalars->ends) r[i] = value;
  }
};

template <class T>
struct LastStep {
  Span<const T> p;
  double step;
  Span<double> x;

  CAIRN_HD double load(Offset i) const { return x[i] + step * p[i]; }
  CAIRN_HD void operator()(Offset i, double value) const { x[i] = value; }
};

template <class T>
struct ProductDots {
  using Sum = Totals<double, product_sums>;
  static constexpr Offset bytes = 2 * sizeof(T);
  Span<const T> p;
  Span<const T> r;
  Span<const double> weights;
  Span<T> q;

  CAIRN_HD T load(Index i) const { return r[i]; }
  CAIRN_HD void operator()(Index i, T r_i, T product, Sum& dots) const {
    dots[p_q] += static_cast<double>(p[i]) * product;
    q[i] = product;
    const double weighted_r = weights.empty() ? r_i : r_i * weights[i];
    const double weighted_q = weights.empty() ? product : product * weights[i];
    dots[r_r] += weighted_r * weighted_r;
    dots[r_q] += weighted_r * weighted_q;
    dots[q_q] += weighted_q * weighted_q;
  }
};

template <class T>
class Pcg final : public Krylov {
  static constexpr bool fp32 = std::is_same_v<T, float>;

 public:
  // Takes r, its norm, and where it may leave r.z.
  using Precondition = std::function<typename Cycle<T>::Result(Span<const T>, double, double*)>;

  // `recordable` says that M can go into a graph, and so does not look at the norm.
  Pcg(const DistOperator& A, Precondition M, bool recordable, double sign)
      : A_(A),
        exec_(A.exec()),
        M_(std::move(M)),
        recordable_(recordable),
        stretch_{.sign = sign, .flexible = !fp32},
        r_(exec_, A.rows()),
        p_(exec_, A.columns()),
        q_(zeros<T>(exec_, fp32 ? 0 : A.rows())),
        scalars_(exec_, 1) {}

  Residual load(System& system, bool afresh) override {
    const Residual residual = system.residual(r_.span());
    const bool drifted = !afresh && residual.own_norm > 3 * seen_.estimate;
    if (afresh) stretch_.fall = fp32 ? first_fp32_fall : 0;
    if (drifted) stretch_.fall = std::sqrt(stretch_.fall);
    stretch_.keeps_direction = !afresh && !drifted;
    return residual;
  }

  Stop run(System& system, Monitor& monitor) override {
    const auto stage = exec_.ledger().open(Stage::vectors);
    const Comm& comm = system.vectors().comm;
    Transport& transport = comm.transport(exec_);
    const Arrays arrays{system.x(), system.vectors().weights, transport.summands(exec_)};
    stretch_.unit = system.step();
    stretch_.target = monitor.target();
    stretch_.highest = monitor.norm();
    begin_stretch(exec_, scalars_.data(), stretch_);
    // One rank's launches are far enough ahead of its device without a graph.
    const bool as_graph = recordable_ && comm.size() > 1 && transport.sums_recordable();
    if (as_graph && (!graph_ || arrays != recorded_)) {
      graph_ = exec_.record([this, &transport, arrays] { queue_iteration(transport, arrays, 1); });
      recorded_ = arrays;
    }

    Stop stop = Stop::none;
    while (stop == Stop::none) {
      as_graph ? graph_() : queue_iteration(transport, arrays, monitor.norm());
      exec_.mark(scalars_.data(), sizeof(seen_));
      for_each_element(exec_, {A_.rows(), 3 * r_.bytes()},
                       NextResidual<T>{product_, scalars_.data(), r_.span()});
      exec_.wait_for_mark(&seen_, sizeof(seen_));
      transport.check_answers();
      stop = seen_.broken ? Stop::breakdown
                          : monitor.count(seen_.estimate, stretch_.sign * seen_.alpha * seen_.rz);
      if (stop == Stop::none && seen_.ends) stop = Stop::refresh;
    }
    if (seen_.step != 0)
      for_each_element(exec_, {A_.rows(), r_.bytes() + 16 * Offset{A_.rows()}},
                       LastStep<T>{p_.view(), seen_.step, arrays.x});
    return stop;
  }

 private:
  // What an iteration uses that is not its own.
  struct Arrays {
    Span<double> x;
    Span<const double> weights;
    double* sums = nullptr;

    bool operator==(const Arrays& other) const {
      return x.data == other.x.data && weights.data == other.weights.data;
    }
  };

  void queue_iteration(Transport& transport, const Arrays& arrays, double norm) {
    const Index n = A_.rows();
    const auto [z, has_dot] = M_(r_.view(), norm, arrays.sums + r_z);
    if (!has_dot)
      for_each(exec_, {n, 3 * r_.bytes(), 1, arrays.sums}, ResidualDots<T>{r_.view(), z, q_.view()});
    transport.sum(exec_, fp32 ? 1 : residual_sums);
    choose_direction(exec_, scalars_.data(), arrays.sums);
    for_each(exec_, {n, 3 * r_.bytes() + 16 * Offset{n}},
             NextDirection<T>{z, scalars_.data(), p_.span(), arrays.x});

    product_ = fp32 ? z : q_.span();  // z is no longer needed, so q reuses its storage.
    {
      const auto stage = exec_.ledger().open(Stage::matvec);
      multiply<fp32>(A_, p_.span(), ProductDots<T>{p_.view(), r_.view(), arrays.weights, product_},
                     Ghosts::stale, arrays.sums);
    }
    transport.sum(exec_, product_sums);
    choose_step(exec_, scalars_.data(), arrays.sums);
  }

  const DistOperator& A_;
  const Exec& exec_;
  Precondition M_;
  bool recordable_;
  PcgStretch stretch_;
  Buffer<T> r_;
  Buffer<T> p_;
  Buffer<T> q_;
  Span<T> product_;
  Buffer<PcgScalars> scalars_;
  PcgScalars seen_{};  // The host's copy.
  Exec::Replay graph_;
  Arrays recorded_;
};

}  // namespace

std::unique_ptr<Krylov> make_pcg(Preconditioner& M, double sign) {
  M.prepare();
  const auto z = std::make_shared<Buffer<double>>(M.matrix().exec(), M.matrix().rows());
  const auto precondition = [&M, z](Span<const double> r, double norm, double* /*dot*/) {
    M.apply(r, norm, z->span());
    return Cycle<double>::Result{z->span()};
  };
  return std::make_unique<Pcg<double>>(M.matrix(), precondition, false, sign);
}

std::unique_ptr<Krylov> make_fp32_pcg(Cycle<float>& M, double sign) {
  const auto precondition = [&M](Span<const float> r, double /*norm*/, double* dot) {
    return M.apply(r, dot);
  };
  return std::make_unique<Pcg<float>>(M.matrix(), precondition, M.recordable(), sign);
}

void apply_matrix(const DistOperator& A, Span<double> x, Span<double> y) {
  const auto stage = A.exec().ledger().open(Stage::matvec);
  multiply(A, x, Store<double>{y});
}

}  // namespace cairn
