// One system in every form that is read. make_forms.py describes it and writes the binary ones.
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "drivers/io/read.hpp"
#include "drivers/io/write.hpp"
#include "tests/io/scratch.hpp"

namespace cairn {
namespace {

using Entries = std::map<std::pair<Global, Global>, double>;
using Columns = std::vector<std::vector<double>>;

const std::vector<double> b{1.5, 0.5, -0.5, -1.5, -2.5, -3.5};
const std::vector<double> guess{0, 1, 2, 3, 4, 5};
constexpr const char* b_lines = "1.5\n0.5\n-0.5\n-1.5\n-2.5\n-3.5\n";
constexpr const char* guess_lines = "0\n1\n2\n3\n4\n5\n";

Entries six() {
  Entries A;
  for (int i = 0; i < 6; ++i) {
    A[{i, i}] = 10 + i;
    if (i > 0) A[{i, i - 1}] = -(i + 1);
    if (i < 4) A[{i, i + 2}] = -0.5;
  }
  return A;
}

// With blocks, the comment's diagonal holds the entries of the blocks on the diagonal.
std::string amgx_text(const std::string& comment, int diagonal_block = 0, int base = 1) {
  std::string lines;
  Entries A = six();
  for (const auto& [at, value] : A) {
    if (diagonal_block > 0 && at.first / diagonal_block == at.second / diagonal_block) continue;
    lines += fmt::format("{} {} {}\n", at.first + base, at.second + base, value);
  }
  std::string text = fmt::format("%%MatrixMarket matrix coordinate real general\n{}\n6 6 {}\n{}", comment,
                                 std::ranges::count(lines, '\n'), lines);
  for (int i = 0; diagonal_block > 0 && i < 6; ++i) {
    for (int j = 0; j < diagonal_block; ++j) text += fmt::format("{} ", A[{i, i - i % diagonal_block + j}]);
    if ((i + 1) % diagonal_block == 0) text += "\n";
  }
  return text;
}

class Forms : public ScratchTest {
 protected:
  static std::string form(const std::string& name) { return CAIRN_FORMS "/" + name; }

  static Entries nonzeros(const LocalRows& A) {
    Entries found;
    for (Offset i = 0; i < A.rows(); ++i) {
      for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
        EXPECT_TRUE(k == A.offsets[i] || A.columns[k - 1] < A.columns[k]);
        if (A.values[k] != 0) found[{A.first_row + i, A.columns[k]}] = A.values[k];
      }
    }
    return found;
  }
  static Entries own(const Entries& whole, const RowShare& share) {
    return {whole.lower_bound({share.first_row, 0}), whole.lower_bound({share.first_row + share.rows, 0})};
  }
  static Vectors own(const Columns& whole, const RowShare& share) {
    Vectors part;
    for (const auto& column : whole)
      part.emplace_back(column.begin() + share.first_row, column.begin() + share.first_row + share.rows);
    return part;
  }

