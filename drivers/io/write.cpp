#include "drivers/io/write.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <numeric>

#include "drivers/common/output_file.hpp"

namespace cairn {
namespace {

void write_values(OutputFile& file, std::span<const double> values) {
  constexpr std::size_t block = 1 << 20;
  fmt::memory_buffer text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}\n"), values[i]);
    if (text.size() >= block || i + 1 == values.size()) {
      file.write({text.data(), text.size()});
      text.clear();
    }
  }
}

void wait_for(std::vector<MPI_Request>& requests) {
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
}

void send_column(const Comm& comm, const Array<double>& own) {
  std::vector<MPI_Request> requests;
  comm.checkpoint();
  comm.start_send(own.data(), std::ssize(own) * Offset{sizeof(double)}, 0, requests);
  wait_for(requests);
}

// After a failed write it still takes every rank's rows, since their senders are waiting.
void collect_column(const Comm& comm, const Array<double>& own, const std::vector<Offset>& rows,
                    OutputFile& file) {
  write_values(file, own);
  Array<double> theirs(comm.size() > 1 ? std::ranges::max(rows) : 0);
  std::vector<MPI_Request> requests;
  std::exception_ptr failure;
  comm.checkpoint();
  for (int rank = 1; rank < comm.size(); ++rank) {
    comm.start_receive(theirs.data(), rows[rank] * Offset{sizeof(double)}, rank, requests);
    wait_for(requests);
    try {
      if (!failure) write_values(file, std::span(theirs).first(rows[rank]));
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void write_vectors(const Comm& comm, const std::string& path, const Vectors& vectors,
                   std::string_view comment) {
  comm.collectively([&] {
    const std::vector<Offset> rows = comm.gather(std::ssize(vectors.at(0)));
    if (comm.rank() != 0) {
      for (const Array<double>& vector : vectors) send_column(comm, vector);
      return;
    }
    OutputFile file(path);
    file.write("%%MatrixMarket matrix array real general\n");
    if (!comment.empty()) file.write(fmt::format("% {}\n", comment));
    file.write(fmt::format("{} {}\n", std::reduce(rows.begin(), rows.end()), vectors.size()));
    for (const Array<double>& vector : vectors) collect_column(comm, vector, rows, file);
    file.commit();
  });
}

}  // namespace cairn
