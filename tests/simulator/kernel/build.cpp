#include "build.h"

#include <dlfcn.h>
#include <link.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <functional>

#include "../report.h"
#include "../settings.h"
#include "embedded.h"
#include "ptx.h"

namespace simulator {
namespace {

using Words = std::vector<std::string>;

bool starts_with(const std::string &text, const char *prefix) { return text.rfind(prefix, 0) == 0; }

// The prelude makes `__shared__` mean `static`, which clashes with a stated storage class. Every
// `extern` array is also given the name of the one dynamic area.
std::string rewrite_shared_declarations(std::string text) {
  const std::string keyword = "__shared__";
  for (size_t at = text.find(keyword); at != std::string::npos; at = text.find(keyword, at + 1)) {
    const size_t start = text.find_last_of(";{}\n", at) + 1;
    const std::string before = text.substr(start, at - start);
    const size_t end = text.find(';', at);
    if (before.find("//") != std::string::npos || end == std::string::npos) continue;
    if (before.find("extern ") != std::string::npos) {
      text.insert(end, " asm(\"matc_simulator_dynamic_shared\")");
      text.erase(at, keyword.size());
    } else if (before.find("static ") != std::string::npos) {
      text.replace(at, keyword.size(), "__attribute__((used))");
    }
  }
  return text;
}

Words compiler_command(const Words &nvrtc_options) {
  Words command = {settings().compiler, "-xc++", "-std=c++17", "-O1", "-w", "-pipe", "-undef",
                   "-nostdinc", "-nostdlib", "-shared", "-fPIC", "-fno-plt", "-fvisibility=hidden",
                   "-fno-exceptions", "-fno-asynchronous-unwind-tables", "-fno-stack-protector",
                   "-fno-math-errno", "-fno-strict-aliasing", "-fwrapv", "-fno-use-linker-plugin",
                   // Only for the calls that these insert; checks.cpp stands in for their runtimes.
                   "-fsanitize=thread,alignment,bounds,integer-divide-by-zero",
                   "-fno-sanitize-recover=all", "--param=tsan-instrument-func-entry-exit=0",
                   "-D__CUDA_ARCH__=" + std::to_string(settings().architecture * 10)};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("fma")) command.emplace_back("-mfma");
#endif
  bool contract = true;
  for (const std::string &option : nvrtc_options) {
    if (option == "--fmad=false" || option == "-fmad=false") contract = false;
    if (option == "--fmad=true" || option == "-fmad=true") contract = true;
    if (starts_with(option, "-D") || starts_with(option, "-U")) command.push_back(option);
    if (starts_with(option, "--define-macro=")) {
      command.push_back("-D" + option.substr(option.find('=') + 1));
    }
  }
  // Contraction is among the optimisations that -O1 leaves out.
  if (contract) command.emplace_back("-fexpensive-optimizations");
  command.emplace_back(contract ? "-ffp-contract=fast" : "-ffp-contract=off");
  return command;
}

// Two unrelated 64-bit hashes.
std::string content_hash(std::string text, const Words &command) {
  for (const std::string &word : command) text += '\0' + word;
  uint64_t fowler_noll_vo = 0xcbf29ce484222325;
  for (const char byte : text) {
    fowler_noll_vo = (fowler_noll_vo ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  char digits[33];
  std::snprintf(digits, sizeof digits, "%016zx%016zx", std::hash<std::string>()(text),
                static_cast<size_t>(fowler_noll_vo));
  return digits;
}

void make_folders(const std::string &path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), 0777);
  }
}

[[noreturn]] void fail_on(const char *action, const std::string &path, int error) {
  fail(CUDA_ERROR_UNKNOWN, "cannot %s %s: %s", action, path.c_str(), std::strerror(error));
}

// Files appear under their final names whole, or not at all.
void publish(const std::string &temporary, const std::string &path) {
  if (std::rename(temporary.c_str(), path.c_str()) != 0) fail_on("write", path, errno);
}

void write_file(const std::string &path, const std::string &text) {
  FILE *file = std::fopen(path.c_str(), "we");
  if (file == nullptr) fail_on("write", path, errno);
  const bool complete = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) != 0 || !complete) fail_on("write", path, errno);
}

