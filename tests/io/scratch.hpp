// A fixture with a folder that all ranks share, for tests that read and write files.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "linalg/dist/comm.hpp"

namespace cairn {

class ScratchTest : public testing::Test {
 protected:
  ScratchTest() {
    std::string name = std::filesystem::temp_directory_path() / "cairn-XXXXXX";
    on_rank_0([&] { EXPECT_NE(mkdtemp(name.data()), nullptr); });
    MPI_Bcast(name.data(), static_cast<int>(name.size()), MPI_CHAR, 0, world.handle());
    folder = name;
  }
  ~ScratchTest() override {
    on_rank_0([&] { std::filesystem::remove_all(folder); });
  }

  // While the others wait.
  void on_rank_0(const std::function<void()>& work) const {
    MPI_Barrier(world.handle());
    if (world.rank() == 0) work();
    MPI_Barrier(world.handle());
  }
  std::string path(const std::string& name) const { return folder / name; }
  // Returns the file's path.
  std::string save(const std::string& name, const std::string& text) const {
    on_rank_0([&] { std::ofstream(path(name), std::ios::binary) << text; });
    return path(name);
  }
  static std::string contents(const std::string& file) {
    return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
  }
  std::ptrdiff_t files_in_folder() const {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }

  const Comm world{MPI_COMM_WORLD};
  std::filesystem::path folder;
};

// The message of the Error that `work` throws, or "no refusal".
inline std::string refusal_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no refusal";
}

inline testing::AssertionResult mentions(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "no '" << part << "' in: " << text;
  }
  return testing::AssertionSuccess();
}

}  // namespace cairn
