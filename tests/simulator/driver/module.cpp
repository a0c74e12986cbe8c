// The entry points that load and launch kernels.
#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

#include "../cubin.h"
#include "../kernel/build.h"
#include "../kernel/grid.h"
#include "../settings.h"
#include "call.h"
#include "device.h"
#include "memory.h"

namespace simulator {
namespace {

struct Module {
  Context *context;
  Cubin cubin;
  std::map<std::string, CUfunction> functions;
};

struct Function {
  Context *context;
  KernelResources resources;
  size_t max_dynamic_shared_bytes;
  std::shared_ptr<const HostKernel> kernel;
  std::shared_ptr<int> code = std::make_shared<int>();  // It goes with the module.
};

auto &modules = *new HandleTable<CUmodule, Module>("module");
auto &functions = *new HandleTable<CUfunction, Function>("function");

// Registers are given out by the warp, eight to a thread at a time.
unsigned threads_that_fit(const KernelResources &resources) {
  const unsigned registers = std::max(8U, (resources.registers + 7) / 8 * 8);
  return limits::registers / registers / 32 * 32;
}

void check_shape(const Function &function, const LaunchShape &shape) {
  const Extent &grid = shape.grid;
  const Extent &block = shape.block;
  if (grid.count() == 0 || grid.x > limits::grid_x ||
      std::max(grid.y, grid.z) > limits::grid_y_and_z) {
    fail(CUDA_ERROR_INVALID_VALUE, "a grid of %u x %u x %u blocks", grid.x, grid.y, grid.z);
  }
  if (block.count() == 0 || std::max(block.x, block.y) > limits::block_threads ||
      block.z > limits::block_z || block.count() > function.resources.max_threads) {
    fail(CUDA_ERROR_INVALID_VALUE, "a block of %u x %u x %u threads, for a kernel that allows %u",
         block.x, block.y, block.z, function.resources.max_threads);
  }
  if (block.count() > threads_that_fit(function.resources)) {
    fail(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "%zu threads with %u registers each", block.count(),
         function.resources.registers);
  }
  if (shape.dynamic_shared_bytes > function.max_dynamic_shared_bytes) {
    fail(CUDA_ERROR_INVALID_VALUE, "%zu bytes of dynamic shared memory, where %zu are allowed",
         shape.dynamic_shared_bytes, function.max_dynamic_shared_bytes);
  }
}

// A launch with its arguments copied, and their addresses replaced by where the bytes are kept.
class Launch {
 public:
  Launch(const Function &function, const LaunchShape &shape, void **arguments)
      : code_(function.code),
        kernel_(function.kernel),
        shape_(shape),
        arguments_(kernel_->argument_bytes, '\0') {
    for (size_t i = 0; i < kernel_->parameters.size(); ++i) {
      const Parameter &parameter = kernel_->parameters[i];
      if (arguments == nullptr || arguments[i] == nullptr) {
        fail(CUDA_ERROR_INVALID_VALUE, "argument %zu is missing", i);
      }
      char *value = &arguments_[parameter.offset];
      std::memcpy(value, arguments[i], parameter.size);
      if (parameter.kind == Parameter::number) continue;
      for (size_t at = 0; at + sizeof(void *) <= parameter.size; at += sizeof(void *)) {
        translate(value + at, i, *function.context);
      }
    }
  }

  void operator()(const Moment &moment) const {
    if (bad_argument_) throw Failure(*bad_argument_);
    if (code_.expired()) fail(CUDA_ERROR_LAUNCH_FAILED, "its module was unloaded before it ran");
    std::vector<Buffer> buffers;
    buffers.reserve(allocations_.size());
    for (const auto &allocation : allocations_) {
      buffers.push_back({bytes_at(*allocation, moment), allocation->size, {}, {}});
    }
    run_grid(*kernel_, shape_, arguments_.data(), buffers);
    for (size_t i = 0; i < buffers.size(); ++i) {
      const Buffer &buffer = buffers[i];
      record_use({allocations_[i], buffer.read.begin, buffer.read.size()}, Access::read, moment);
      record_use({allocations_[i], buffer.written.begin, buffer.written.size()}, Access::write,
                 moment);
    }
  }

 private:
  void translate(char *word, size_t index, const Context &context) {
    CUdeviceptr address = 0;
    std::memcpy(&address, word, sizeof address);
    // A word of a struct is taken for a pointer only if it points into an allocation.
    const bool is_pointer = kernel_->parameters[index].kind == Parameter::pointer;
    if (is_pointer ? address == 0 : find_allocation(address) == nullptr) return;
    try {
      const std::string noun = "argument " + std::to_string(index);
      const Span span = find_span(address, 0, noun.c_str(), CUDA_ERROR_ILLEGAL_ADDRESS, &context);
      const char *bytes = span.allocation->bytes + span.offset;
      std::memcpy(word, &bytes, sizeof bytes);
      if (std::find(allocations_.begin(), allocations_.end(), span.allocation) ==
          allocations_.end()) {
        allocations_.push_back(span.allocation);
      }
    } catch (const Failure &failure) {
      // A GPU accepts the launch, and faults when the kernel runs.
      if (!bad_argument_) bad_argument_ = failure;
    }
  }

