#include "linalg/dist/comm.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <optional>

namespace cairn {
namespace {

constexpr int data_tag = 1;
constexpr int size_tag = 2;
constexpr Offset longest_message = Offset{1} << 30;  // MPI counts are 32-bit.

// An Error that every rank already knows of.
struct AgreedError : Error {
  using Error::Error;
};

}  // namespace

Comm::Comm(MPI_Comm comm, Ledger* ledger) : ledger_(ledger) {
  MPI_Comm_dup(comm, &comm_);
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
}

Comm::~Comm() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_free(&comm_);
}

void Comm::agree(const Error* mine) const {
  int first = mine != nullptr ? rank_ : size_;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_);
  if (first == size_) return;

  std::string message = mine != nullptr ? mine->what() : "";
  std::array<int, 2> head{mine != nullptr ? static_cast<int>(mine->fault()) : 0,
                          static_cast<int>(message.size())};
  MPI_Bcast(head.data(), 2, MPI_INT, first, comm_);
  message.resize(head[1]);
  MPI_Bcast(message.data(), head[1], MPI_CHAR, first, comm_);
  throw AgreedError(static_cast<Fault>(head[0]), message);
}

void Comm::checkpoint() const {
  if (size_ > 1 && steady_ == 0) agree(nullptr);
}

void Comm::collectively(const std::function<void()>& work) const {
  std::optional<Error> failure;
  try {
    work();
  } catch (const AgreedError&) {
    throw;
  } catch (const Error& error) {
    failure = error;
  } catch (const std::bad_alloc&) {
    failure.emplace(Fault::out_of_memory, "out of host memory on rank " + std::to_string(rank_));
  } catch (const std::exception& error) {
    failure.emplace(Fault::bad_input, error.what());
  }
  agree(failure ? &*failure : nullptr);
}

Comm::Steady::Steady(const Comm& comm) : comm_(comm) {
  comm_.checkpoint();
  ++comm_.steady_;
}

Comm::Steady::~Steady() { --comm_.steady_; }

template <class T>
void Comm::reduce(std::span<T> values, MPI_Op op) const {
  if (size_ == 1) return;
  const auto all_reduce = [&] {
    checkpoint();
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                  std::is_same_v<T, double> ? MPI_DOUBLE : MPI_INT64_T, op, comm_);
  };
  if (ledger_ == nullptr) return all_reduce();
  const auto stage = ledger_->open(Stage::reductions);
  ++ledger_->current().reductions;
  all_reduce();
}
template void Comm::reduce(std::span<double>, MPI_Op) const;
template void Comm::reduce(std::span<std::int64_t>, MPI_Op) const;

std::vector<std::int64_t> Comm::gather(std::int64_t value) const {
  std::vector<std::int64_t> all(size_);
  checkpoint();
  MPI_Allgather(&value, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, comm_);
  return all;
}

std::vector<std::string> Comm::gather_text(const std::string& text) const {
  std::vector<std::string> all(rank_ == 0 ? size_ : 0);
  for (const auto& [from, letters] : deliver<char>({{0, {text.begin(), text.end()}}})) {
    all[from].assign(letters.begin(), letters.end());
  }
  return all;
}

void Comm::start_send(const void* data, Offset bytes, int to, std::vector<MPI_Request>& requests) const {
  for (Offset sent = 0; sent < bytes; sent += longest_message) {
    MPI_Isend(static_cast<const std::byte*>(data) + sent,
              static_cast<int>(std::min(longest_message, bytes - sent)), MPI_BYTE, to, data_tag, comm_,
              &requests.emplace_back());
    if (ledger_ != nullptr) ++ledger_->current().messages;
  }
  if (ledger_ != nullptr) ledger_->current().message_bytes += bytes;
}

void Comm::start_receive(void* data, Offset bytes, int from, std::vector<MPI_Request>& requests) const {
  for (Offset got = 0; got < bytes; got += longest_message) {
    MPI_Irecv(static_cast<std::byte*>(data) + got, static_cast<int>(std::min(longest_message, bytes - got)),
              MPI_BYTE, from, data_tag, comm_, &requests.emplace_back());
  }
}

// Sizes go first, by synchronous sends and a non-blocking barrier (Hoefler, Siebert and Lumsdaine's
// NBX), so that receivers can allocate, and fail, between checkpoints.
void Comm::deliver_bytes(const std::map<int, std::span<const std::byte>>& outgoing,
                         const std::function<void*(int, Offset)>& room_for) const {
  std::map<int, Offset> sizes_out;
  std::map<int, Offset> sizes_in;
  std::vector<MPI_Request> requests;
  for (const auto& [to, parcel] : outgoing) sizes_out[to] = static_cast<Offset>(parcel.size());
  checkpoint();
  for (const auto& [to, bytes] : sizes_out) {
    MPI_Issend(&bytes, 1, MPI_INT64_T, to, size_tag, comm_, &requests.emplace_back());
  }
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int done = 0; done == 0;) {
    int flag = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, size_tag, comm_, &flag, &status);
    if (flag != 0) {
      MPI_Recv(&sizes_in[status.MPI_SOURCE], 1, MPI_INT64_T, status.MPI_SOURCE, size_tag, comm_,
               MPI_STATUS_IGNORE);
    } else if (barrier != MPI_REQUEST_NULL) {
      MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(static_cast<int>(requests.size()), requests.data(), &flag, MPI_STATUSES_IGNORE);
      if (flag != 0) MPI_Ibarrier(comm_, &barrier);
    }
  }

  std::map<int, void*> room;
  for (const auto& [from, bytes] : sizes_in) room[from] = room_for(from, bytes);
  // Also keeps the next delivery's sizes from meeting this one's probes.
  if (size_ > 1) agree(nullptr);
  requests.clear();
  for (const auto& [from, bytes] : sizes_in) start_receive(room[from], bytes, from, requests);
  for (const auto& [to, parcel] : outgoing) start_send(parcel.data(), sizes_out[to], to, requests);
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

Node node_of(const Comm& comm) {
  comm.checkpoint();
  MPI_Comm shared = MPI_COMM_NULL;
  MPI_Comm_split_type(comm.handle(), MPI_COMM_TYPE_SHARED, comm.rank(), MPI_INFO_NULL, &shared);
  Node node;
  MPI_Comm_rank(shared, &node.rank);
  MPI_Comm_size(shared, &node.size);
  MPI_Comm_free(&shared);
  return node;
}

}  // namespace cairn
