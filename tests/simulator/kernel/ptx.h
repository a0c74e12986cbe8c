// Inline PTX, which g++ cannot assemble.
#pragma once

#include <string>

namespace simulator {

// Replaces each statement of the form `asm("a.b.c %0, %1;" : "=h"(x) : "f"(y))`, with one
// instruction and its operands in order, by a call of its twin in ptx.cuh: `a_b_c((x), (y))`.
// Lines keep their numbers. Other statements, and those without a twin, then fail to build.
std::string rewrite_inline_ptx(std::string text);

}  // namespace simulator