bool succeeds(Words command) {
  std::vector<char *> words;
  for (std::string &word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ);
  if (error != 0) fail_on("run", command[0], error);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

// Writes the source, and makes the output from it unless that is there already.
void compile(const std::string &text, Words command, const std::string &source,
             const Words &libraries, const std::string &output) {
  if (access(output.c_str(), R_OK) == 0) return;
  make_folders(settings().cache_folder);
  const std::string temporary = output + "." + std::to_string(gettid()) + ".tmp";
  write_file(temporary, text);
  publish(temporary, source);
  command.insert(command.end(), {source, "-o", temporary});
  command.insert(command.end(), libraries.begin(), libraries.end());
  if (!succeeds(command)) {
    fail(CUDA_ERROR_NOT_SUPPORTED, "%s does not build for the host; see the errors above",
         source.c_str());
  }
  publish(temporary, output);
}

// Each kernel's file has the prelude too, so that it stands alone. The guard skips that copy.
std::string guarded_prelude() {
  return std::string("#ifndef MATC_SIMULATOR_PRELUDE\n#define MATC_SIMULATOR_PRELUDE\n") +
         prelude_text + "#endif\n";
}

// Returns the header's path. g++ finds the precompiled form beside it.
std::string precompile_prelude(Words command) {
  const std::string text = guarded_prelude();
  std::string header = settings().cache_folder + "/" + content_hash(text, command) + ".h";
  command.emplace_back("-xc++-header");
  compile(text, command, header, {}, header + ".gch");
  return header;
}

// The library's only zero-initialised variables are the kernel's `__shared__` ones.
void find_ranges(HostKernel &kernel, const void *symbol) {
  Dl_info library{};
  dladdr(symbol, &library);
  const auto base = reinterpret_cast<uintptr_t>(library.dli_fbase);
  const auto *header = static_cast<const ElfW(Ehdr) *>(library.dli_fbase);
  const auto *segments = reinterpret_cast<const ElfW(Phdr) *>(base + header->e_phoff);
  for (size_t i = 0; i < header->e_phnum; ++i) {
    const ElfW(Phdr) &segment = segments[i];
    if (segment.p_type != PT_LOAD) continue;
    kernel.image = {base, segment.p_vaddr + segment.p_memsz};
    kernel.static_shared = {base + segment.p_vaddr + segment.p_filesz,
                            segment.p_memsz - segment.p_filesz};
  }
}

// What entry.cuh exports.
struct Entry {
  void (*run_thread)(const void *const *arguments);
  const unsigned *parameters;
};

std::shared_ptr<const HostKernel> load(const std::string &stem) {
  void *library = dlopen((stem + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail(CUDA_ERROR_NOT_SUPPORTED, "%s", dlerror());
  auto kernel = std::make_shared<HostKernel>();
  kernel->library.reset(library, dlclose);
  kernel->source_path = stem + ".cu";
  const auto &entry = required(static_cast<const Entry *>(dlsym(library, "matc_simulator_entry")));
  kernel->run_thread = entry.run_thread;
  for (const unsigned *code = entry.parameters; *code != 0; ++code) {
    const size_t size = *code / 4;
    kernel->parameters.push_back(
        {static_cast<Parameter::Kind>(*code % 4), size, kernel->argument_bytes});
    kernel->argument_bytes += (size + 15) / 16 * 16;
  }
  find_ranges(*kernel, &entry);
  return kernel;
}

}  // namespace

std::shared_ptr<const HostKernel> build_kernel(const Source &source, const std::string &name) {
  const std::string text = guarded_prelude() +
                           rewrite_shared_declarations(rewrite_inline_ptx(source.text)) +
                           "\n#define MATC_SIMULATOR_KERNEL " + name + entry_text;
  Words command = compiler_command(source.options);
  const std::string stem = settings().cache_folder + "/" + content_hash(text, command);
  command.insert(command.end(), {"-include", precompile_prelude(command)});
  // Linking against the stand-in driver binds the checks, and brings in the C math library.
  compile(text, command, stem + ".cu", {"-xnone", settings().library_path}, stem + ".so");
  return load(stem);
}

}  // namespace simulator
