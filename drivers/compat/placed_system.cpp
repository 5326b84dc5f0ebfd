#include "drivers/compat/placed_system.hpp"

#include "drivers/cli/workplace.hpp"
#include "drivers/common/room.hpp"

namespace cairn::compat {

PlacedSystem::PlacedSystem(LinearSystem system) : host_(std::move(system)) {}

PlacedSystem::PlacedSystem(const Comm& world, const Options& options, const Grid& grid,
                           const Stencil& stencil) {
  const ShareSize size = share_size(grid, world.rank(), stencil);
  room_to_solve(world, options)(size);
  place_ = std::make_shared<Workplace>(world, options, size);
  world.collectively([&] {
    const Exec& exec = place_->exec();
    placed_ = assemble(exec, grid, world.rank(), stencil);
    host_.b = right_hand_side(placed_.share, RightHandSide::ones);
    exec.wait();
    exec.trim();
  });
}

}  // namespace cairn::compat
