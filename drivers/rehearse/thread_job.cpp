#include "drivers/rehearse/thread_job.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

namespace cairn::rehearsal {
namespace {

// What the ranks share of one communicator.
struct Board {
  std::map<std::pair<int, int>, std::deque<Message>> posted;  // By sender and receiver.
  std::map<int, int> untaken;                                 // Each rank's posted messages.
  std::optional<Offset> alarm;
  int abandoned = 0;  // Calls, over all alarms.
};

// The rank that runs holds `turn`, so nothing else needs a lock.
struct Job {
  int ranks;
  const Exec* gpu;
  std::mutex turn;
  std::vector<std::condition_variable_any> wakers = std::vector<std::condition_variable_any>(ranks);
  std::deque<Board> boards;  // Ranks make their communicators in the same order.
};

class ThreadNetwork final : public Network {
 public:
  ThreadNetwork(Job& job, int rank, Board& board) : job_(job), rank_(rank), board_(board) {}

  int rank() const override { return rank_; }
  int size() const override { return job_.ranks; }
  MPI_Comm handle() const override { return MPI_COMM_SELF; }
  Node node() override { return {rank_, job_.ranks}; }

  void start(const Round& round) override {
    round_ = round;
    std::erase_if(round_.receives, [](const Message& message) { return message.bytes == 0; });
    for (const Message& message : round.sends) {
      if (message.bytes == 0) continue;
      board_.posted[{rank_, message.rank}].push_back(message);
      ++board_.untaken[rank_];
      job_.wakers[message.rank].notify_one();
    }
  }

  bool finish(Offset epoch) override {
    const auto posted = [&](const Message& wanted) { return !board_.posted[{wanted.rank, rank_}].empty(); };
    if (!wait(epoch, [&] { return std::ranges::all_of(round_.receives, posted); })) return false;
    take_messages();
    return wait(epoch, [&] { return board_.untaken[rank_] == 0; });
  }

  bool alarmed(Offset epoch) override { return board_.alarm && *board_.alarm <= epoch; }

  void abandon(Offset epoch) override {
    std::erase_if(board_.posted, [&](const auto& queue) { return queue.first.first == rank_; });
    board_.untaken[rank_] = 0;
    board_.alarm = std::min(board_.alarm.value_or(epoch), epoch);
    const int all = (board_.abandoned / job_.ranks + 1) * job_.ranks;
    if (++board_.abandoned == all) board_.alarm.reset();
    for (std::condition_variable_any& waker : job_.wakers) waker.notify_one();
    job_.wakers[rank_].wait(job_.turn, [&] { return board_.abandoned >= all; });
  }

 private:
  template <class Condition>
  bool wait(Offset epoch, const Condition& holds) {
    job_.wakers[rank_].wait(job_.turn, [&] { return holds() || alarmed(epoch); });
    return holds();
  }

  void take_messages() {
    const bool on_gpu = job_.gpu != nullptr && round_.memory == Round::Memory::device;
    for (const Message& wanted : round_.receives) {
      std::deque<Message>& queue = board_.posted[{wanted.rank, rank_}];
      const Offset bytes = std::min(wanted.bytes, queue.front().bytes);
      if (on_gpu) {
        job_.gpu->copy(wanted.data, queue.front().data, bytes);
      } else {
        std::memcpy(wanted.data, queue.front().data, bytes);
      }
      queue.pop_front();
      if (--board_.untaken[wanted.rank] == 0) job_.wakers[wanted.rank].notify_one();
    }
    if (on_gpu) job_.gpu->finish();
  }

  Job& job_;
  int rank_;
  Board& board_;
  Round round_;
};

}  // namespace

void run_ranks(int ranks, const Exec* gpu, const std::function<void(const Comm& world)>& work) {
  Job job{ranks, gpu};
  std::optional<Error> failure;
  bool all_started = false;
  const auto run_rank = [&](int rank) {
    const std::lock_guard lock(job.turn);
    if (!all_started) return;
    std::size_t opened = 0;
    const SubstituteNetwork substitute([&] {
      if (opened == job.boards.size()) job.boards.emplace_back();
      return std::make_unique<ThreadNetwork>(job, rank, job.boards[opened++]);
    });
    try {
      const Comm world(MPI_COMM_SELF);
      world.collectively([&] { work(world); });
    } catch (const Error& error) {
      failure = error;
    }
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(ranks);
    const std::lock_guard lock(job.turn);
    for (const int rank : below(ranks)) threads.emplace_back(run_rank, rank);
    all_started = true;
  }
  if (failure) throw Error(*failure);
}

}  // namespace cairn::rehearsal
