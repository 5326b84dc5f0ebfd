#include "drivers/io/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cairn/error.hpp"

namespace cairn {

struct InputFile::Mapping {
  int descriptor;
  char* start;
  std::size_t bytes;
};

InputFile::InputFile(const std::string& path) : name_(path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) refuse_input(path, std::strerror(errno));
  if (S_ISDIR(status.st_mode)) refuse_input(path, "this is a directory, not a file");
  if (!S_ISREG(status.st_mode))
    refuse_input(path, "ranks cannot share a pipe or a device; give a regular file");
  if (status.st_size == 0) refuse_input(path, "the file is empty");

  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse_input(path, std::strerror(errno));
  void* const data = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  if (data == MAP_FAILED) {
    close(descriptor);
    throw Error(cause == ENOMEM ? Fault::out_of_memory : Fault::bad_input,
                fmt::format("{}: cannot map the file: {}", path, std::strerror(cause)));
  }
  text_ = {static_cast<const char*>(data), static_cast<std::size_t>(status.st_size)};
  mapping_.reset(new Mapping{descriptor, static_cast<char*>(data), text_.size()}, [](const Mapping* mapping) {
    munmap(mapping->start, mapping->bytes);
    close(mapping->descriptor);
    delete mapping;
  });
}

bool InputFile::read(Offset first, Offset bytes, char* to) const {
  const Offset start = text_.data() - mapping_->start + first;
  for (Offset done = 0; done < bytes;) {
    const ssize_t count = pread(mapping_->descriptor, to + done, bytes - done, start + done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

InputFile InputFile::part(Offset first, Offset bytes, std::string name) const {
  if (first < 0 || bytes < 0 || first > size() || bytes > size() - first) {
    refuse_input(name_, "the file is cut short or damaged");
  }
  InputFile part = *this;
  part.name_ = std::move(name);
  part.text_ = text_.substr(first, bytes);
  return part;
}

Offset InputFile::line_start(Offset byte) const {
  byte = std::min(byte, std::ssize(text_));
  while (byte > 0 && byte < std::ssize(text_) && !ends_line(text_[byte - 1])) ++byte;
  return byte;
}

Offset InputFile::line_number(Offset byte) const {
  Offset line = 1;
  for (Offset at = 0; at < byte && at + 1 < std::ssize(text_); ++at) {
    if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n')) ++line;
  }
  return line;
}

std::string InputFile::place(Offset byte) const {
  return fmt::format("{}, line {}", name_, line_number(byte));
}

void refuse_input(const std::string& place, const std::string& cause) {
  throw Error(Fault::bad_input, fmt::format("{}: {}", place, cause));
}

}  // namespace cairn
