// A libFuzzer target. Its input is a file of any form, or text IJ parts with '|' between them. Each is
// read as a matrix and as vectors; what is not refused by name must be sound. The seeds are in
// seeds/ and in tests/io/forms/.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "drivers/io/read.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr int most_parts = 4;

void require(bool holds) {
  if (!holds) std::abort();
}

void require_sound(const LocalRows& A) {
  require(A.rows() == A.global_rows && A.entries() == std::ssize(A.columns));
  for (Offset i = 0; i < A.rows(); ++i) {
    const auto begin = A.columns.begin() + A.offsets[i];
    const auto end = A.columns.begin() + A.offsets[i + 1];
    require(std::find(begin, end, i) != end && std::adjacent_find(begin, end, std::greater_equal()) == end);
    require(*begin >= 0 && end[-1] < A.global_rows);
  }
}

class Session {
 public:
  Session() { fs::create_directory(folder_); }
  ~Session() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  void read(std::string_view input) const {
    const std::string path = save(input);
    accept_refusal([&] { require_sound(read_system(comm_, path, {.with_rhs = true}).A); });
    accept_refusal([&] { require(read_vectors(comm_, path, Role::rhs, {3, 0, 3}).at(0).size() == 3); });
  }

 private:
  std::string save(std::string_view input) const {
    for (const fs::path& old : fs::directory_iterator(folder_)) fs::remove(old);
    std::string path = folder_ / "input";
    if (input.find('|') == std::string_view::npos || input.find('\0') != std::string_view::npos) {
      std::ofstream(path) << input;
      return path;
    }
    for (int part = 0; part < most_parts && !input.empty(); ++part) {
      const std::string_view text = input.substr(0, input.find('|'));
      std::ofstream(fmt::format("{}.{:05}", path, part)) << text;
      input.remove_prefix(std::min(input.size(), text.size() + 1));
    }
    return path;
  }

  void accept_refusal(const std::function<void()>& work) const {
    try {
      work();
    } catch (const Error& error) {
      require(error.fault() == Fault::bad_input &&
              std::string_view(error.what()).starts_with(folder_.string()));
    }
  }

  Comm comm_{MPI_COMM_SELF};
  fs::path folder_ = fs::temp_directory_path() / fmt::format("cairn-fuzz-{}", getpid());
};

}  // namespace
}  // namespace cairn

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  MPI_Init(argc, argv);
  return std::atexit([] { MPI_Finalize(); });
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const cairn::Session session;
  session.read({reinterpret_cast<const char*>(data), size});
  return 0;
}
