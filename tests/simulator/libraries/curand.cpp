// The stand-in for cuRAND. Every generator is a host generator of the real library. For one that
// was made for the device, the numbers reach simulated memory in stream order.
//
// The real library may call the driver, so it is never called under the driver's lock.
#include <curand.h>
#include <dlfcn.h>

#include <cstring>
#include <memory>
#include <unordered_map>
#include <vector>

#include "../driver/call.h"
#include "../driver/capture.h"
#include "../driver/memory.h"

namespace simulator {
namespace {

template <class Function, class... Arguments>
curandStatus_t call_real(const char *name, Arguments... arguments) {
  static void *const library = dlopen(SIMULATOR_REAL_CURAND, RTLD_NOW | RTLD_LOCAL);
  void *const function = library ? dlsym(library, name) : nullptr;
  if (function == nullptr) return CURAND_STATUS_INITIALIZATION_FAILED;
  return reinterpret_cast<Function *>(function)(arguments...);
}
#define REAL(name, ...) call_real<decltype(name)>(#name, __VA_ARGS__)

struct Generator {
  uint64_t context_id = 0;
  CUstream stream = nullptr;
  // Stands for its device memory, so that a race on that or an early release is noticed.
  CUdeviceptr state = 0;
};
constexpr size_t state_bytes = 64;

auto &device_generators = *new std::unordered_map<curandGenerator_t, Generator>;

bool is_on_device(curandGenerator_t handle) {
  const std::lock_guard lock(driver_mutex);
  return device_generators.count(handle) != 0;
}

// A host generator needs no driver, and has nothing to check.
template <class Body>
curandStatus_t on_device(const char *name, curandGenerator_t handle, const Body &body) {
  if (!is_on_device(handle)) return CURAND_STATUS_SUCCESS;
  return library_call(name, CURAND_STATUS_LAUNCH_FAILURE, [&] {
    Generator &generator = device_generators.at(handle);
    if (generator.context_id != current_context().id) {
      fail(CURAND_STATUS_NOT_INITIALIZED, "the generator belongs to a context that is not current");
    }
    body(generator);
  });
}

template <class Number, class Fill>
curandStatus_t generate(const char *name, curandGenerator_t handle, Number *output, size_t count,
                        const Fill &fill) {
  if (!is_on_device(handle)) return fill(output);
  const auto numbers = std::make_shared<std::vector<Number>>(count);
  if (const curandStatus_t status = fill(numbers->data())) return status;
  return on_device(name, handle, [&](const Generator &generator) {
    Stream &stream = current_stream(generator.stream);
    refuse_if_capturing(stream, "cuRAND may allocate and wait, so it cannot be captured");
    if (address_of(output) % sizeof(Number) != 0) {
      fail(CURAND_STATUS_LAUNCH_FAILURE, "the output is misaligned");
    }
    const Span to = find_span(address_of(output), count * sizeof(Number), "the output",
                              CURAND_STATUS_LAUNCH_FAILURE, &current_context());
    const Span state =
        find_span(generator.state, state_bytes, "the state", CURAND_STATUS_INTERNAL_ERROR);
    const auto write = [to, state, numbers](const Moment &moment) {
      use(state, Access::write, moment);
      std::memcpy(use(to, Access::write, moment), numbers->data(), to.size);
    };
    enqueue(stream, name, write, to.size);
  });
}

}  // namespace
}  // namespace simulator

using namespace simulator;

#define GENERATE(name, count, ...)             \
  generate(#name, generator, outputPtr, count, \
           [&](auto *to) { return REAL(name, generator, to, __VA_ARGS__); })

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t rng_type) {
  return REAL(curandCreateGeneratorHost, generator, rng_type);
}

curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t rng_type) {
  if (const curandStatus_t status = curandCreateGeneratorHost(generator, rng_type)) return status;
  const curandStatus_t status = library_call(__func__, CURAND_STATUS_ALLOCATION_FAILED, [&] {
    Context &context = current_context();
    const CUdeviceptr state = allocate(context, MemoryKind::device, state_bytes)->address;
    device_generators[*generator] = {context.id, nullptr, state};
  });
  if (status != CURAND_STATUS_SUCCESS) REAL(curandDestroyGenerator, *generator);
  return status;
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  const curandStatus_t status = on_device(__func__, generator, [&](const Generator &found) {
    withdraw(found.state, false)->release();
    device_generators.erase(generator);
  });
  return status ? status : REAL(curandDestroyGenerator, generator);
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return on_device(__func__, generator, [&](Generator &found) {
    current_stream(stream);
    found.stream = stream;
  });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
  return REAL(curandSetPseudoRandomGeneratorSeed, generator, seed);
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return REAL(curandSetGeneratorOffset, generator, offset);
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                       unsigned int num_dimensions) {
  return REAL(curandSetQuasiRandomGeneratorDimensions, generator, num_dimensions);
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned int *outputPtr, size_t num) {
  return GENERATE(curandGenerate, num, num);
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned int *outputPtr, size_t n,
                                     double lambda) {
  return GENERATE(curandGeneratePoisson, n, n, lambda);
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float *outputPtr, size_t num) {
  return GENERATE(curandGenerateUniform, num, num);
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double *outputPtr,
                                           size_t num) {
  return GENERATE(curandGenerateUniformDouble, num, num);
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float *outputPtr, size_t n,
                                    float mean, float stddev) {
  return GENERATE(curandGenerateNormal, n, n, mean, stddev);
}
