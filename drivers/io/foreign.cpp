#include "drivers/io/foreign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "drivers/io/scanner.hpp"

namespace cairn {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t at;
  std::string_view bytes;
  std::string_view advice;
};

constexpr std::string_view utf_16 = "this is UTF-16 text, so save it as UTF-8";
constexpr std::string_view petsc_text =
    "this is PETSc's text form, so write the binary one, as with -ksp_view_mat binary -ksp_view_rhs binary";

constexpr auto signatures = std::to_array<Signature>(
    {{0, "\x1F\x8B", "this is a gzip file inside another packing, so unpack it first"},
     {257, "ustar", "this is a tar archive, so unpack it or end its name in .tar"},
     {0, "PK\x03\x04", "this is a zip archive, so unpack it or end its name in .zip"},
     {0, "BZh", "this is a bzip2 file, so unpack it with bunzip2"},
     {1, "7zXZ", "this is an xz file, so unpack it with unxz"},
     {0, "\x28\xB5\x2F\xFD", "this is a Zstandard file, so unpack it with unzstd"},
     {0, "7z\xBC\xAF", "this is a 7-Zip archive, so unpack it with 7z x"},
     {0, "\xFF\xFE", utf_16},
     {0, "\xFE\xFF", utf_16},
     {0, "\x01\0\0\0\0\0\0\0"sv,
      "hypre's binary IJ form is not read, so write text with HYPRE_IJMatrixPrint"},
     {0, "%%NVAMGBinary", "this is AmgX's binary form, so write the system with matrix_writer=matrixmarket"},
     {0, "%%MatrixNVAMG",
      "this is an older form of AmgX, so load it there and write it with AMGX_write_system"},
     {0, "MATLAB 5.0", "this is a MATLAB file, so convert it with scipy.io.loadmat and scipy.io.mmwrite"},
     {0, "MATLAB 7.3",
      "this is a MATLAB 7.3 file, so save it with -v7, and convert that with scipy.io.loadmat and "
      "scipy.io.mmwrite"},
     {0, "\x89HDF", "this is an HDF5 file, so read it with h5py and write it with scipy.sparse.save_npz"},
     {0, "\x93NUMPY",
      "this is a dense NumPy array, so save it with scipy.sparse.save_npz(name, scipy.sparse.csr_matrix(A))"},
     {0, "Mat Object:", petsc_text},
     {0, "Vec Object:", petsc_text},
     {0, "%Mat Object:", petsc_text},
     {0, "%Vec Object:", petsc_text},
     {0, "version https://git-lfs", "this is a Git LFS pointer, so fetch the file with git lfs pull"},
     {0, "<!DOCTYPE", "this is a web page, so download the file itself"}});

// Its third line begins with the type: real, complex, integer or pattern; the symmetry; assembled or not.
bool is_harwell_boeing(const InputFile& file) {
  const Offset third_line = file.line_start(file.line_start(1) + 1);
  std::string type(Scanner(file, third_line, file.size()).word());
  std::ranges::transform(type, type.begin(), [](unsigned char c) { return std::tolower(c); });
  return type.size() == 3 && "rcip"sv.find(type[0]) != std::string::npos &&
         "suhzr"sv.find(type[1]) != std::string::npos && (type[2] == 'a' || type[2] == 'e');
}

}  // namespace

void refuse_foreign(const InputFile& file) {
  const auto refuse = [&](std::string_view advice) {
    refuse_input(file.place(0), fmt::format("no Matrix Market banner; {}", advice));
  };
  for (const auto& [at, bytes, advice] : signatures) {
    if (file.text().size() > at && file.text().substr(at).starts_with(bytes)) refuse(advice);
  }
  if (is_harwell_boeing(file)) {
    refuse(
        "this is a Harwell-Boeing or Rutherford-Boeing file, so take its Matrix Market version, or convert "
        "it "
        "with scipy.io.hb_read and scipy.io.mmwrite");
  }
  Scanner scanner(file);
  scanner.skip_space();
  const std::string_view found = scanner.word();
  const bool numbers = !found.empty() && std::isdigit(static_cast<unsigned char>(found[0])) != 0;
  scanner.refuse(fmt::format(
      "no Matrix Market banner; expected a line like '%%MatrixMarket matrix coordinate real general', found "
      "{}{}",
      quote(found),
      numbers ? "; before lines of row, column and value, put that line and then 'ROWS COLUMNS ENTRIES'"
              : ""));
}

}  // namespace cairn
