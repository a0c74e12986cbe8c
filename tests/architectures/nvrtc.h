// Compiles the kernels that mc_explain shows, and says what the compiler made of them.
#ifndef MATC_TESTS_ARCHITECTURES_NVRTC_H
#define MATC_TESTS_ARCHITECTURES_NVRTC_H

#include <string>
#include <vector>

namespace matc_test {

struct Compiled {
  bool succeeded;
  std::string log, ptx;
  int spilled_bytes;  // stored and loaded; -1 if the assembler did not say
  int registers;
};

std::vector<std::string> kernels_in(const std::string &explanation);
bool nvrtc_knows(int capability);
// With every feature that such a GPU has, or with none.
Compiled compile_kernel(const std::string &source, int capability, bool features = true);

}  // namespace matc_test

#endif
