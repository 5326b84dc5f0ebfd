#include "drivers/common/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include "cairn/error.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path, int cause = errno) {
  throw Error(Fault::bad_input, fmt::format("cannot write '{}': {}", path, std::strerror(cause)));
}

std::vector<std::string>& protected_paths() {
  static std::vector<std::string> paths;
  return paths;
}

bool is_standard_output(const struct stat& status) {
  struct stat output {};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status.st_dev &&
         output.st_ino == status.st_ino;
}

enum class Kind { absent, file, standard_output, stream };

Kind writable_kind(const std::string& path, struct stat& status) {
  for (const std::string& input : protected_paths()) {
    if (!same_file(path, input)) continue;
    throw Error(Fault::bad_input,
                fmt::format("cannot write '{}': that would overwrite the input '{}'", path, input));
  }
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT || path.empty()) refuse(path);
    return Kind::absent;
  }
  if (is_standard_output(status)) return Kind::standard_output;
  if (S_ISDIR(status.st_mode)) refuse(path, EISDIR);
  if (access(path.c_str(), W_OK) != 0) refuse(path);
  return S_ISREG(status.st_mode) ? Kind::file : Kind::stream;
}

// The last link's target need not exist.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;  // As in Linux. It ends a loop of links.
  std::error_code unreadable;
  for (int k = 0; k < most_links && fs::is_symlink(path, unreadable); ++k) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat status {};
  const Kind kind = writable_kind(path_, status);
  if (kind == Kind::standard_output) {
    std::fflush(stdout);
    descriptor_ = dup(STDOUT_FILENO);
  } else if (kind == Kind::stream) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = follow_links(path_);
    draft_ = fs::path(target_).replace_filename(fmt::format(".cairn-{:08x}.part", std::random_device()()));
    descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) refuse(path_);
  if (kind == Kind::file) fchmod(descriptor_, status.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR) refuse(path_);
    if (written > 0) text.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (!draft_.empty() && fsync(descriptor_) != 0) refuse(path_);
  if (close(std::exchange(descriptor_, -1)) != 0) refuse(path_);
  if (!draft_.empty() && rename(draft_.c_str(), target_.c_str()) != 0) refuse(path_);
  draft_.clear();
}

ProtectedInputs::ProtectedInputs(const std::vector<std::string>& paths) : earlier_(protected_paths().size()) {
  for (const std::string& path : paths) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || !is_standard_output(status)) continue;
    throw Error(Fault::bad_input, fmt::format("standard output would overwrite the input '{}'", path));
  }
  protected_paths().insert(protected_paths().end(), paths.begin(), paths.end());
}

ProtectedInputs::~ProtectedInputs() { protected_paths().resize(earlier_); }

bool same_file(const std::string& one, const std::string& other) {
  std::error_code unreadable;
  if (one.empty() || other.empty() || fs::is_other(one, unreadable)) return false;
  if (fs::exists(one, unreadable)) return fs::equivalent(one, other, unreadable);
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(follow_links(path)), unreadable);
  };
  return resolved(one) == resolved(other) && !unreadable;
}

void require_writable(const std::string& path) {
  struct stat status {};
  // Opening and closing a pipe would end its reader.
  if (writable_kind(path, status) != Kind::stream) const OutputFile trial(path);
}

void require_apart(std::string_view option, const std::string& output,
                   const std::vector<std::string>& others) {
  for (const std::string& other : others) {
    if (!same_file(output, other)) continue;
    throw Error(Fault::bad_input,
                fmt::format("{} would overwrite '{}', which this run also uses", option, other));
  }
}

void write_file(const std::string& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

void require_report_written() {
  std::fflush(stdout);
  if (std::ferror(stdout) == 0) return;
  std::clearerr(stdout);
  throw Error(Fault::bad_input, "cannot write the report to standard output");
}

}  // namespace cairn
