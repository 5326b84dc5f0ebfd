#include "linalg/dist/network.hpp"

#include <utility>

namespace cairn {
namespace {

thread_local SubstituteNetwork::Open substitute;

}  // namespace

SubstituteNetwork::SubstituteNetwork(Open open) : outer_(std::exchange(substitute, std::move(open))) {}

SubstituteNetwork::~SubstituteNetwork() { substitute = std::move(outer_); }

std::unique_ptr<Network> open_network(MPI_Comm comm) {
  return substitute ? substitute() : open_mpi_network(comm);
}

}  // namespace cairn
