#include "linalg/dist/network.hpp"

#include <utility>

namespace cairn {
namespace {

thread_local std::vector<SubstituteNetwork::Open> substitutes;

}  // namespace

SubstituteNetwork::SubstituteNetwork(Open open) { substitutes.push_back(std::move(open)); }

SubstituteNetwork::~SubstituteNetwork() { substitutes.pop_back(); }

// A substitute may itself open the network that it stands in front of.
std::unique_ptr<Network> open_network(MPI_Comm comm) {
  if (substitutes.empty()) return open_mpi_network(comm);
  SubstituteNetwork::Open open = std::move(substitutes.back());
  substitutes.pop_back();
  std::unique_ptr<Network> network = open();
  substitutes.push_back(std::move(open));
  return network;
}

}  // namespace cairn
