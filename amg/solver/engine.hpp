// A solver's state, and its policies: which defaults a matrix gets, and what is tried when memory runs
// out or a method fails. Every call is collective and must be made inside Comm::collectively.
#pragma once

#include "amg/solver/iteration.hpp"

namespace cairn {

class Engine {
 public:
  // Puts the caller's matrix in a space.
  using MatrixSource = std::function<DistMatrix(const Exec&)>;

  // A caller's array and its space.
  template <class T>
  struct Located {
    Span<T> values;
    const Exec& exec;
  };

  explicit Engine(Context& context) : context_(context) {}

  // `vectors_on` is where b and x are expected to be.
  void setup(const Config& config, const MatrixSource& source, const Exec& vectors_on, bool reuse);
  SolveResult solve(const Config& config, Located<const double> b, Located<double> x, bool guess);
  void apply(Located<const double> r, Located<double> z);

  bool ready() const { return M_ != nullptr; }
  Index rows() const { return A_->rows(); }
  const Properties& properties() const { return plan_.properties; }
  const std::vector<LevelStatistics>& levels() const { return M_->levels(); }
  const std::vector<std::string>& notes() const { return plan_.notes; }
  bool reused() const { return reused_; }
  void clear();

  // What the caller has declared, for the next setup.
  Geometry geometry;
  DenseBlock null_space;

 private:
  // A method and the precision of its vectors.
  struct Attempt {
    KrylovMethod method = KrylovMethod::automatic;
    bool fp32 = false;
    int restart = 0;
    bool operator==(const Attempt&) const = default;
  };

  void drop_hierarchy();
  bool fits(const std::function<void()>& work);
  void build(Links links, bool same_pattern);
  void rebuild(std::vector<std::string>& notes, const std::string& reason);
  void hold_vectors(const Exec& vectors_on);
  Attempt first_attempt(const Config& config) const;
  Krylov& method_for(const Attempt& attempt);
  void run(const Config& config, System& system, SolveResult& result);
  void solve_once(const Config& config, Located<const double> b, Located<double> x, bool guess,
                  SolveResult& result);

  Context& context_;
  Config config_;
  Plan plan_;
  std::optional<DistMatrix> A_;
  std::uint64_t pattern_ = 0;  // Of the last matrix given.
  Links links_;
  std::unique_ptr<Preconditioner> M_;
  std::unique_ptr<Krylov> method_;
  Attempt attempt_;
  Buffer<double> b_;
  Buffer<double> x_;
  Buffer<double> callers_vectors_;  // Stands for b and x where they are the caller's, to count them.
  bool reused_ = false;
  double digits_per_iteration_ = 0;  // With the last hierarchy that was built anew.
};

}  // namespace cairn
