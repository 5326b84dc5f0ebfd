#include "relax/gauss_seidel.hpp"

#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/launch.hpp"
#include "relax/triangles.hpp"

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
// r. A step waits for memory once: each of its slots loads a few entries of a row, and a few of the band's
// square.
template <class T, int Band>
struct SolveTriangle {
  static constexpr int loads = 4;
  static constexpr int slots_per_row = Band / loads;
  static constexpr int slots = Band * slots_per_row;

  SubdomainView subdomains;
  Span<const double> inverse;
  Span<const Offset> ptr;  // Of the triangle to be solved with.
  Span<const InnerColumn> col;
  Span<const double> val;
  Span<const double> squares;
  double inverse_scale;
  Direction direction;
  bool from_zero;
  Span<const T> r;
  Span<T> x;

  struct Scratch {
    double square[Band * Band];
    double parts[slots_per_row][Band + 1];  // Of each row's product with the bands that are solved.
    double rest[Band];                      // Each row's right-hand side, less that product.
  };
  // The subdomain's correction and its rows' offsets follow. Both are padded to whole bands.
  CAIRN_HD static Index padded(Index rows) { return ceil_div(rows, Band) * Band; }
  static Offset scratch_bytes(Index rows) { return Offset{sizeof(Scratch)} + 12 * Offset{padded(rows)} + 4; }

  // The entries of one subdomain's triangle.
  struct Entries {
    const Index* ptr;
    Span<const InnerColumn> col;
    Span<const double> val;
  };

  // Of an element of a square.
  CAIRN_HD bool in_triangle(int e) const {
    return direction == Direction::forward ? e / Band < e % Band : e / Band > e % Band;
  }

  CAIRN_HD void load(int slot, const Entries& A, Index first, Span<const double> square, const double* t,
                     Scratch& scratch) const {
    double elements[loads];
    CAIRN_UNROLL
    for (int u = 0; u < loads; ++u) {
      const int e = slot + u * slots;
      elements[u] = in_triangle(e) ? square[e] : 0;
    }
    const Index row = first + slot / slots_per_row;
    const Index end = A.ptr[row + 1];
    double sum = 0;
    for (Index k = A.ptr[row] + slot % slots_per_row; k < end; k += Band) {
      double values[loads];
      InnerColumn columns[loads];
      CAIRN_UNROLL
      for (int u = 0; u < loads; ++u) {
        const Index next = k + u * slots_per_row;
        values[u] = next < end ? A.val[next] : 0;
        columns[u] = A.col[next < end ? next : k];
      }
      CAIRN_UNROLL
      for (int u = 0; u < loads; ++u) sum += values[u] * t[columns[u]];
    }
    scratch.parts[slot % slots_per_row][slot / slots_per_row] = sum;
    CAIRN_UNROLL
    for (int u = 0; u < loads; ++u) scratch.square[slot + u * slots] = elements[u];
  }

  CAIRN_HD void fetch_ahead(int slot, const Entries& A, Index first, Span<const double> square) const {
    const int e = slot * loads;
    if (in_triangle(e) || in_triangle(e + loads - 1)) prefetch(&square[e]);
    const Index k = A.ptr[first] + slot * loads;
    if (k >= A.ptr[first + Band]) return;
    prefetch(&A.val[k]);
    prefetch(&A.col[k]);
  }

