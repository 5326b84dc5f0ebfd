// The network that real jobs use.
#include <algorithm>
#include <optional>
#include <utility>

#include "linalg/dist/network.hpp"

namespace cairn {
namespace {

constexpr int data_tag = 1;
constexpr int alarm_tag = 2;
constexpr Offset longest_message = Offset{1} << 30;  // MPI counts are 32-bit.
constexpr int tests_per_look = 256;                  // A wait looks for an alarm this seldom.

class MpiNetwork final : public Network {
 public:
  explicit MpiNetwork(MPI_Comm comm) {
    MPI_Comm_dup(comm, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }
  MpiNetwork(const MpiNetwork&) = delete;
  MpiNetwork& operator=(const MpiNetwork&) = delete;
  ~MpiNetwork() override {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(&comm_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  MPI_Comm handle() const override { return comm_; }

  Node node() override {
    if (size_ == 1) return {};
    MPI_Comm shared = MPI_COMM_NULL;
    MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared);
    Node node{.first = rank_};
    MPI_Comm_rank(shared, &node.rank);
    MPI_Comm_size(shared, &node.size);
    MPI_Bcast(&node.first, 1, MPI_INT, 0, shared);
    MPI_Comm_free(&shared);
    return node;
  }

  void start(const Round& round) override {
    in_pieces(round.receives, [&](void* data, int bytes, int from) {
      MPI_Irecv(data, bytes, MPI_BYTE, from, data_tag, comm_, &requests_.emplace_back());
    });
    receives_ = std::ssize(requests_);
    in_pieces(round.sends, [&](void* data, int bytes, int to) { send(data, bytes, to, data_tag); });
  }

  bool finish(Offset epoch) override {
    for (int tests = 1;; tests = (tests + 1) % tests_per_look) {
      int done = 0;
      MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
      if (done != 0) break;
      if (tests == 0 && alarmed(epoch)) return false;
    }
    unreceived_ -= std::exchange(receives_, 0);
    requests_.clear();
    return true;
  }

  bool alarmed(Offset epoch) override {
    if (!alarm_) {
      if (const std::optional<MPI_Status> found = probe(alarm_tag)) receive(*found, &alarm_.emplace());
    }
    return alarm_ && *alarm_ <= epoch;
  }

  // The alarm goes to the ranks 1, 2, 4, ... further on, so it reaches all in few steps. A send cannot be
  // cancelled, so what is still under way is received and dropped.
  void abandon(Offset epoch) override {
    const Offset alarm = std::min(alarm_.value_or(epoch), epoch);
    for (Offset step = 1; step < size_; step *= 2)
      send(&alarm, sizeof(alarm), static_cast<int>((rank_ + step) % size_), alarm_tag);
    for (const Offset n : below(std::exchange(receives_, 0))) {
      MPI_Status status;
      int cancelled = 0;
      MPI_Cancel(&requests_[n]);
      MPI_Wait(&requests_[n], &status);
      MPI_Test_cancelled(&status, &cancelled);
      if (cancelled == 0) --unreceived_;
    }
    while (under_way() > 0) {
      for (const int tag : {data_tag, alarm_tag}) {
        while (const std::optional<MPI_Status> found = probe(tag))
          receive(*found, std::vector<std::byte>(bytes_of(*found)).data());
      }
    }
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
    alarm_.reset();
  }

 private:
  template <class Post>
  static void in_pieces(const std::vector<Message>& messages, const Post& post) {
    for (const auto& [rank, data, bytes] : messages) {
      for (Offset done = 0; done < bytes; done += longest_message)
        post(static_cast<std::byte*>(data) + done, static_cast<int>(std::min(longest_message, bytes - done)),
             rank);
    }
  }

  static int bytes_of(const MPI_Status& status) {
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    return bytes;
  }

  void send(const void* data, int bytes, int to, int tag) {
    MPI_Isend(data, bytes, MPI_BYTE, to, tag, comm_, &requests_.emplace_back());
    ++unreceived_;
  }

  std::optional<MPI_Status> probe(int tag) const {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, comm_, &found, &status);
    return found != 0 ? std::optional(status) : std::nullopt;
  }

  void receive(const MPI_Status& found, void* data) {
    MPI_Recv(data, bytes_of(found), MPI_BYTE, found.MPI_SOURCE, found.MPI_TAG, comm_, MPI_STATUS_IGNORE);
    --unreceived_;
  }

  Offset under_way() const {
    Offset total = 0;
    MPI_Allreduce(&unreceived_, &total, 1, MPI_INT64_T, MPI_SUM, comm_);
    return total;
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::vector<MPI_Request> requests_;  // The round's receives, and then its sends.
  Offset receives_ = 0;
  Offset unreceived_ = 0;        // Messages that this rank has sent, less those that it has received.
  std::optional<Offset> alarm_;  // Its epoch.
};

}  // namespace

std::unique_ptr<Network> open_mpi_network(MPI_Comm comm) { return std::make_unique<MpiNetwork>(comm); }

}  // namespace cairn
