#include "drivers/cairn/commands.hpp"
#include "drivers/common/program.hpp"

int main(int argc, char** argv) { return cairn::run_program(argc, argv, "cairn", cairn::run_cairn); }
