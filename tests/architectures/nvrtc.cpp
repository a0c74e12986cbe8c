#include "architectures/nvrtc.h"

#include <nvrtc.h>

#include <algorithm>

namespace matc_test {
namespace {

// The number that stands before some words in the assembler's report, or -1.
int number_before(const std::string &log, const std::string &words) {
  const size_t end = log.find(" " + words);
  if (end == std::string::npos) return -1;
  return std::stoi(log.substr(log.rfind(' ', end - 1) + 1));
}

template <class Size, class Get>
std::string text_of(nvrtcProgram program, Size size_of, Get get) {
  size_t size = 0;
  if (size_of(program, &size) != NVRTC_SUCCESS) return "";
  std::string text(size, '\0');
  get(program, text.data());
  return text;
}

}  // namespace

std::vector<std::string> kernels_in(const std::string &explanation) {
  const std::string heading = "source of stage ";
  std::vector<std::string> sources;
  for (size_t at = explanation.find(heading); at != std::string::npos;) {
    const size_t begin = explanation.find('\n', at);
    at = explanation.find(heading, begin);
    sources.push_back(explanation.substr(begin, at - begin));
  }
  return sources;
}

bool nvrtc_knows(int capability) {
  int count = 0;
  nvrtcGetNumSupportedArchs(&count);
  std::vector<int> known(static_cast<size_t>(count));
  nvrtcGetSupportedArchs(known.data());
  return std::count(known.begin(), known.end(), capability) > 0;
}

Compiled compile_kernel(const std::string &source, int capability, bool features) {
  const std::string architecture = "--gpu-architecture=sm_" + std::to_string(capability);
  const std::string folder = std::string("-I") + MATC_TEST_HELPER_FOLDER;
  std::vector<const char *> options = {architecture.c_str(),
                                       folder.c_str(),
                                       "--std=c++17",
                                       "--fmad=false",
                                       "--device-as-default-execution-space",
                                       "--ptxas-options=-v",
                                       "-DMC_TARGET_CUDA=1"};
  if (features)
    options.insert(options.end(), {"-DMC_HAS_WARP_SHUFFLE=1", "-DMC_HAS_F16_CONVERSION=1"});
  if (features) options.push_back("-DMC_HAS_F64_ATOMICS=1");
  if (features && capability >= 80) options.push_back("-DMC_HAS_BF16_CONVERSION=1");

  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  Compiled result{};
  result.succeeded = nvrtcCompileProgram(program, static_cast<int>(options.size()),
                                         options.data()) == NVRTC_SUCCESS;
  result.log = text_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  result.ptx = text_of(program, nvrtcGetPTXSize, nvrtcGetPTX);
  nvrtcDestroyProgram(&program);
  const int stored = number_before(result.log, "bytes spill stores");
  result.spilled_bytes = stored < 0 ? -1 : stored + number_before(result.log, "bytes spill loads");
  result.registers = number_before(result.log, "registers");
  return result;
}

}  // namespace matc_test
