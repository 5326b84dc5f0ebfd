#include <omp.h>

#include <algorithm>
#include <array>
#include <set>

#include "amg/api/agreement.hpp"
#include "amg/api/intake.hpp"
#include "amg/solver/engine.hpp"
#include "cairn/cairn.hpp"
#include "linalg/dist/transport.hpp"
#include "linalg/exec/require.hpp"

namespace cairn {
namespace {

// Whether an update would miss a change between these options, because it keeps the interpolation.
bool needs_setup(const Config& before, const Config& after) {
  static const std::set<std::string> taken_by_updates{"apply-precision", "device-memory", "keep-pool",
                                                      "reusable", "timing"};
  return std::ranges::any_of(option_specs(), [&](const OptionSpec& spec) {
    return spec.group != "Solve" && !taken_by_updates.contains(spec.name) &&
           spec.value(before) != spec.value(after);
  });
}

void require_own_arrays(const std::vector<const double*>& b, const std::vector<double*>& x) {
  const std::set<const double*> written(x.begin(), x.end());
  require(written.size() == x.size(), "two solutions are the same array");
  for (const double* given : b) require(!written.contains(given), "b and x are the same array");
}

}  // namespace

struct Solver::State {
  State(MPI_Comm comm, const Options& given, void* stream)
      : options(given), config(make_config(given.values())), context(comm, config, stream), engine(context) {}

  // Runs `work` on the solver's GPU, with errors agreed among the ranks.
  void collectively(const std::function<void()>& work) {
    const GpuScope gpu(context.gpu);
    context.comm.collectively(work);
  }

  const Exec& space(Memory memory) const {
    require(memory == Memory::host || context.device,
            "device memory was given to a solver that runs on the CPU");
    return context.exec(memory == Memory::host ? Place::host : Place::device);
  }

  template <class T>
  Located<T> vector(T* values, Memory memory) const {
    require(engine.ready(), "the solver has no matrix: call setup first");
    require(values != nullptr || engine.rows() == 0, "a vector is null");
    return {{values, engine.rows()}, space(memory)};
  }

  void setup(const Matrix& A, bool reuse);
  void declare(DenseBlock& target, const DenseMatrix& given);

