#include "drivers/amg2006/amg2006.hpp"

int main(int argc, char** argv) { return cairn::run_program(argc, argv, "amg2006", cairn::amg2006::run); }