  RowShare share() const {
    const Global first = 6 * world.rank() / world.size();
    return {6, first, 6 * (world.rank() + 1) / world.size() - first};
  }
  LoadedSystem load(const std::string& file, int block_size = 1) const {
    return read_system(world, file, {.block_size = block_size, .with_rhs = true});
  }
  void expect_system(const std::string& file, const Columns& rhs, const Entries& A = six()) const {
    SCOPED_TRACE(file);
    const LoadedSystem system = load(file);
    EXPECT_EQ(system.A.global_rows, 6);
    EXPECT_EQ(nonzeros(system.A), own(A, system.A.share()));
    EXPECT_EQ(system.b, own(rhs, system.A.share()));
  }
  void expect_vectors(const std::string& file, const Columns& expected, Role role = Role::rhs) const {
    EXPECT_EQ(read_vectors(world, file, role, share()), own(expected, share())) << contents(file);
  }
  std::string matrix_refusal(const std::string& bytes) const {
    const std::string file = save("input", bytes);
    return refusal_of([&] { load(file); });
  }
  std::string vector_refusal(const std::string& bytes, Role role = Role::rhs) const {
    const std::string file = save("input", bytes);
    return refusal_of([&] { read_vectors(world, file, role, share()); });
  }
};

TEST_F(Forms, PackedAndBinaryFilesGiveTheSystem) {
  for (const char* name :
       {"plain.mtx.gz", "two_streams.mtx.gz", "csr.npz", "csc.npz", "coo.npz", "dia.npz", "bsr.npz"}) {
    expect_system(form(name), {});
  }
  for (const char* name : {"gnu.tar.gz", "pax.tar.gz", "narrow.petsc", "wide.petsc", "zip64.npz"}) {
    expect_system(form(name), {b});
    expect_vectors(form(name), {b});
  }
  expect_vectors(form("wide.petsc"), {guess}, Role::guess);
  expect_vectors(form("b.npy"), {b});
  expect_vectors(form("by_rows.npy"), {b, guess});
  expect_vectors(form("by_columns.npy"), {b, guess});
}

TEST_F(Forms, UnpackingLeavesNothingBehindAndSaysWhereItLacksRoom) {
  const char* const before = std::getenv("TMPDIR");
  const std::string restored = before != nullptr ? before : "/tmp";
  setenv("TMPDIR", folder.c_str(), 1);
  load(form("gnu.tar.gz"));
  EXPECT_TRUE(mentions(matrix_refusal(contents(form("gnu.tar.gz")).substr(0, 200)), {"cut short"}));
  on_rank_0([&] { EXPECT_EQ(files_in_folder(), 1); });
  setenv("TMPDIR", path("absent").c_str(), 1);
  EXPECT_TRUE(mentions(refusal_of([&] { load(form("gnu.tar.gz")); }), {"absent", "TMPDIR"}));
  setenv("TMPDIR", restored.c_str(), 1);
}

TEST_F(Forms, AmgxDumpsGiveTheirDiagonalVectorsAndBlockSize) {
  const std::string counted = fmt::format("6\n{}6\n{}", b_lines, guess_lines);
  const std::string file = save("A", amgx_text("%%NVAMG 1 1 sorted rhs solution") + counted);
  expect_system(file, {b});
  expect_vectors(file, {guess}, Role::guess);
  expect_system(save("A", amgx_text("%%AMGX rhs base0", 0, 0) + "% b\n" + b_lines), {b});
  expect_system(save("A", amgx_text("%%AMGX 1 diagonal solution", 1) + guess_lines), {});
  expect_system(save("A", amgx_text("%%NVAMG 3 3 diagonal rhs solution", 3) + counted), {b});
  EXPECT_EQ(load(path("A"), 0).hints.block_size, 3);
  EXPECT_EQ(load(path("A"), 2).hints.block_size, 2);

  const std::string banner = "%%MatrixMarket matrix coordinate real general symmetric\n";
  const std::string lower = "1 1 4\n2 2 4\n3 3 4\n4 4 4\n5 5 4\n6 6 4\n2 1 -1\n";
  Entries mirrored{{{0, 1}, -1}, {{1, 0}, -1}};
  for (int i = 0; i < 6; ++i) mirrored[{i, i}] = 4;
  expect_system(save("A", banner + "6 6 7\n" + lower), {}, mirrored);
  expect_system(save("A", banner + "%%AMGX 2\n6 6 8\n1 2 -1\n" + lower), {}, mirrored);

  EXPECT_TRUE(
      mentions(matrix_refusal(amgx_text("%%AMGX rhs solution") + b_lines), {"promises 12", "there are 6"}));
  EXPECT_TRUE(mentions(matrix_refusal(amgx_text("%%AMGX rhs") + "5\n" + b_lines), {"promises 6"}));
  EXPECT_TRUE(mentions(matrix_refusal(amgx_text("%%AMGX 2 3")), {"line 2", "square"}));
  EXPECT_TRUE(mentions(vector_refusal(amgx_text("%%AMGX rhs") + b_lines, Role::guess), {"no guess"}));
}

TEST_F(Forms, BareNumbersAreAVectorOrATable) {
  const std::string lines = b_lines;
  for (const std::string& text : {lines, "6\n" + lines, "\xEF\xBB\xBF# b\r\n6.0\r\n" + lines,
                                  std::string("1.5 .5 -.5 -1.5\n-2.5D0\t-3.5")}) {
    expect_vectors(save("b", text), {b});
  }
  const std::string table = "1.5 0\n0.5 1\n-0.5 2\n-1.5 3\n-2.5 4\n-3.5 5\n";
  expect_vectors(save("b", table), {b, guess});
  expect_vectors(save("b", "6\n" + table), {b, guess});
  expect_vectors(save("b", "6\n5\n4\n3\n2\n1\n"), {{6, 5, 4, 3, 2, 1}});

  EXPECT_TRUE(mentions(vector_refusal("6\n" + lines.substr(4)), {"count of 6", "6.0"}));
  EXPECT_TRUE(mentions(vector_refusal(lines + "7\n"), {"7 rows", "has 6"}));
  EXPECT_TRUE(mentions(vector_refusal("6 1\n" + lines), {"line 2", "banner"}));
  EXPECT_TRUE(mentions(vector_refusal("1 9\n2 9\n3 9\n4 9\n5 9\n6 9\n"), {"row numbers"}));
  EXPECT_TRUE(mentions(vector_refusal("1\n2\n3\n4\n5\n6,5\n"), {"line 6", "with a point"}));
}

TEST_F(Forms, WhatIsWrittenForPetscIsItsFormAndReadsBack) {
  const LoadedSystem system = load(form("csr.npz"));
  const RowShare rows = system.A.share();
  write_petsc_system(world, path("A.petsc"), system.A, own(Columns{b}, rows));
  write_vectors(world, path("x.petsc"), own(Columns{guess}, rows));
  EXPECT_EQ(contents(path("A.petsc")) + contents(path("x.petsc")), contents(form("narrow.petsc")));

  write_petsc_system(world, path("A.petsc"), system.A, own(Columns{b, guess}, rows));
  expect_system(path("A.petsc"), {b, guess});
  write_vectors(world, path("x.petsc"), own(Columns{guess, b}, rows));
  expect_vectors(path("x.petsc"), {guess, b});
  write_vectors(world, path("x.npy"), own(Columns{guess, b}, rows));
  expect_vectors(path("x.npy"), {guess, b});
  save("A.petsc.info", "-vecload_block_size 1\n-matload_block_size 3\n");
  EXPECT_EQ(load(path("A.petsc"), 0).hints.block_size, 3);
}

TEST_F(Forms, AnArrayOfSeveralPiecesIsReadWhole) {
  constexpr Global rows = 400'001;
  const Offset own_rows = world.rank() == 0 ? rows : 0;
  Vectors counting{Array<double>(own_rows)};
  std::iota(counting[0].begin(), counting[0].end(), 0.5);
  write_vectors(world, path("x.petsc"), counting);
  const int threads = omp_get_max_threads();
  omp_set_num_threads(3);
  EXPECT_TRUE(read_vectors(world, path("x.petsc"), Role::rhs, {rows, rows - own_rows, own_rows}) == counting);
  omp_set_num_threads(threads);
}

TEST_F(Forms, OtherFormsAreNamedWithTheWayToConvertThem) {
  const std::string matrix = contents(form("narrow.petsc")).substr(0, 4 * (4 + 6 + 15) + 8 * 15);
  EXPECT_TRUE(mentions(matrix_refusal(matrix + std::string(120, '\0')), {"PETSc", "complex"}));
  EXPECT_TRUE(mentions(matrix_refusal(matrix.substr(0, matrix.size() - 60)), {"PETSc", "single-precision"}));
  EXPECT_TRUE(mentions(vector_refusal(matrix), {"no right-hand side"}));
  const std::vector<std::pair<std::string, std::vector<std::string>>> forms{
      {"BZh91AY", {"bzip2", "bunzip2"}},
      {"%%NVAMGBinary\n", {"AmgX", "matrix_writer"}},
      {"MATLAB 5.0 MAT-file", {"MATLAB", "loadmat"}},
      {"Mat Object: 1 MPI process\n", {"PETSc", "-ksp_view_mat binary"}},
      {"A title\n 5 1 1 3 0\nRSA 6 6 15 0\n", {"Harwell-Boeing", "hb_read"}},
      {contents(form("by_rows.npy")), {"NumPy", "save_npz"}},
      {"1 1 4.0\n2 2 4.0\n", {"ROWS COLUMNS ENTRIES"}}};
  for (const auto& [bytes, names] : forms) EXPECT_TRUE(mentions(matrix_refusal(bytes), names));
}

// Each ends in the same system, or in one refusal on all ranks that names the file.
TEST_F(Forms, AFileThatIsCutShortIsNeverMisread) {
  std::mt19937 random(1);
  for (const char* name :
       {"two_streams.mtx.gz", "pax.tar.gz", "narrow.petsc", "wide.petsc", "csr.npz", "zip64.npz"}) {
    const std::string whole = contents(form(name));
    for (int trial = 0; trial < 12; ++trial) {
      const std::string file = save("cut", whole.substr(0, random() % whole.size()));
      const std::string refusal = refusal_of([&] {
        const LocalRows A = load(file).A;
        EXPECT_EQ(nonzeros(A), own(six(), A.share())) << name;
      });
      EXPECT_TRUE(refusal == "no refusal" || refusal.starts_with(file)) << refusal;
    }
  }
}

TEST_F(Forms, ADamagedFileIsRefusedOrGivesASoundMatrix) {
  std::vector<std::string> seeds{amgx_text("%%NVAMG 2 2 diagonal rhs", 2) + b_lines};
  for (const char* name :
       {"narrow.petsc", "wide.petsc", "csc.npz", "coo.npz", "dia.npz", "bsr.npz", "zip64.npz"}) {
    seeds.push_back(contents(form(name)));
  }
  std::mt19937 random(2);
  int refused = 0;
  const int trials = world.size() == 1 ? 1600 : 80;
  for (int trial = 0; trial < trials; ++trial) {
    std::string bytes = seeds[trial % seeds.size()];
    for (int k = 0; k <= trial % 3; ++k)
      bytes[random() % bytes.size()] =
          "\0\1\7\x7F\xFF"
          "09"[random() % 7];
    const std::string file = save("damaged", bytes);
    const std::string refusal = refusal_of([&] {
      const LocalRows A = load(file).A;
      for (const auto& [at, value] : nonzeros(A))
        EXPECT_TRUE(at.second >= 0 && at.second < A.global_rows && std::isfinite(value));
    });
    refused += static_cast<int>(refusal != "no refusal");
    EXPECT_TRUE(refusal == "no refusal" || refusal.starts_with(file)) << trial << ": " << refusal;
  }
  EXPECT_GT(refused, trials / 4);
}

}  // namespace
}  // namespace cairn
