#include "drivers/amg2023/amg2023.hpp"

int main(int argc, char** argv) { return cairn::run_program(argc, argv, "amg2023", cairn::amg2023::run); }