  std::weak_ptr<int> code_;
  std::shared_ptr<const HostKernel> kernel_;
  LaunchShape shape_;
  std::string arguments_;
  std::vector<std::shared_ptr<Allocation>> allocations_;
  std::optional<Failure> bad_argument_;
};

// Lets other threads use the driver during a build.
struct Unlocked {
  Unlocked() { driver_mutex.unlock(); }
  ~Unlocked() { driver_mutex.lock(); }
};

CUfunction load_function(CUmodule handle, const std::string &name) {
  const Cubin cubin = modules.at(handle).cubin;
  const auto found = cubin.kernels.find(name);
  if (found == cubin.kernels.end())
    fail(CUDA_ERROR_NOT_FOUND, "no kernel is named %s", name.c_str());
  std::shared_ptr<const HostKernel> kernel;
  {
    const Unlocked unlocked;
    kernel = build_kernel(cubin.source, name);
  }
  const KernelResources &resources = found->second;
  return functions.add({modules.at(handle).context, resources,
                        limits::default_shared_bytes - resources.shared_bytes, kernel});
}

}  // namespace

void destroy_modules(const Context &context) {
  modules.remove_if([&](const Module &module) { return module.context == &context; });
  functions.remove_if([&](const Function &function) { return function.context == &context; });
}

}  // namespace simulator

using namespace simulator;

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return driver_call(__func__, [&] {
    CUmodule &handle = required(module);
    Context &context = current_context();
    std::optional<Cubin> cubin = read_cubin(&required(static_cast<const char *>(image)));
    if (!cubin) fail(CUDA_ERROR_INVALID_IMAGE, "the image is not a CUBIN");
    const int device = settings().architecture;
    if (cubin->architecture / 10 != device / 10 || cubin->architecture > device) {
      fail(CUDA_ERROR_NO_BINARY_FOR_GPU, "the CUBIN is for sm_%d, and the device is sm_%d",
           cubin->architecture, device);
    }
    if (cubin->source.text.empty()) {
      fail(CUDA_ERROR_INVALID_IMAGE,
           "the CUBIN was compiled outside the simulator, so its source is unknown; give simulated "
           "runs their own MATC_CACHE_DIR");
    }
    handle = modules.add({&context, std::move(*cubin), {}});
  });
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
  return driver_call(__func__, [&] {
    CUfunction &handle = required(hfunc);
    require_current(*modules.at(hmod).context, "module");
    if (modules.at(hmod).functions.count(&required(name)) == 0) {
      CUfunction loaded = load_function(hmod, name);
      if (!modules.at(hmod).functions.emplace(name, loaded).second) functions.remove(loaded);
    }
    handle = modules.at(hmod).functions[name];
  });
}

CUresult cuModuleUnload(CUmodule hmod) {
  return driver_call(__func__, [&] {
    const Module &module = modules.at(hmod);
    require_current(*module.context, "module");
    for (const auto &entry : module.functions) functions.remove(entry.second);
    modules.remove(hmod);
  });
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
  return driver_call(__func__, [&] {
    const Function &function = functions.at(hfunc);
    const KernelResources &resources = function.resources;
    size_t value = 0;
    switch (attrib) {
      case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        value = std::min(resources.max_threads, threads_that_fit(resources));
        break;
      case CU_FUNC_ATTRIBUTE_NUM_REGS: value = resources.registers; break;
      case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: value = resources.shared_bytes; break;
      case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        value = function.max_dynamic_shared_bytes;
        break;
      default:
        fail(CUDA_ERROR_INVALID_VALUE, "attribute %d is not simulated", static_cast<int>(attrib));
    }
    required(pi) = static_cast<int>(value);
  });
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
  return driver_call(__func__, [&] {
    Function &function = functions.at(hfunc);
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
      fail(CUDA_ERROR_INVALID_VALUE, "attribute %d is not simulated", static_cast<int>(attrib));
    }
    if (static_cast<size_t>(value) > limits::shared_bytes - function.resources.shared_bytes) {
      fail(CUDA_ERROR_INVALID_VALUE, "%d bytes of dynamic shared memory", value);
    }
    function.max_dynamic_shared_bytes = static_cast<size_t>(value);
  });
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                        unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                        unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra) {
  return driver_call(__func__, [&] {
    Stream &stream = current_stream(hStream);
    const Function &function = functions.at(f);
    require_current(*function.context, "function");
    if (extra != nullptr) fail(CUDA_ERROR_NOT_SUPPORTED, "`extra` is not simulated");
    const LaunchShape shape{
        {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes};
    check_shape(function, shape);
    enqueue(stream, "a kernel", Launch(function, shape, kernelParams));
  });
}
