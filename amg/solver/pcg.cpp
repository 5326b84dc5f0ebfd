// Preconditioned conjugate gradients with two reductions an iteration: the new residual's norm comes
// from r.r, r.q and q.q, so the test for convergence needs no third.
//
// In fp32 only x is fp64. The residual then drifts from the true one, which replaces it each time it
// has fallen by several digits; the search direction is kept unless that would do harm. In fp64 the
// method is the flexible one.
//
// The host reads the scalars once per iteration, while the residual is updated. Where no rank needs MPI for
// it, the rest of an iteration is one graph.
//
// Vectors of batches carry several systems, each with its own scalars. One whose stretch has ended waits for
// the others.
#include <algorithm>
#include <cmath>

#include "amg/solver/krylov.hpp"
#include "amg/solver/pcg_kernels.hpp"
#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

template <class T>
class Pcg final : public Krylov, public BatchKrylov {
  static constexpr bool fp32 = std::is_same_v<PartOf<T>, float>;
  static constexpr int width = width_of<T>;

 public:
  // Takes r, its norm, and where it may leave r.z.
  using Precondition = std::function<typename Cycle<T>::Result(Span<const T>, double, double*)>;

  // M leaves `first_step` to its caller. `recordable` says that M can go into a graph, and so does not look
  // at the norm.
  Pcg(const DistOperator& A, Precondition M, const FirstStep<T>& first_step, bool recordable, double sign)
      : A_(A),
        exec_(A.exec()),
        M_(std::move(M)),
        first_step_(first_step),
        recordable_(recordable),
        sign_(sign),
        r_(exec_, A.rows()),
        p_(exec_, A.columns()),
        q_(zeros<T>(exec_, fp32 ? 0 : A.rows())),
        one_r_(exec_, is_batch<T> ? A.rows() : 0),
        scalars_(exec_, width) {
    if (!is_batch<T>) return;
    set_zero(exec_, r_.span());  // For the places that stay empty.
    set_zero(exec_, p_.span());
  }

  Residual load(System& system, bool afresh) override { return load(0, system, afresh); }

  Stop run(System& system, Monitor& monitor) override {
    std::array<Member, width> members{{{&system, &monitor}}};
    run(members);
    return members[0].stop;
  }

  Residual load(int place, System& system, bool afresh) override {
    const Residual residual = load_residual(place, system);
    PcgStretch& stretch = stretches_[place];
    const bool drifted = !afresh && residual.own_norm > 3 * seen_[place].estimate;
    if (afresh) stretch.fall = fp32 ? policy::first_fp32_fall : 0;
    if (drifted) stretch.fall = std::sqrt(stretch.fall);
    stretch.keeps_direction = !afresh && !drifted;
    return residual;
  }

  void run(std::span<Member> members) override {
    const auto stage = exec_.ledger().open(Stage::vectors);
    const Member& first = *std::ranges::find_if(members, &Member::system);
    const Comm& comm = first.system->vectors().comm;
    Transport& transport = comm.transport(exec_);
    Arrays arrays{{}, first.system->vectors().weights, transport.summands(exec_)};
    for (const int n : below(width)) arrays.x[n] = begin(n, members[n]);
    // One rank's launches are far enough ahead of its device without a graph.
    const bool as_graph = recordable_ && comm.size() > 1 && transport.sums_recordable();
    if (as_graph && (!graph_ || arrays != recorded_)) {
      graph_ = exec_.record([this, &transport, arrays] { queue_iteration(transport, arrays, 1); });
      recorded_ = arrays;
    }

    const FirstPointStep<T> from_zero{first_step_, r_.view()};
    for_each_element(exec_, from_zero.work(), from_zero);
    do {
      as_graph ? graph_() : queue_iteration(transport, arrays, first.monitor->norm());
      exec_.mark(scalars_.data(), sizeof(seen_));
      for_each_element(exec_, {A_.rows(), 3 * r_.bytes() + first_step_.bytes()},
                       NextResidual<T>{product_, scalars_.data(), r_.span(), first_step_});
      exec_.wait_for_mark(&seen_, sizeof(seen_));
      transport.check_answers();
    } while (count_iteration(members));

    for (const int n : below(width)) {
      if (members[n].stop == Stop::none) members[n].stop = Stop::refresh;
      if (seen_[n].step == 0) continue;
      for_each_element(exec_, {A_.rows(), r_.bytes() + 16 * Offset{A_.rows()}},
                       LastStep<T>{p_.view(), n, seen_[n].step, arrays.x[n]});
    }
  }

 private:
  // What an iteration uses that is not its own.
  struct Arrays {
    std::array<Span<double>, width> x;
    Span<const double> weights;
    double* sums = nullptr;

    // Only a single system goes into a graph.
    bool operator==(const Arrays& other) const {
      return x[0].data == other.x[0].data && weights.data == other.weights.data;
    }
  };

  Residual load_residual([[maybe_unused]] int place, System& system) {
    if constexpr (is_batch<T>) {
      const Residual residual = system.residual(one_r_.span());
      const auto stage = exec_.ledger().open(Stage::vectors);
      for_each_element(exec_, {A_.rows(), 2 * r_.bytes()}, SetPart{one_r_.view(), place, r_.span()});
      return residual;
    } else {
      return system.residual(r_.span());
    }
  }

