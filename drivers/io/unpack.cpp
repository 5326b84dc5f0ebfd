#include "drivers/io/unpack.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <optional>
#include <random>

namespace cairn {
namespace {

constexpr std::string_view gzip_mark = "\x1F\x8B";

// Of the ranks of a node, the first to come creates the file and the others find it there. The name holds
// the node's, so that nodes that share the folder neither collide nor read what another is still sending.
class SharedScratch {
 public:
  SharedScratch(const Comm& comm, std::string source) : source_(std::move(source)) {
    std::random_device random;
    const Global token = comm.max(comm.rank() == 0 ? Global{random() >> 1} << 32 | random() : 0);
    utsname system{};
    uname(&system);
    const char* const folder = std::getenv("TMPDIR");
    path_ = std::filesystem::path(folder != nullptr && *folder != '\0' ? folder : "/tmp") /
            fmt::format("cairn-{:016x}-{}", token, system.nodename);
    file_ = std::fopen(path_.c_str(), "wbx");
    if (file_ == nullptr && errno != EEXIST) refuse();
    if (file_ != nullptr) fchmod(fileno(file_), S_IRUSR | S_IWUSR);
  }
  SharedScratch(const SharedScratch&) = delete;
  SharedScratch& operator=(const SharedScratch&) = delete;
  ~SharedScratch() {
    if (file_ == nullptr) return;
    std::fclose(file_);
    std::remove(path_.c_str());
  }

  const std::filesystem::path& path() const { return path_; }
  bool mine_to_write() const { return file_ != nullptr; }
  void write(std::span<const Bytef> bytes) const {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size() || std::fflush(file_) != 0)
      refuse();
  }

 private:
  [[noreturn]] void refuse() const {
    throw Error(Fault::out_of_memory,
                fmt::format("{}: cannot unpack into {}: {}; set TMPDIR to a folder with room", source_,
                            path_.parent_path().string(), std::strerror(errno)));
  }

  std::string source_;
  std::filesystem::path path_;
  std::FILE* file_ = nullptr;
};

// With a checksum the stream is bare, and without one it is gzip's, perhaps several in a row.
void inflate_into(const SharedScratch& scratch, const InputFile& packed,
                  std::optional<std::uint32_t> checksum) {
  z_stream stream{};
  if (inflateInit2(&stream, checksum ? -MAX_WBITS : MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  std::vector<Bytef> piece(1 << 18);
  std::string_view rest = packed.text();
  uLong sum = 0;
  Offset unpacked = 0;
  for (int status = Z_OK; status != Z_STREAM_END || (!checksum && rest.starts_with(gzip_mark));) {
    if (status == Z_STREAM_END) inflateReset(&stream);
    const auto offered = static_cast<uInt>(std::min(rest.size(), piece.size()));
    stream.next_in = reinterpret_cast<const Bytef*>(rest.data());
    stream.avail_in = offered;
    stream.next_out = piece.data();
    stream.avail_out = static_cast<uInt>(piece.size());
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      refuse_input(packed.name(), status == Z_BUF_ERROR ? "the compressed data is cut short"
                                                        : "the compressed data is damaged");
    }
    rest.remove_prefix(offered - stream.avail_in);
    const std::span made = std::span(piece).first(piece.size() - stream.avail_out);
    if (checksum) sum = crc32_z(sum, made.data(), made.size());
    unpacked += std::ssize(made);
    scratch.write(made);
  }
  if (checksum && sum != *checksum) refuse_input(packed.name(), "the compressed data is damaged");
  if (unpacked == 0) refuse_input(packed.name(), "the file is empty");
}

InputFile unpack(const Comm& comm, const InputFile& packed, std::optional<std::uint32_t> checksum) {
  const SharedScratch scratch(comm, packed.name());
  comm.collectively([&] {
    if (scratch.mine_to_write()) inflate_into(scratch, packed, checksum);
  });
  const InputFile file(scratch.path());
  comm.any(false);  // The file keeps its name until every rank has mapped it.
  return file.part(0, file.size(), packed.name());
}

}  // namespace

InputFile without_gzip(const Comm& comm, const InputFile& file) {
  return file.text().starts_with(gzip_mark) ? unpack(comm, file, std::nullopt) : file;
}

InputFile inflate_member(const Comm& comm, const InputFile& packed, std::uint32_t checksum) {
  return unpack(comm, packed, checksum);
}

}  // namespace cairn
