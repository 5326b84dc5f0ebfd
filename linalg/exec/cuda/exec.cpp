#include "linalg/exec/cuda/exec.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <atomic>
#include <thread>

#include "cairn/error.hpp"

namespace cairn {
namespace {

constexpr Offset most_fetched_bytes = 1024;

// Running out of memory is the one CUDA error that a program can go on from.
bool granted(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return false;
  }
  check(status, "allocation");
  return true;
}

std::shared_ptr<void> allocate_outside_pool(Offset bytes, bool on_device) {
  void* data = nullptr;
  if (!granted(on_device ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes))) {
    throw Error(Fault::out_of_memory, fmt::format("out of {} memory: {} more bytes are needed",
                                                  on_device ? "device" : "pinned host", bytes));
  }
  return {data, on_device ? cudaFree : cudaFreeHost};
}

Offset figure_of(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  std::uint64_t bytes = 0;
  check(cudaMemPoolGetAttribute(pool, attribute, &bytes), "a memory query");
  return static_cast<Offset>(bytes);
}

}  // namespace

// What kernels write for the host.
struct CudaExec::Pinned {
  std::byte total[largest_sum_bytes];
  std::byte marked[most_marked_bytes];
  std::byte fetched[most_fetched_bytes];
  std::uint64_t flag;
};

void device_fault(const char* what, const char* cause) {
  fmt::print(stderr, "cairn: CUDA fault in {}: {}\n", what, cause);
  MPI_Abort(MPI_COMM_WORLD, 3);
  std::abort();
}

CudaExec::CudaExec(Ledger& ledger, cudaStream_t stream) : Exec(Backend::cuda, ledger), stream_(stream) {
  constexpr Offset partial_bytes = Offset{most_reducing_blocks} * largest_sum_bytes;
  partials_ = allocate_outside_pool(streamed_bytes + partial_bytes + sizeof(unsigned), true);
  pinned_ = std::static_pointer_cast<Pinned>(allocate_outside_pool(sizeof(Pinned), false));
  pinned_->flag = 0;
  std::byte* partials = static_cast<std::byte*>(partials_.get()) + streamed_bytes;
  reduction_ = {partials_.get(), partials, reinterpret_cast<unsigned*>(partials + partial_bytes),
                pinned_->total};

  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "start");
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, ordinal), "start");
  check(cudaDeviceGetAttribute(&shared_bytes_, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal), "start");
  // A blocking stream, so that it follows a caller's work in the default stream.
  check(cudaStreamCreate(&own_stream_), "start");
  if (stream_ == nullptr) stream_ = own_stream_;
  fill_bytes(reduction_.arrivals, 0, sizeof(unsigned));

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, ordinal};
  check(cudaMemPoolCreate(&pool_, &properties), "start");
  std::uint64_t keep_all = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_all), "start");
}

CudaExec::~CudaExec() {
  slab_.reset();
  cudaStreamSynchronize(stream_);
  cudaMemPoolDestroy(pool_);
  cudaStreamDestroy(own_stream_);
}

void CudaExec::finish() const {
  if (while_waiting) {
    const Signal reached = next_signal();
    copy_and_signal(*this, nullptr, nullptr, 0, reached);
    await(reached);
  }
  check(cudaStreamSynchronize(stream_), "a kernel");
}

// A fault in a kernel would leave the flag unraised, so the stream is asked now and then.
void CudaExec::await(const Signal& signal) const {
  constexpr int looks_per_query = 1 << 17;
  for (int looks = 1; *signal.flag < signal.ticket; looks = (looks + 1) % looks_per_query) {
    if (looks > 0) continue;
    if (const cudaError_t status = cudaStreamQuery(stream_); status != cudaErrorNotReady)
      check(status, "a kernel");
    if (while_waiting) while_waiting();
    std::this_thread::yield();
  }
  std::atomic_thread_fence(std::memory_order_acquire);
}

CudaExec::Signal CudaExec::next_signal() const { return {&pinned_->flag, ++ticket_}; }

void CudaExec::mark(const void* from, int bytes) const {
  copy_and_signal(*this, pinned_->marked, from, bytes, mark_by_kernel());
}

const void* CudaExec::reach_mark() const {
  await(marked_);
  return pinned_->marked;
}

std::shared_ptr<std::byte> CudaExec::message_memory(Offset bytes, Side side) const {
  return std::static_pointer_cast<std::byte>(allocate_outside_pool(bytes, side == Side::device));
}

