// Output files that appear whole or not at all, and never in place of an input. Nothing here is collective.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cairn {

// Writes beside `path` and renames at commit, so an earlier file survives any failure. A terminal,
// pipe or device is written in place. Throws Error with the path and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void commit();

 private:
  std::string path_;
  std::string target_;  // The path with links followed.
  std::string draft_;   // Empty when writing in place, and after commit.
  int descriptor_ = -1;
};

// While one lives, this process refuses to write these files under any name, links included. A path
// that does not exist is kept free. Throws Error if standard output already goes to one of them.
class ProtectedInputs {
 public:
  explicit ProtectedInputs(const std::vector<std::string>& paths);
  ProtectedInputs(const ProtectedInputs&) = delete;
  ProtectedInputs& operator=(const ProtectedInputs&) = delete;
  ~ProtectedInputs();

 private:
  std::size_t earlier_;  // The number of paths that outer objects protect.
};

// Whether writing one path would change what the other holds. Terminals and devices hold nothing.
bool same_file(const std::string& one, const std::string& other);

// Throws now what writing `path` would throw later. Leaves nothing behind.
void require_writable(const std::string& path);

// Throws if `output`, which `option` names, is the same file as one of the others.
void require_apart(std::string_view option, const std::string& output,
                   const std::vector<std::string>& others);

void write_file(const std::string& path, std::string_view text);

// Flushes standard output, and throws if anything that was printed since the last call was lost.
void require_report_written();

}  // namespace cairn