  Options options;
  Config config;
  Context context;
  Intake intake;
  std::shared_ptr<const Csr> lent;  // The caller's arrays count as in use even if the engine works on a copy.
  Engine engine;
  bool outdated = false;            // Something has changed since the last setup that an update would miss.
  std::array<double, 2> seconds{};  // Of the last setup, and of copying its matrix.
};

void Solver::State::setup(const Matrix& A, bool reuse) {
  require_same_call(context.comm, reuse ? Call::update : Call::setup);
  Ledger& ledger = context.ledger;
  ledger.device.limit = config.device_memory;
  ledger.time_with(config.timing ? [this] { context.exec(Place::device).finish(); }
                                 : std::function<void()>());
  const double start = context.now();
  intake.begin(reuse, reuse || config.reusable);
  const auto source = [&](const Exec& exec) {
    lent.reset();
    DistMatrix taken = intake.take(context, space(A.memory), A, exec);
    if (taken.local().val.data() == A.values) lent = taken.share_local();
    return taken;
  };
  Config asked = config;
  asked.reusable = config.reusable || reuse;
  engine.setup(asked, source, space(A.memory), reuse && !outdated);
  outdated = false;
  if (!config.keep_pool) {
    for (const Place place : {Place::host, Place::device}) context.exec(place).trim();
  }
  seconds = {context.now() - start - intake.copy_seconds(), intake.copy_seconds()};
  context.comm.reduce(std::span<double>(seconds), MPI_MAX);
}

void Solver::State::declare(DenseBlock& target, const DenseMatrix& given) {
  collectively([&] {
    require(given.rows >= 0 && given.rows < INT32_MAX && given.columns >= 0,
            "a dense matrix's size is out of range");
    const Offset size = given.rows * given.columns;
    require(given.values != nullptr || size == 0, "a dense matrix's values are null");
    const Exec& exec = context.exec(Place::device);
    DenseBlock block{static_cast<Index>(given.rows), given.columns,
                     copy_of<double>(space(given.memory), {given.values, size}, exec)};
    if (given.storage == Storage::by_columns) block = from_columns(exec, block);
    exec.finish();
    require(context.comm.max(Offset{given.columns}) == given.columns,
            "the ranks give dense matrices with different numbers of columns");
    context.comm.checkpoint();
    // New values, as of a mesh that moves, can wait for the next setup. A new kind of hint cannot.
    outdated = outdated || (&target != &engine.declared.null_space && block.columns != target.columns);
    target = std::move(block);
  });
}

Solver::Solver(MPI_Comm comm, const Options& options, void* stream) {
  int started = 0;
  MPI_Initialized(&started);
  require(started != 0, "MPI has not been initialised");
  require(comm != MPI_COMM_NULL, "the communicator is null");
  require_same_options(Comm(comm), make_config(options.values()));
  state_ = std::make_unique<State>(comm, options, stream);
}

Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

void Solver::set(std::string_view name, std::string_view value) {
  state_->collectively([&] {
    require(name != "device" && name != "gpu-aware-mpi" && name != "transport",
            "device, gpu-aware-mpi and transport are fixed when a solver is made");
    Options changed = state_->options;
    changed.set(name, value);
    const Config config = make_config(changed.values());
    require_same_options(state_->context.comm, config);
    state_->outdated = state_->outdated || needs_setup(state_->config, config);
    state_->options = changed;
    state_->config = config;
  });
}

void Solver::on_progress(std::function<void(std::string_view)> report) {
  if (report && state_->context.comm.size() > 1) {
    // Whatever it throws must reach the other ranks, and must not pass for a lack of memory.
    report = [callback = std::move(report)](std::string_view line) {
      try {
        callback(line);
      } catch (const std::exception& error) {
        throw Error(Fault::bad_input, std::string("the progress callback threw: ") + error.what());
      } catch (...) {
        throw Error(Fault::bad_input, "the progress callback threw");
      }
    };
  }
  state_->context.progress = std::move(report);
}

void Solver::set_coordinates(const DenseMatrix& coordinates) {
  state_->declare(state_->engine.declared.geometry.coordinates, coordinates);
}

void Solver::set_near_null_space(const DenseMatrix& vectors) {
  state_->declare(state_->engine.declared.geometry.near_null_space, vectors);
}

void Solver::set_null_space(const DenseMatrix& vectors) {
  state_->declare(state_->engine.declared.null_space, vectors);
}

void Solver::setup(const Matrix& A) {
  state_->collectively([&] { state_->setup(A, false); });
}

void Solver::update(const Matrix& A) {
  state_->collectively([&] { state_->setup(A, true); });
}

SolveResult Solver::solve(const double* b, double* x, Memory memory, Guess guess) {
  return solve_many({b}, {x}, memory, guess)[0];
}

std::vector<SolveResult> Solver::solve_many(const std::vector<const double*>& b,
                                            const std::vector<double*>& x, Memory memory, Guess guess) {
  std::vector<SolveResult> results;
  state_->collectively([&] {
    require(b.size() == x.size(), "there must be an x for each b");
    std::vector<Column> columns;
    for (const std::size_t n : below(b.size()))
      columns.push_back({state_->vector(b[n], memory), state_->vector(x[n], memory)});
    if (!x.empty() && state_->engine.rows() > 0) require_own_arrays(b, x);
    require_same_call(state_->context.comm,
                      guess == Guess::given ? Call::solve_from_guess : Call::solve_from_zero, std::ssize(b));
    results = state_->engine.solve(state_->config, columns, guess == Guess::given);
  });
  return results;
}

void Solver::apply(const double* r, double* z, Memory memory) {
  state_->collectively([&] {
    state_->engine.apply(state_->vector(r, memory), state_->vector(z, memory));
    state_->context.exec(Place::device).finish();
  });
}

Statistics Solver::statistics() const {
  const Context& context = state_->context;
  const Engine& engine = state_->engine;
  Statistics out{context.device ? "gpu" : "cpu", context.card,    context.comm.size(),
                 omp_get_max_threads(),          context.gpu_map, context.comm.gpu_aware};
  if (context.device && context.gpu < 0) out.device = "checking";
  out.notes = context.notes;
  if (context.comm.size() > 1) out.transport = context.comm.transport(context.exec(Place::device)).name();
  if (!engine.ready()) return out;
  out.symmetric = engine.properties().symmetric;
  out.levels = engine.levels();
  out.setup_seconds = state_->seconds[0];
  out.transfer_seconds = state_->seconds[1];
  out.reused = engine.reused();
  for (std::string& note : engine.notes()) out.notes.push_back(std::move(note));
  out.ledger = context.ledger.rows();

  std::vector<std::int64_t> copied(2 * out.levels.size());
  for (const LedgerRow& row : out.ledger) {
    const std::size_t level = smaller<std::size_t>(row.level, out.levels.size() - 1);
    copied[2 * level] += row.bytes_to_device;
    copied[2 * level + 1] += row.bytes_to_host;
  }
  std::array peaks{context.ledger.device.peak, context.ledger.host.peak,
                   context.exec(Place::device).pool_bytes()};
  context.comm.reduce(std::span(copied), MPI_SUM);
  context.comm.reduce(std::span<std::int64_t>(peaks), MPI_MAX);
  out.peak_device_bytes = peaks[0];
  out.peak_host_bytes = peaks[1];
  out.pool_bytes = peaks[2];
  for (const std::size_t depth : below(out.levels.size())) {
    LevelStatistics& level = out.levels[depth];
    level.bytes_to_device = copied[2 * depth];
    level.bytes_to_host = copied[2 * depth + 1];
    out.grid_complexity += static_cast<double>(level.rows) / static_cast<double>(out.levels[0].rows);
    out.operator_complexity +=
        static_cast<double>(level.nonzeros) / static_cast<double>(out.levels[0].nonzeros);
  }
  return out;
}

}  // namespace cairn