// Captures in a stream of its own, because the caller's may be one that cannot be captured.
Exec::Replay CudaExec::record(std::function<void()> launches) const {
  cudaStream_t working = stream_;
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "graph capture");
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "graph capture");
  Ledger::Bookings booked;
  std::exception_ptr failure;
  recording_ = true;
  try {
    booked = ledger().without_booking(launches);
  } catch (...) {
    failure = std::current_exception();
  }
  recording_ = false;
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream_, &graph), "graph capture");
  check(cudaStreamDestroy(stream_), "graph capture");
  stream_ = working;
  if (failure) {
    cudaGraphDestroy(graph);
    std::rethrow_exception(failure);
  }

  cudaGraphExec_t runnable = nullptr;
  const bool fits = granted(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  cudaGraphDestroy(graph);
  if (!fits) throw Error(Fault::out_of_memory, "out of device memory for a CUDA graph");
  return [this, booked, launches, owner = std::shared_ptr<CUgraphExec_st>(runnable, cudaGraphExecDestroy)] {
    if (recording_) return launches();
    Ledger::book(booked);
    check(cudaGraphLaunch(owner.get(), stream_), "a graph");
  };
}

// The pool maps its idle pages anew for most large requests, which takes up to a tenth of a setup.
// Parts of one slab cost nothing. Being in pieces, a slab needs more room, so it is only for a card
// that has plenty.
void CudaExec::arrange_idle(bool kept) const {
  std::uint64_t from_now = 0;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReservedMemHigh, &from_now), "a memory query");
  if ((kept && !slab_too_small_) || (slab_ && slab_->in_use() > 0)) return;
  drop_slab();
  const Offset idle = idle_bytes();
  const Offset bytes = idle + idle / 8;
  if (!kept || idle == 0 || 3 * bytes > free_bytes()) return;
  void* data = nullptr;
  if (!granted(cudaMallocFromPoolAsync(&data, bytes, pool_, stream_))) return;
  std::shared_ptr<void> block(data, [this](void* whole) { cudaFreeAsync(whole, stream_); });
  slab_.emplace([block](Offset) mutable { return std::move(block); }, bytes - Arena::alignment);
  slab_bytes_ = bytes;
  slab_too_small_ = false;
}

void CudaExec::drop_slab() const {
  slab_.reset();
  slab_bytes_ = 0;
  slab_too_small_ = true;
}

void CudaExec::trim() const {
  if (slab_ && slab_->in_use() == 0) drop_slab();
  finish();
  check(cudaMemPoolTrimTo(pool_, 0), "freeing");
}

Offset CudaExec::idle_bytes() const {
  return figure_of(pool_, cudaMemPoolAttrReservedMemCurrent) -
         figure_of(pool_, cudaMemPoolAttrUsedMemCurrent) + (slab_ ? slab_bytes_ - slab_->in_use() : 0);
}

Offset CudaExec::pool_bytes() const {
  return larger(figure_of(pool_, cudaMemPoolAttrReservedMemHigh),
                figure_of(pool_, cudaMemPoolAttrReservedMemCurrent));
}

Offset CudaExec::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "a memory query");
  return static_cast<Offset>(free) + idle_bytes();
}

void* CudaExec::try_allocate(Offset bytes) const {
  void* data = slab_ ? slab_->allocate(bytes) : nullptr;
  if (data != nullptr) return data;
  slab_too_small_ = true;
  if (slab_ && slab_->in_use() == 0) drop_slab();
  return granted(cudaMallocFromPoolAsync(&data, bytes, pool_, stream_)) ? data : nullptr;
}

void CudaExec::give_back(void* data, Offset /*bytes*/) const noexcept {
  if (!slab_ || !slab_->release(data)) cudaFreeAsync(data, stream_);
}

void CudaExec::send_bytes(void* to, const void* from, Offset bytes) const {
  if (!Staging::pays(from, bytes)) return move_bytes(to, from, bytes);
  send_pieces(to, bytes, [from](std::byte* piece, Offset first, Offset size) {
    std::memcpy(piece, static_cast<const std::byte*>(from) + first, size);
  });
}

void CudaExec::send_pieces(void* to, Offset bytes, const PieceWriter& write) const {
  staging_.upload(stream_, to, bytes, write);
}

// A copy into pinned memory returns sooner.
void CudaExec::fetch_bytes(void* to, const void* from, Offset bytes) const {
  if (Staging::pays(to, bytes)) return staging_.download(stream_, to, from, bytes);
  if (bytes > most_fetched_bytes) {
    if (while_waiting) finish();  // A copy to pageable memory would wait without calling it.
    move_bytes(to, from, bytes);
    return finish();
  }
  void* landing = pinned_->fetched;
  const Signal copied = next_signal();
  copy_and_signal(*this, landing, from, static_cast<int>(bytes), copied);
  await(copied);
  std::memcpy(to, landing, bytes);
}

void CudaExec::move_bytes(void* to, const void* from, Offset bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "a copy");
}

void CudaExec::fill_bytes(void* to, int byte, Offset bytes) const {
  check(cudaMemsetAsync(to, byte, bytes, stream_), "a fill");
}

}  // namespace cairn
