// Compressed data, unpacked by zlib into a temporary file that the ranks of a node map together. The file is
// in TMPDIR, and is gone from there when these calls return. Both are collective.
#pragma once

#include "drivers/io/input_file.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// A file that is not in gzip's form comes back as it is.
InputFile without_gzip(const Comm& comm, const InputFile& file);

// The bare deflate stream of a zip archive's member, with the CRC-32 that it must have.
InputFile inflate_member(const Comm& comm, const InputFile& packed, std::uint32_t checksum);

}  // namespace cairn
