#include "tests/amg2006/transcript.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace cairn::transcript {
namespace {

namespace fs = std::filesystem;

std::string from_rank_0(std::string text) {
  text.resize(world().sum<std::int64_t>(world().rank() == 0 ? std::ssize(text) : 0));
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, world().handle());
  return text;
}

bool is_real(const std::string& word) {
  return word.find('.') != std::string::npos && word.find_first_not_of("0123456789.e+-") == std::string::npos;
}

}  // namespace

const Comm& world() {
  static const Comm* comm = new Comm(MPI_COMM_WORLD);  // Never freed, since MPI ends first.
  return *comm;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

fs::path reference_folder() {
  const char* shared = std::getenv("CAIRN_SHARED_DIR");
  if (shared == nullptr || !fs::exists(fs::path(shared) / "amg2006")) return {};
  return fs::absolute(shared) / "amg2006";
}

double Transcript::number(const std::string& label, int n) const {
  std::size_t at = out.find(label);
  for (; n > 0 && at != std::string::npos; --n) at = out.find(label, at + 1);
  return at == std::string::npos ? std::nan("") : std::stod(out.substr(at + label.size()));
}

std::vector<std::string> Transcript::shape() const {
  std::vector<std::string> lines;
  for (const std::string& line : split(out, '\n')) {
    std::string masked;
    for (const std::string& word : split(line, ' ')) masked += (is_real(word) ? "#" : word) + " ";
    if (!masked.empty()) lines.push_back(masked.substr(0, masked.size() - 1));
  }
  return lines;
}

Transcript run(const Program& program, const std::string& arguments) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const int status = run_guarded(world(), "program", split(arguments, ' '), program);
  const std::string err = testing::internal::GetCapturedStderr();
  return {status, from_rank_0(testing::internal::GetCapturedStdout()), from_rank_0(err)};
}

Scratch::Scratch() : outer_(fs::current_path()) {
  std::string name = fs::temp_directory_path() / "cairn-XXXXXX";
  if (world().rank() == 0 && mkdtemp(name.data()) == nullptr) name.clear();
  path_ = from_rank_0(name);
  fs::current_path(path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::current_path(outer_, ignored);
  MPI_Barrier(MPI_COMM_WORLD);
  if (world().rank() == 0) fs::remove_all(path_, ignored);
}

}  // namespace cairn::transcript
