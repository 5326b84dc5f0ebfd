// The tables of contents of tar and zip archives.
#pragma once

#include <map>
#include <optional>

#include "drivers/io/input_file.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

struct Member {
  InputFile stored;
  std::optional<std::uint32_t> checksum;  // Set if the member is deflated.

  // Collective.
  InputFile open(const Comm& comm) const;
};

// By name, without folders. Hidden files are left out.
using Archive = std::map<std::string, Member>;

bool is_archive(const InputFile& file);
Archive read_archive(const InputFile& file);

}  // namespace cairn
