#include "drivers/peers/amgx_peer.hpp"

#include <amgx_c.h>
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <array>
#include <type_traits>

#include "drivers/peers/symmetry.hpp"

namespace cairn {
namespace {

struct Setting {
  const char* name;
  int aggressive_levels;
  const char* smoother;
  double weight;
  double strength = 0.25;
};

constexpr std::array good_settings{Setting{"PMIS, 1 aggressive, D2, Jacobi", 1, "BLOCK_JACOBI", 0.85},
                                   Setting{"PMIS, D2, Jacobi", 0, "BLOCK_JACOBI", 0.85},
                                   Setting{"PMIS, 1 aggressive, D2, l1-Jacobi", 1, "JACOBI_L1", 1.0},
                                   Setting{"PMIS, D2, l1-Jacobi", 0, "JACOBI_L1", 1.0},
                                   Setting{"PMIS, D2, l1-Jacobi, strength 0.7", 0, "JACOBI_L1", 1.0, 0.7}};

// AmgX reads use_opt_kernels from the outermost scope only.
std::string solver_config(const Setting& setting, bool symmetric, const StoppingRule& stop) {
  const std::string krylov = symmetric ? "PCG" : fmt::format("FGMRES, main:gmres_n_restart={}", peer_restart);
  return fmt::format(
      "config_version=2, use_opt_kernels=1, solver(main)={}, main:max_iters={}, main:tolerance={}, "
      "main:convergence=RELATIVE_INI, main:norm=L2, main:monitor_residual=1, "
      "main:preconditioner(amg)=AMG, amg:algorithm=CLASSICAL, amg:selector=PMIS, amg:interpolator=D2, "
      "amg:strength_threshold={}, amg:interp_max_elements=4, amg:aggressive_levels={}, amg:max_iters=1, "
      "amg:cycle=V, amg:presweeps=1, amg:postsweeps=1, amg:smoother(relax)={}, relax:relaxation_factor={}",
      krylov, stop.max_iterations, stop.tolerance, setting.strength, setting.aggressive_levels,
      setting.smoother, setting.weight);
}

// What AmgX has printed: its banner, and the causes of errors.
std::string printed;

void check(AMGX_RC code) {
  const std::string cause = std::exchange(printed, {});
  if (code == AMGX_RC_OK) return;
  std::array<char, 256> text{};
  AMGX_get_error_string(code, text.data(), text.size());
  cudaGetLastError();
  throw Error(code == AMGX_RC_NO_MEMORY ? Fault::out_of_memory : Fault::device,
              fmt::format("{} {}", text.data(), cause.substr(0, cause.find('\n'))));
}

void wait_for_device() {
  if (const cudaError_t status = cudaDeviceSynchronize(); status != cudaSuccess) {
    throw Error(Fault::device, cudaGetErrorString(status));
  }
}

// Once a process. AMGX_finalize frees only tables on the host, and is left to the process's end.
void start_amgx() {
  [[maybe_unused]] static const bool started = [] {
    AMGX_register_print_callback([](const char* text, int /*length*/) { printed += text; });
    check(AMGX_initialize());
    return true;
  }();
}

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, AMGX_RC (*)(Handle)>;

template <class Handle, class Create, class... Arguments>
Owner<Handle> make(Create create, AMGX_RC (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  check(create(&handle, arguments...));
  return {handle, destroy};
}

Owner<AMGX_config_handle> make_config(const std::string& text) {
  start_amgx();
  return make(AMGX_config_create, AMGX_config_destroy, text.c_str());
}

class AmgxContender : public Contender {
 public:
  // The pool's size is not given as JSON, whose reader in AmgX skips integers past 2^31.
  explicit AmgxContender(const ResidentSystem& system)
      : gpu_(system.testbed().gpu()),
        rows_(static_cast<int>(system.host().A.rows())),
        symmetric_(is_symmetric(system.testbed().world(), system.host().A)),
        pool_config_(make_config(fmt::format("config_version=2, device_mem_pool_size={}",
                                             system.testbed().pool_bytes(system.host().A)))),
        resources_(
            make(AMGX_resources_create, AMGX_resources_destroy, pool_config_.get(), nullptr, 1, &gpu_)),
        A_(make(AMGX_matrix_create, AMGX_matrix_destroy, resources_.get(), AMGX_mode_dDDI)),
        b_(make_vector()),
        x_(make_vector()) {
    const Matrix A = system.matrix();
    const Buffer<std::int32_t> offsets =
        make_resident_narrow(system.testbed().exec(), system.host().A.offsets);
    check(AMGX_matrix_upload_all(A_.get(), rows_, static_cast<int>(system.host().A.entries()), 1, 1,
                                 offsets.data(), static_cast<const int*>(A.columns.data), A.values, nullptr));
    check(AMGX_vector_upload(b_.get(), rows_, 1, system.b()));
    wait_for_device();
  }

  std::vector<std::string> settings() const override {
    std::vector<std::string> names;
    for (const Setting& setting : good_settings)
      names.push_back(setting.name + std::string(symmetric_ ? "" : ", GMRES"));
    return names;
  }

  void prepare(int setting, const StoppingRule& stop) override {
    solver_.reset();
    config_ = make_config(solver_config(good_settings.at(setting), symmetric_, stop));
    solver_ = make(AMGX_solver_create, AMGX_solver_destroy, resources_.get(), AMGX_mode_dDDI, config_.get());
    check(AMGX_vector_set_zero(x_.get(), rows_, 1));
    wait_for_device();
  }

  void setup() override {
    check(AMGX_solver_setup(solver_.get(), A_.get()));
    wait_for_device();
  }

  void solve() override {
    check(AMGX_solver_solve_with_0_initial_guess(solver_.get(), b_.get(), x_.get()));
    wait_for_device();
  }

  RunReport finish(std::span<double> x) override {
    RunReport outcome;
    check(AMGX_solver_get_iterations_number(solver_.get(), &outcome.iterations));
    check(AMGX_vector_download(x_.get(), x.data()));
    return outcome;
  }

 private:
  Owner<AMGX_vector_handle> make_vector() const {
    return make(AMGX_vector_create, AMGX_vector_destroy, resources_.get(), AMGX_mode_dDDI);
  }

  // Each object needs those above it.
  int gpu_;
  int rows_;
  bool symmetric_;
  Owner<AMGX_config_handle> pool_config_;
  Owner<AMGX_resources_handle> resources_;
  Owner<AMGX_matrix_handle> A_;
  Owner<AMGX_vector_handle> b_;
  Owner<AMGX_vector_handle> x_;
  Owner<AMGX_config_handle> config_{nullptr, nullptr};
  Owner<AMGX_solver_handle> solver_{nullptr, nullptr};
};

std::unique_ptr<Contender> load(const ResidentSystem& system) {
  if (system.host().A.entries() > INT32_MAX)
    throw Error(Fault::bad_input, "too many entries for 32-bit indices");
  return std::make_unique<AmgxContender>(system);
}

const char* obstacle(const Testbed& testbed) {
  if (!testbed.on_gpu()) return "it needs a GPU";
  return testbed.world().size() > 1 ? "it is run on one rank only" : "";
}

}  // namespace

Peer amgx_peer() {
  char* version = nullptr;
  char* date = nullptr;
  char* time = nullptr;
  AMGX_get_build_info_strings(&version, &date, &time);
  return {"amgx", version, obstacle, load};
}

}  // namespace cairn
