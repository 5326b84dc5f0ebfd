#include "drivers/amg2006/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "drivers/common/room.hpp"
#include "drivers/compat/system_files.hpp"

namespace cairn::amg2006 {
namespace {

constexpr Triple ones{1, 1, 1};

class Cube final : public Workload {
 public:
  Cube(const Comm& world, Problem problem, const Settings& s)
      : world_(world),
        spec_{problem,
              {.size = s.points.value_or(Triple{10, 10, 10}),
               .ranks = s.ranks.value_or(Triple{1, world.size(), 1})}},
        grid_(spec_.grid.on(world.size())) {
    if (s.coefficients) spec_.coefficients = *s.coefficients;
  }

  std::string title() const override {
    const bool laplace = spec_.problem == Problem::laplace;
    const char* name = laplace                           ? "3D 7-point Laplace problem on a cube"
                       : spec_.problem == Problem::jumps ? "elliptic PDE on a cube with jumps"
                                                         : "Laplace type problem with a 27-point stencil ";
    return fmt::format(
        "  {}\n  (nx_global, ny_global, nz_global) = ({})\n  (Px, Py, Pz) = ({})\n{}", name,
        fmt::join(grid_.points(), ", "), fmt::join(grid_.ranks(), ", "),
        laplace ? fmt::format("  (cx, cy, cz) = ({:f})\n", fmt::join(spec_.coefficients, ", ")) : "");
  }
  std::string phase() const override { return "Setup matrix and rhs"; }
  LinearSystem build(const RoomCheck& check) const override { return generate(world_, spec_, check); }
  compat::PlacedSystem place(const Options& options) const override {
    return {world_, options, grid_, stencil_of(spec_, grid_)};
  }
  void write_system(const LinearSystem& system) const override {
    compat::write_parcsr_system(world_, system);
  }

 private:
  const Comm& world_;
  ProblemSpec spec_;
  Grid grid_;
};

std::string input_path(const Comm& world, const Settings& settings) {
  if (settings.input) return *settings.input;
  if (world.any(world.rank() == 0 && !std::filesystem::exists(default_input))) {
    throw Error(
        Fault::bad_input,
        fmt::format("there is no {} in the working directory. It comes with LLNL's AMG2006 (the Sequoia "
                    "benchmark), and Cairn does not ship it. Copy it here, name an input with -in FILE "
                    "(Cairn's source has drivers/amg2006/ring.in), or choose a cube problem: -laplace, -27pt "
                    "or -jumps",
                    default_input));
  }
  return default_input;
}

class SemiStructured final : public Workload {
 public:
  SemiStructured(const Comm& world, const Settings& s)
      : world_(world),
        layout_(read_parts(world, input_path(world, s)),
                {s.refine.value_or(ones), s.ranks.value_or(ones), s.blocks.value_or(ones)}),
        load_(s.load.value_or(Load::cosine)) {
    if (layout_.ranks() == world.size()) return;
    const int pools = layout_.input().pools;
    throw Error(
        Fault::bad_input,
        fmt::format("-P {}{} is for {} rank{}, but this run has {}", fmt::join(s.ranks.value_or(ones), " "),
                    pools > 1 ? fmt::format(" with {} process pools", pools) : "", layout_.ranks(),
                    layout_.ranks() == 1 ? "" : "s", world.size()));
  }

  std::string title() const override { return ""; }
  std::string phase() const override { return "SStruct Interface"; }

  LinearSystem build(const RoomCheck& check) const override {
    const int rank = world_.rank();
    if (check) check({static_cast<double>(layout_.rows(rank)), layout_.entry_bound(rank)});
    LinearSystem system;
    world_.collectively([&] { system = assemble(layout_, rank, load_); });
    return system;
  }
  compat::PlacedSystem place(const Options& options) const override {
    return compat::PlacedSystem(build(room_to_solve(world_, options)));
  }

  void write_system(const LinearSystem& system) const override {
    world_.collectively([&] { compat::write_ij_matrix("sstruct.out.A.UMatrix", world_.rank(), system.A); });
    write("sstruct.out.b", system.b);
    write("sstruct.out.x0", std::vector<double>(system.b.size()));
  }
  void write_solution(std::span<const double> x) const override { write("sstruct.out.x", x); }

 private:
  void write(std::string_view stem, std::span<const double> values) const {
    world_.collectively([&] { write_part_vectors(stem, layout_, world_.rank(), values); });
  }

  const Comm& world_;
  Layout layout_;
  Load load_;
};

}  // namespace

std::unique_ptr<Workload> make_workload(const Comm& world, const Settings& settings) {
  if (settings.cube) return std::make_unique<Cube>(world, *settings.cube, settings);
  return std::make_unique<SemiStructured>(world, settings);
}

}  // namespace cairn::amg2006
