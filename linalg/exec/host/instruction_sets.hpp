// One binary serves login and compute nodes, so a vectorised function is compiled for several instruction
// sets, and one is chosen at load time. Such a function cannot be a template. Nor can a header declare it:
// Clang 14 would then compile it for AVX-512 alone.
#pragma once

#ifdef __x86_64__
#define CAIRN_FOR_EACH_INSTRUCTION_SET __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define CAIRN_FOR_EACH_INSTRUCTION_SET
#endif
