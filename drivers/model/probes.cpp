#include "drivers/model/probes.hpp"

#include <algorithm>
#include <array>

#include "linalg/exec/buffer.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn::model {
namespace {

constexpr Offset mebibyte = 1 << 20;

struct Triad {
  Span<const double> b;
  Span<const double> c;
  Span<double> a;

  CAIRN_HD void operator()(Offset i) const { a[i] = b[i] + 3 * c[i]; }
};

// By a kernel, so that each host thread is the first to touch its pages.
struct Fill {
  Span<double> b;
  Span<double> c;

  CAIRN_HD void operator()(Offset i) const { b[i] = c[i] = static_cast<double>(i); }
};

class TriadArrays {
 public:
  static constexpr Offset bytes_each = 3 * sizeof(double);

  TriadArrays(const Exec& exec, Offset bytes)
      : a_(exec, bytes / bytes_each), b_(exec, a_.size()), c_(exec, a_.size()) {
    for_each(exec, {a_.size(), bytes}, Fill{b_.span(), c_.span()});
  }
  Offset bytes() const { return bytes_each * a_.size(); }
  void launch() { for_each(a_.exec(), {a_.size(), bytes()}, Triad{b_.view(), c_.view(), a_.span()}); }

 private:
  Buffer<double> a_;
  Buffer<double> b_;
  Buffer<double> c_;
};

// Seconds for one call of `work`: the median of three batches, each long enough for the clock. The
// ranks run each batch together, and the slowest counts.
double seconds_each(const Comm& comm, const Exec* exec, const std::function<void()>& work) {
  const auto batch = [&](int calls) {
    comm.checkpoint();
    const double start = MPI_Wtime();
    for (int call = 0; call < calls; ++call) work();
    if (exec != nullptr) exec->finish();
    return comm.max(MPI_Wtime() - start) / calls;
  };
  batch(1);
  const int calls = static_cast<int>(std::clamp(2e-3 / batch(1), 1.0, 200.0));
  std::array<double, 3> times{batch(calls), batch(calls), batch(calls)};
  std::sort(times.begin(), times.end());
  return times[1];
}

// From the times of a one-way transfer of 8 bytes and of a large one.
Channel fit_channel(Offset large, const std::function<double(Offset)>& seconds) {
  const double latency = seconds(8);
  const double long_one = seconds(large);
  return {latency, static_cast<double>(large) / std::max(long_one - latency, long_one / 2)};
}

}  // namespace

Probe::Probe(const Comm& comm, const std::string& device)
    : comm_(comm),
      assigned_(assign_gpu(comm, make_config({{"device", device}}).device)),
      gpu_(assigned_.ordinal) {
  exec_ = assigned_.ordinal >= 0 ? make_cuda_exec(ledger_)
          : device == "checking" ? make_checking_exec(ledger_)
                                 : make_host_exec(ledger_);
}

// Several times the largest cache, between the ranks that may share it.
Offset Probe::largest_size() const {
  if (exec_->backend() == Backend::checking) return mebibyte;
  const Offset sharing = comm_.max(Offset{node_of(comm_).size});
  const Offset wanted = on_host() ? std::max(512 * mebibyte / sharing, 16 * mebibyte) : 1024 * mebibyte;
  return std::min(wanted, -comm_.max(-exec_->free_bytes()) / (2 * sharing));
}

SpaceRates Probe::rates() const {
  const Exec& exec = *exec_;
  SpaceRates rates;
  rates.capacity_bytes = -comm_.max(-static_cast<double>(exec.free_bytes()));
  for (Offset size = largest_size(); size >= mebibyte / 16; size /= 4) {
    TriadArrays arrays(exec, size);
    const auto bytes = static_cast<double>(arrays.bytes());
    const double seconds = seconds_each(comm_, &exec, [&] { arrays.launch(); });
    rates.bandwidths.insert(rates.bandwidths.begin(), Bandwidth{bytes, bytes / seconds});
  }

  TriadArrays tiny(exec, TriadArrays::bytes_each);
  rates.launch_seconds = seconds_each(comm_, &exec, [&] { tiny.launch(); });
  const double with_wait = seconds_each(comm_, &exec, [&] {
    tiny.launch();
    exec.wait();
  });
  rates.wait_seconds = std::max(with_wait - rates.launch_seconds, 0.0);
  constexpr int recorded = 50;
  const Exec::Replay graph = exec.record([&] {
    for (int k = 0; k < recorded; ++k) tiny.launch();
  });
  rates.replay_seconds = seconds_each(comm_, &exec, graph) / recorded;
  exec.trim();
  return rates;
}

Channel Probe::copies(HostMemory kind) const {
  const Offset large = std::min(16 * mebibyte, largest_size());
  Buffer<std::byte> device = zeros<std::byte>(*exec_, large);
  const std::shared_ptr<std::byte> host = kind == HostMemory::pinned
                                              ? exec_->message_memory(large, Side::host)
                                              : exec_->Exec::message_memory(large, Side::host);
  return fit_channel(large, [&](Offset bytes) {
    const auto out_and_in = [&] {
      exec_->download(host.get(), device.data(), bytes);
      exec_->upload(device.data(), host.get(), bytes);
    };
    return seconds_each(comm_, exec_.get(), out_and_in) / 2;
  });
}

Channel measure_network(const Comm& comm) {
  constexpr Offset large = 4 * mebibyte;
  std::vector<std::byte> data(large);
  const int last = comm.size() - 1;
  const int partner = comm.rank() == 0 ? last : comm.rank() == last ? 0 : MPI_PROC_NULL;
  return fit_channel(large, [&](Offset bytes) {
    const auto count = static_cast<int>(bytes);
    const auto there_and_back = [&] {
      if (comm.rank() == 0) MPI_Send(data.data(), count, MPI_BYTE, partner, 0, comm.handle());
      MPI_Recv(data.data(), count, MPI_BYTE, partner, 0, comm.handle(), MPI_STATUS_IGNORE);
      if (comm.rank() != 0) MPI_Send(data.data(), count, MPI_BYTE, partner, 0, comm.handle());
    };
    return seconds_each(comm, nullptr, there_and_back) / 2;
  });
}

}  // namespace cairn::model
