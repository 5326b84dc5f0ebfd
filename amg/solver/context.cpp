#include "amg/solver/context.hpp"

#include <chrono>

#include "amg/solver/gpu_choice.hpp"
#include "amg/solver/mpi_support.hpp"
#include "linalg/dist/peer_transport.hpp"
#include "linalg/dist/transport_trial.hpp"

namespace cairn {

namespace {

// Collective. Ranks on one node store into each other's GPUs, where that is right and faster than MPI.
void choose_transport(Context& context, TransportChoice choice) {
  constexpr Offset typical_halo_bytes = 16 << 10;
  const bool asked = choice == TransportChoice::peer;
  Comm& comm = context.comm;
  if (comm.size() == 1 || choice == TransportChoice::mpi || (context.gpu < 0 && !asked)) return;
  PeerOffer offer{.obstacle = "the solver runs on the CPU"};
  if (context.device) offer = offer_peer_transport(comm, *context.device, {.may_share_gpu = asked});
  if (offer.transport && !asked) {
    const auto seconds = [&](Transport& transport) {
      return seconds_per_exchange(transport, comm, *context.device, offer.peers, typical_halo_bytes);
    };
    const double by_mpi = seconds(comm.transport(*context.device));
    if (seconds(*offer.transport) > by_mpi) {
      context.device->while_waiting = nullptr;
      offer = {.obstacle = "it was faster in a trial"};
    }
  }
  if (offer.transport) return comm.use_transport(*context.device, std::move(offer.transport));
  if (asked && offer.obstacle.empty()) offer.obstacle = "no two ranks share a node";
  if (!offer.obstacle.empty()) context.notes.push_back("halos go by MPI, because " + offer.obstacle);
}

}  // namespace

Context::Context(MPI_Comm ranks, const Config& config, void* stream)
    : comm(ranks, &ledger), host(make_host_exec(ledger)) {
  comm.collectively([&] {
    if (config.device == DeviceChoice::checking) device = make_checking_exec(ledger);
    const GpuAssignment assigned = assign_gpu(comm, config.device);
    gpu = assigned.ordinal;
    if (!assigned.note.empty()) notes.push_back(assigned.note);
    comm.gpu_aware = device && config.gpu_aware_mpi == Choice::on;
    if (gpu < 0) return;
    const GpuScope scope(gpu);
    device = make_cuda_exec(ledger, stream);
    card = gpu_info(gpu).name;
    GpuMap map = map_gpus(comm, gpu);
    gpu_map = std::move(map.lines);
    if (!map.note.empty()) notes.push_back(map.note);
    comm.gpu_aware = hands_mpi_device_memory(comm, config.gpu_aware_mpi);
  });
  const GpuScope scope(gpu);
  comm.collectively([&] { choose_transport(*this, config.transport); });
}

double Context::now() const {
  exec(Place::device).finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace cairn