  template <class Team>
  CAIRN_HD static void solve_band(const Team& team, Scratch& scratch, double* t) {
    team.sync();
    for (const int row : team.share(below(Band))) {
      double sum = 0;
      CAIRN_UNROLL
      for (int part = 0; part < slots_per_row; ++part) sum += scratch.parts[part][row];
      scratch.rest[row] = t[row] - sum;
    }
    team.sync();
    for (const int row : team.share(below(Band))) {
      double sums[4] = {scratch.rest[row]};
      CAIRN_UNROLL
      for (int c = 0; c < Band; ++c) sums[c % 4] += scratch.square[c * Band + row] * scratch.rest[c];
      t[row] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
    team.sync();
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset subdomain, std::byte* memory) const {
    const Range<Index> own = subdomains.positions(subdomain);
    const Index rows = padded(own.size());
    Scratch& scratch = *reinterpret_cast<Scratch*>(memory);
    auto* t = reinterpret_cast<double*>(memory + sizeof(Scratch));
    auto* offsets = reinterpret_cast<Index*>(t + rows);
    const Offset base = ptr[own.first];
    for (const Index n : team.share(below(rows + 1))) {
      const Index position = smaller(own.first + n, own.last);
      offsets[n] = static_cast<Index>(ptr[position] - base);
      if (n < rows)
        t[n] = position < own.last ? inverse_scale * inverse[position] * r[subdomains.order[position]] : 0;
    }
    team.sync();

    const Entries A{offsets, col.from(base), val.from(base)};
    const Span<const double> own_squares =
        squares.from(first_square(subdomain, own.first, Band) * Band * Band);
    const int step = direction == Direction::forward ? Band : -Band;
    for (Index first = step > 0 ? 0 : rows - Band; first >= 0 && first < rows; first += step) {
      const Index next = first + step;
      for (const int slot : team.share(below(slots))) {
        if (next >= 0 && next < rows) fetch_ahead(slot, A, next, own_squares.from(Offset{next} * Band));
        load(slot, A, first, own_squares.from(Offset{first} * Band), t, scratch);
      }
      solve_band(team, scratch, t + first);
    }
    for (const Index n : team.share(own)) {
      const Index i = subdomains.order[n];
      x[i] = static_cast<T>(t[n - own.first] + (from_zero ? 0 : x[i]));
    }
  }
};

template <class T>
class InSubdomains final : public Smoother<T> {
 public:
  InSubdomains(std::shared_ptr<const Triangles> triangles, double scale, const SmootherOptions& options)
      : triangles_(std::move(triangles)), scale_(scale), options_(options) {}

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
    return std::make_unique<InSubdomains<double>>(triangles_, scale_, options_);
  }

 private:
  void pass(const Exec& exec, Direction direction, Span<const T> r, Span<T> x, bool from_zero) const {
    if (triangles_->band == 16) pass<16>(exec, direction, r, x, from_zero);
    if (triangles_->band == 32) pass<32>(exec, direction, r, x, from_zero);
  }

  template <int Band>
  void pass(const Exec& exec, Direction direction, Span<const T> r, Span<T> x, bool from_zero) const {
    using Kernel = SolveTriangle<T, Band>;
    const Triangles& t = *triangles_;
    const Offset bytes = (t.ptr.bytes() + t.col.bytes() + t.val.bytes() + t.squares.bytes()) / 2 +
                         t.inverse.bytes() + t.subdomains.order.bytes() + 3 * r.bytes();
    const Span<const Offset> ptr = t.ptr.view().from(direction == Direction::forward ? 0 : t.inverse.size());
    for_each_row(exec, {t.subdomains.count(), bytes, Kernel::slots},
                 Kernel::scratch_bytes(t.subdomains.largest),
                 Kernel{t.subdomains.view(), t.inverse.view(), ptr, t.col.view(), t.val.view(),
                        t.squares.view(), 1 / scale_, direction, from_zero, r, x});
  }

  std::shared_ptr<const Triangles> triangles_;
  double scale_;
  SmootherOptions options_;
};

}  // namespace

template <class T>
std::unique_ptr<Smoother<T>> make_gauss_seidel(const DistMatrix& A, double scale,
                                               const SmootherOptions& options) {
  const Exec& exec = A.exec();
  if (exec.on_host()) return std::make_unique<RowByRow<T>>(A.share_local(), scale, options);
  auto triangles = std::make_shared<Triangles>();
  if (A.rows() > 0) *triangles = split_into_triangles(exec, A.local(), options.subdomain_rows);
  return std::make_unique<InSubdomains<T>>(std::move(triangles), scale, options);
}
template std::unique_ptr<Smoother<float>> make_gauss_seidel(const DistMatrix&, double,
                                                            const SmootherOptions&);
template std::unique_ptr<Smoother<double>> make_gauss_seidel(const DistMatrix&, double,
                                                             const SmootherOptions&);

}  // namespace cairn
