#include "drivers/cairn/convert.hpp"

#include <fmt/format.h>

#include <memory>

#include "drivers/cli/matrix_arguments.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/program.hpp"
#include "drivers/common/room.hpp"
#include "drivers/io/write.hpp"

namespace cairn {
namespace {

constexpr const char* convert_examples = R"(Examples:
  cairn convert --matrix A.mtx.gz --rhs b.txt --out system.petsc
  mpirun -np 4 cairn convert --problem reservoir --size 100 --out reservoir.petsc

Exit status: 0 written, 2 bad input or usage, 3 out of memory.)";

struct ConvertArguments {
  MatrixArguments matrix;
  std::string rhs;
  std::string out;
};

int run_convert(const Comm& world, const ConvertArguments& given) {
  const std::string source = given.matrix.describe(world.size());
  if (given.out.ends_with(".mtx") || given.out.ends_with(".npz") || given.out.ends_with(".gz")) {
    throw Error(
        Fault::bad_input,
        fmt::format("only PETSc's binary form is written, and '{}' is a name for another", given.out));
  }
  const Options options = Options().set("device", "cpu");
  Console console(world);
  console.progress("loading the matrix");
  LoadedSystem system = given.matrix.path().empty() ? LoadedSystem{given.matrix.load(world, options).A}
                                                    : given.matrix.read(world, options, given.rhs.empty());
  if (!given.rhs.empty())
    system.b = read_vectors(world, given.rhs, Role::rhs, system.A.share(), room_for_vectors(world));
  console.progress("writing");
  write_petsc_system(world, given.out, system.A, system.b);
  const Offset entries = world.sum(system.A.entries());
  console.print(fmt::format("Matrix    {}\nWritten   {}: {} rows, {} nonzeros, {} right-hand side{}\n",
                            source, given.out, system.A.global_rows, entries, system.b.size(),
                            system.b.size() == 1 ? "" : "s"));
  if (system.hints.block_size > 1) {
    console.print(fmt::format("Note      the block size {} is not written\n", system.hints.block_size));
  }
  return exit_status::success;
}

}  // namespace

Command convert_command() {
  const auto given = std::make_shared<ConvertArguments>();
  Command command{.name = "convert",
                  .summary = "Write a matrix and its right-hand side in PETSc's binary form",
                  .examples = convert_examples,
                  .arguments = {{.name = "--out",
                                 .target = &given->out,
                                 .help = "The file to write",
                                 .value_name = "FILE",
                                 .required = true}},
                  .run = [given](const Comm& world) { return run_convert(world, *given); }};
  given->matrix.add_without_hints_to(command);
  command.arguments.push_back(
      {"--rhs", &given->rhs, "b (default: the matrix file's, or none)", "FILE", "Problem"});
  return command;
}

}  // namespace cairn