  // Returns the member's x.
  Span<double> begin(int place, Member& member) {
    PcgStretch& stretch = stretches_[place];
    stretch.sign = sign_;
    stretch.flexible = !fp32;
    stretch.idle = member.system == nullptr;
    member.stop = stretch.idle ? Stop::refresh : Stop::none;
    if (!stretch.idle) {
      stretch.unit = member.system->step();
      stretch.target = member.monitor->target();
      stretch.highest = member.monitor->norm();
    }
    begin_stretch(exec_, scalars_.data() + place, stretch);
    return stretch.idle ? Span<double>() : member.system->x();
  }

  // Whether another is due. The device would go on with a system that only its monitor stops, so that ends
  // the stretch for all.
  bool count_iteration(std::span<Member> members) const {
    bool running = false;
    bool interrupted = false;
    for (const int n : below(width)) {
      Stop& stop = members[n].stop;
      const PcgScalars& seen = seen_[n];
      if (stop != Stop::none) continue;
      stop = seen.broken ? Stop::breakdown
                         : members[n].monitor->count(seen.estimate, sign_ * seen.alpha * seen.rz);
      if (stop == Stop::none && seen.ends) stop = Stop::refresh;
      running = running || stop == Stop::none;
      interrupted = interrupted || (stop != Stop::none && !seen.ends);
    }
    return running && !interrupted;
  }

  void queue_iteration(Transport& transport, const Arrays& arrays, double norm) {
    const Index n = A_.rows();
    const auto [z, has_dot] = M_(r_.view(), norm, arrays.sums + r_z);
    if (!has_dot)
      for_each(exec_, {n, 3 * r_.bytes(), 1, arrays.sums}, ResidualDots<T>{r_.view(), z, q_.view()});
    transport.sum(exec_, fp32 ? width : residual_sums);
    choose_direction(exec_, scalars_.data(), width, arrays.sums);
    for_each(exec_, {n, 3 * r_.bytes() + Offset{n} * 16 * width},
             NextDirection<T>{z, scalars_.data(), p_.span(), arrays.x});

    product_ = fp32 ? z : q_.span();  // z is no longer needed, so q reuses its storage.
    {
      const auto stage = exec_.ledger().open(Stage::matvec);
      multiply<fp32>(A_, p_.span(), ProductDots<T>{p_.view(), r_.view(), arrays.weights, product_},
                     Ghosts::stale, arrays.sums);
    }
    transport.sum(exec_, product_sums * width);
    choose_step(exec_, scalars_.data(), width, arrays.sums);
  }

  const DistOperator& A_;
  const Exec& exec_;
  Precondition M_;
  FirstStep<T> first_step_;
  bool recordable_;
  double sign_;
  std::array<PcgStretch, width> stretches_;
  Buffer<T> r_;
  Buffer<T> p_;
  Buffer<T> q_;
  Buffer<float> one_r_;  // Of a batch: one system's residual on its way into r.
  Span<T> product_;
  Buffer<PcgScalars> scalars_;
  std::array<PcgScalars, width> seen_{};  // The host's copy.
  static_assert(sizeof(seen_) <= Exec::most_marked_bytes && product_sums * width <= Transport::most_summands);
  Exec::Replay graph_;
  Arrays recorded_;
};

// `cycle` is a pointer of some kind. The flexible method needs more dots than a smoother can leave.
template <class T, class Pointer>
std::unique_ptr<Pcg<T>> pcg_over(Pointer cycle, double sign) {
  const auto precondition = [cycle](Span<const T> r, double /*norm*/, double* dot) {
    return cycle->resume(r, {std::is_same_v<T, double> ? nullptr : dot});
  };
  bool recordable = false;
  if constexpr (std::is_same_v<T, float>) recordable = cycle->recordable();
  return std::make_unique<Pcg<T>>(cycle->matrix(), precondition, cycle->first_step(), recordable, sign);
}

}  // namespace

std::unique_ptr<Krylov> make_pcg(Preconditioner& M, double sign) {
  if (M.fp64_cycle() != nullptr) return pcg_over<double>(M.fp64_cycle(), sign);
  M.prepare();
  const auto z = std::make_shared<Buffer<double>>(M.matrix().exec(), M.matrix().rows());
  const auto precondition = [&M, z](Span<const double> r, double norm, double* /*dot*/) {
    M.apply(r, norm, z->span());
    return Cycle<double>::Result{z->span()};
  };
  return std::make_unique<Pcg<double>>(M.matrix(), precondition, FirstStep<double>(), false, sign);
}

std::unique_ptr<Krylov> make_fp32_pcg(Cycle<float>& M, double sign) { return pcg_over<float>(&M, sign); }

std::unique_ptr<BatchKrylov> make_batch_pcg(const Cycle<float>& M, double sign) {
  return pcg_over<Batch>(std::make_shared<Cycle<Batch>>(M), sign);
}

void apply_matrix(const DistOperator& A, Span<double> x, Span<double> y) {
  const auto stage = A.exec().ledger().open(Stage::matvec);
  multiply(A, x, Store<double>{y});
}

}  // namespace cairn
