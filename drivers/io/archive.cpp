#include "drivers/io/archive.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <utility>

#include "drivers/io/binary_array.hpp"
#include "drivers/io/scanner.hpp"
#include "drivers/io/unpack.hpp"

namespace cairn {
namespace {

std::string_view bytes_at(const InputFile& file, Offset first, Offset count) {
  return file.part(first, count, file.name()).text();
}

Offset number_at(const InputFile& file, Offset first, int bytes, std::endian order = std::endian::little) {
  const Offset number =
      BinaryArray(file, first, 1, {NumberType::Kind::unsigned_integer, bytes, order}).integer(0);
  if (number < 0 || number > Offset{1} << 60) refuse_input(file.name(), "the archive is damaged");
  return number;
}

void add(Archive& archive, const InputFile& file, std::string_view path, Offset first, Offset bytes,
         std::optional<std::uint32_t> checksum) {
  const std::string name(path.substr(path.rfind('/') + 1));
  if (name.empty() || name.starts_with('.')) return;
  const Member member{file.part(first, bytes, fmt::format("{}, member {}", file.name(), quote(name))),
                      checksum};
  if (!archive.emplace(name, member).second && name.ends_with(".mtx")) {
    refuse_input(file.name(),
                 fmt::format("the archive holds {} twice, so unpack it and name one file", quote(name)));
  }
}

bool is_tar(const InputFile& file) { return file.size() >= 512 && bytes_at(file, 257, 5) == "ustar"; }

// In octal digits or, from 8 GiB on, in binary after a set first bit.
Offset tar_size(const InputFile& file, Offset field) {
  std::string_view digits = bytes_at(file, field, 12);
  if (digits[0] == '\x80') return number_at(file, field + 4, 8, std::endian::big);
  while (digits.starts_with(' ')) digits.remove_prefix(1);
  Offset size = -1;
  std::from_chars(digits.data(), digits.data() + digits.size(), size, 8);
  if (size < 0) refuse_input(file.name(), "the archive is damaged");
  return size;
}

// POSIX ustar: each member has a header block with its name at byte 0, its size at 124 and its type at 156.
Archive read_tar(const InputFile& file) {
  constexpr Offset block = 512;
  Archive archive;
  for (Offset at = 0; bytes_at(file, at, block)[0] != '\0';) {
    const std::string_view name = bytes_at(file, at, 100);
    const Offset size = tar_size(file, at + 124);
    const char type = file.text()[at + 156];
    if (type == '0' || type == '\0')
      add(archive, file, name.substr(0, name.find('\0')), at + block, size, {});
    at += block + ceil_div(size, block) * block;
  }
  return archive;
}

// The offsets below are those of PKWARE's APPNOTE.TXT, sections 4.3 and 4.5.3.
Offset zip_directory(const InputFile& file) {
  const std::size_t found = file.text().rfind("PK\x05\x06");
  if (found == std::string::npos) refuse_input(file.name(), "the zip archive is cut short");
  const auto end = static_cast<Offset>(found);
  const bool zip64 = end >= 20 && bytes_at(file, end - 20, 4) == "PK\x06\x07";
  return zip64 ? number_at(file, number_at(file, end - 12, 8) + 48, 8) : number_at(file, end + 16, 4);
}

// Replaces those of the unpacked size, packed size and position that did not fit in 32 bits.
void widen(const InputFile& file, Offset extra, Offset extra_end, std::array<Offset, 3>& figures) {
  for (; extra + 4 <= extra_end; extra += 4 + number_at(file, extra + 2, 2)) {
    if (number_at(file, extra, 2) != 1) continue;
    Offset next = extra + 4;
    for (Offset& figure : figures) {
      if (figure == 0xFFFFFFFF) figure = number_at(file, std::exchange(next, next + 8), 8);
    }
  }
}

Archive read_zip(const InputFile& file) {
  constexpr Offset deflated = 8;
  Archive archive;
  for (Offset at = zip_directory(file); bytes_at(file, at, 4) == "PK\x01\x02";) {
    const Offset method = number_at(file, at + 10, 2);
    if ((method != 0 && method != deflated) || number_at(file, at + 8, 2) % 2 == 1) {
      refuse_input(file.name(),
                   "this zip archive is encrypted or not packed by deflate, so unpack it with unzip");
    }
    const std::string_view name = bytes_at(file, at + 46, number_at(file, at + 28, 2));
    const Offset extra = at + 46 + std::ssize(name);
    const Offset extra_end = extra + number_at(file, at + 30, 2);
    std::array figures{number_at(file, at + 24, 4), number_at(file, at + 20, 4), number_at(file, at + 42, 4)};
    widen(file, extra, extra_end, figures);
    const Offset header = figures[2];
    const Offset data = header + 30 + number_at(file, header + 26, 2) + number_at(file, header + 28, 2);
    const auto checksum = static_cast<std::uint32_t>(number_at(file, at + 16, 4));
    add(archive, file, name, data, figures[1], method == deflated ? std::optional(checksum) : std::nullopt);
    at = extra_end + number_at(file, at + 32, 2);
  }
  return archive;
}

}  // namespace

InputFile Member::open(const Comm& comm) const {
  return checksum ? inflate_member(comm, stored, *checksum) : stored;
}

bool is_archive(const InputFile& file) { return file.text().starts_with("PK\x03\x04") || is_tar(file); }

Archive read_archive(const InputFile& file) { return is_tar(file) ? read_tar(file) : read_zip(file); }

}  // namespace cairn
