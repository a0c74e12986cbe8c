// The stand-in for cuFFT.
#include <cufft.h>

#include <memory>
#include <vector>

#include "../driver/call.h"
#include "../driver/memory.h"
#include "../garbage.h"
#include "fourier.h"

namespace simulator {
namespace {

// Where the elements of one side of a transform lie, in elements.
struct Layout {
  std::vector<size_t> lengths;
  std::vector<size_t> strides;
  size_t distance = 0;
  bool real = false;

  size_t rows() const {
    size_t count = 1;
    for (size_t axis = 0; axis + 1 < lengths.size(); ++axis) count *= lengths[axis];
    return count;
  }

  // The offset of one row of the last axis.
  size_t row_offset(size_t batch, size_t row) const {
    size_t offset = batch * distance;
    for (size_t axis = lengths.size() - 1; axis-- > 0; row /= lengths[axis]) {
      offset += row % lengths[axis] * strides[axis];
    }
    return offset;
  }

  // In real numbers, of which a complex element has two.
  size_t extent(size_t batches) const {
    const size_t last = row_offset(batches - 1, rows() - 1) + (lengths.back() - 1) * strides.back();
    return (last + 1) * (real ? 1 : 2);
  }
};

struct Problem {
  cufftType type = CUFFT_C2C;
  std::vector<size_t> lengths;
  std::vector<Fourier> transforms;  // by axis
  size_t batches = 0;
  Layout input, output;
  Layout input_in_place, output_in_place;
  size_t work_bytes = 0;
};

struct Plan {
  uint64_t context_id = 0;
  bool allocates = true;
  CUstream stream = nullptr;
  CUdeviceptr work_area = 0;
  CUdeviceptr own_work_area = 0;
  std::shared_ptr<const Problem> problem;
  std::shared_ptr<int> tables = std::make_shared<int>();
};

auto &plans = *new HandleTable<cufftHandle, Plan>("plan", CUFFT_INVALID_PLAN);

template <class Body>
cufftResult fft_call(const char *name, const Body &body) {
  return library_call(name, CUFFT_INTERNAL_ERROR, body);
}

Plan &current_plan(cufftHandle handle) {
  Plan &plan = plans.at(handle);
  if (plan.context_id != current_context().id) {
    fail(CUFFT_INVALID_PLAN, "the plan belongs to a context that is not current");
  }
  return plan;
}

// A null `embed` means packed data, whatever the stride and the distance are.
Layout make_layout(std::vector<size_t> lengths, bool real, bool halved, const long long *embed,
                   long long stride, long long distance, bool in_place) {
  const size_t half = lengths.back() / 2 + 1;
  if (halved) lengths.back() = half;
  if (embed != nullptr && (stride < 1 || distance < 1)) {
    fail(CUFFT_INVALID_VALUE,
         "a stride of %lld and a batch distance of %lld: both must be positive", stride, distance);
  }
  Layout layout{lengths, lengths, 0, real};
  size_t step = embed != nullptr ? static_cast<size_t>(stride) : 1;
  for (size_t axis = lengths.size(); axis-- > 0;) {
    layout.strides[axis] = step;
    if (embed == nullptr) {
      step *= real && in_place && axis + 1 == lengths.size() ? 2 * half : lengths[axis];
    } else if (axis > 0 && embed[axis] < static_cast<long long>(lengths[axis])) {
      fail(CUFFT_INVALID_VALUE, "axis %zu has %zu elements but is embedded in %lld", axis,
           lengths[axis], embed[axis]);
    } else {
      step *= static_cast<size_t>(embed[axis]);
    }
  }
  layout.distance = embed != nullptr ? static_cast<size_t>(distance) : step;
  return layout;
}

void transform_axis(const Problem &problem, size_t axis, std::vector<Complex> &values, size_t width,
                    bool inverse) {
  size_t stride = 1;
  for (size_t later = axis + 1; later < problem.lengths.size(); ++later) {
    stride *= problem.lengths[later];
  }
  const size_t length = problem.lengths.back();
  for (size_t start = 0; start < values.size(); start += stride * problem.lengths[axis]) {
    for (size_t i = 0; i < stride; ++i) {
      if (i % length < width)
        problem.transforms[axis].transform(&values[start + i], stride, inverse);
    }
  }
}

// Transforms one packed array, whose rows hold `width` values to begin with.
void transform(const Problem &problem, std::vector<Complex> &values, size_t width, bool inverse) {
  const size_t last = problem.lengths.size() - 1;
  const size_t length = problem.lengths[last];
  for (size_t axis = 0; axis < last; ++axis) transform_axis(problem, axis, values, width, inverse);
  for (size_t row = 0; row < values.size(); row += length) {
    for (size_t k = width; k < length; ++k) values[row + k] = std::conj(values[row + length - k]);
  }
  transform_axis(problem, last, values, width, inverse);
}

// Calls `visit(element, value)` for each element of one batch, with its place in `values`.
template <class Real, class Visitor>
void for_each_element(const Layout &layout, size_t batch, Real *data, std::vector<Complex> &values,
                      const Visitor &visit) {
  const size_t rows = layout.rows();
  for (size_t row = 0; row < rows; ++row) {
    const size_t start = layout.row_offset(batch, row);
    Complex *line = &values[row * (values.size() / rows)];
    for (size_t k = 0; k < layout.lengths.back(); ++k) {
      visit(data + (start + k * layout.strides.back()) * (layout.real ? 1 : 2), line[k]);
    }
  }
}

template <class Real>
void compute(const Problem &problem, Real *input, Real *output, bool inverse) {
  const Layout &from = input == output ? problem.input_in_place : problem.input;
  const Layout &to = input == output ? problem.output_in_place : problem.output;
  std::vector<Complex> values(from.rows() * problem.lengths.back());
  for (size_t batch = 0; batch < problem.batches; ++batch) {
    for_each_element(from, batch, input, values, [&](Real *element, Complex &value) {
      value = Complex(element[0], from.real ? 0 : element[1]);
      if (to.real) fill_with_garbage(element, 2 * sizeof(Real));
    });
    transform(problem, values, from.lengths.back(), inverse);
    for_each_element(to, batch, output, values, [&](Real *element, const Complex &value) {
      // What is left in the imaginary part came from DC or Nyquist, and spoils a real result.
      element[0] = static_cast<Real>(value.real() + (to.real ? value.imag() : 0));
      if (!to.real) element[1] = static_cast<Real>(value.imag());
    });
  }
}

template <class Real>
Span operand(CUdeviceptr address, size_t bytes, const char *noun) {
  if (address % (2 * sizeof(Real)) != 0) {
    fail(CUFFT_INVALID_VALUE, "%s is not aligned for the complex type", noun);
  }
  return find_span(address, bytes, noun, CUFFT_INVALID_VALUE, &current_context());
}

template <class Real>
void enqueue_transform(const char *name, const Plan &plan, CUdeviceptr input, CUdeviceptr output,
                       bool inverse) {
  const std::shared_ptr<const Problem> problem = plan.problem;
  if (plan.work_area == 0) fail(CUFFT_NO_WORKSPACE, "the plan has no work area");
  const Layout &from = input == output ? problem->input_in_place : problem->input;
  const Layout &to = input == output ? problem->output_in_place : problem->output;
  if (input == output && from.real == to.real &&
      (from.strides != to.strides || (problem->batches > 1 && from.distance != to.distance))) {
    fail(CUFFT_INVALID_VALUE, "a transform in place needs one layout for input and output");
  }
  const Span source =
      operand<Real>(input, from.extent(problem->batches) * sizeof(Real), "the input");
  const Span result =
      operand<Real>(output, to.extent(problem->batches) * sizeof(Real), "the output");
  const Span work = operand<Real>(plan.work_area, problem->work_bytes, "the work area");
  const std::weak_ptr<int> tables = plan.tables;
  enqueue(current_stream(plan.stream), name, [=](const Moment &moment) {
    if (tables.expired()) fail(CUDA_ERROR_ILLEGAL_ADDRESS, "its plan was destroyed before it ran");
    // Scribbling before and after spoils an input or an output that shares the work area.
    char *scratch = use(work, Access::write, moment);
    fill_with_garbage(scratch, work.size);
    char *read = use(source, problem->output.real ? Access::write : Access::read, moment);
    char *written = use(result, Access::write, moment);
    compute(*problem, reinterpret_cast<Real *>(read), reinterpret_cast<Real *>(written), inverse);
    fill_with_garbage(scratch, work.size);
  });
}

template <class Real>
cufftResult execute(const char *name, cufftHandle handle, cufftType type, const void *input,
                    const void *output, int direction) {
  return library_call(name, CUFFT_EXEC_FAILED, [&] {
    const Plan &plan = current_plan(handle);
    if (plan.problem == nullptr) fail(CUFFT_INVALID_PLAN, "the plan has not been made");
    if (plan.problem->type != type) fail(CUFFT_INVALID_PLAN, "the plan is for another type");
    if (direction != CUFFT_FORWARD && direction != CUFFT_INVERSE) {
      fail(CUFFT_INVALID_VALUE, "%d is not a direction", direction);
    }
    enqueue_transform<Real>(name, plan, address_of(input), address_of(output),
                            direction == CUFFT_INVERSE);
  });
}

CUdeviceptr allocate_work_area(size_t bytes) {
  try {
    return allocate(current_context(), MemoryKind::device, bytes)->address;
  } catch (const Failure &) {
    decline(CUFFT_ALLOC_FAILED);
  }
}

}  // namespace
}  // namespace simulator

using namespace simulator;

cufftResult cufftGetVersion(int *version) {
  if (version == nullptr) return CUFFT_INVALID_VALUE;
  *version = CUFFT_VERSION;
  return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int *value) {
  const int parts[] = {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH};
  if (value == nullptr || type > PATCH_LEVEL) return CUFFT_INVALID_VALUE;
  *value = parts[type];
  return CUFFT_SUCCESS;
}

cufftResult cufftCreate(cufftHandle *handle) {
  return fft_call(__func__, [&] {
    cufftHandle &created = required(handle, CUFFT_INVALID_VALUE);
    Plan plan;
    plan.context_id = current_context().id;
    created = plans.add(plan);
  });
}

cufftResult cufftDestroy(cufftHandle plan) {
  return fft_call(__func__, [&] {
    const CUdeviceptr work_area = current_plan(plan).own_work_area;
    plans.remove(plan);
    if (work_area != 0) withdraw(work_area, false);
  });
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate) {
  return fft_call(__func__, [&] { plans.at(plan).allocates = autoAllocate != 0; });
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return fft_call(__func__, [&] {
    current_stream(stream);
    current_plan(plan).stream = stream;
  });
}

cufftResult cufftSetWorkArea(cufftHandle plan, void *workArea) {
  return fft_call(__func__, [&] { plans.at(plan).work_area = address_of(workArea); });
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long *n, long long *inembed,
                                long long istride, long long idist, long long *onembed,
                                long long ostride, long long odist, cufftType type, long long batch,
                                size_t *workSize) {
  return fft_call(__func__, [&] {
    Plan &found = current_plan(plan);
    size_t &work_bytes = required(workSize, CUFFT_INVALID_VALUE);
    if (found.problem != nullptr) fail(CUFFT_INVALID_PLAN, "the plan has been made already");
    if (rank < 1 || rank > 3 || batch < 1) {
      fail(CUFFT_INVALID_SIZE, "a rank of %d and a batch of %lld", rank, batch);
    }
    const bool from_real = type == CUFFT_R2C || type == CUFFT_D2Z;
    const bool to_real = type == CUFFT_C2R || type == CUFFT_Z2D;
    const bool wide = type == CUFFT_Z2Z || type == CUFFT_D2Z || type == CUFFT_Z2D;
    if (!from_real && !to_real && !wide && type != CUFFT_C2C)
      fail(CUFFT_INVALID_TYPE, "unknown type");

    auto problem = std::make_shared<Problem>();
    problem->type = type;
    problem->batches = static_cast<size_t>(batch);
    problem->work_bytes = problem->batches * (wide ? 16 : 8);
    for (int axis = 0; axis < rank; ++axis) {
      const long long length = (&required(n, CUFFT_INVALID_VALUE))[axis];
      if (length < 1) fail(CUFFT_INVALID_SIZE, "a length of %lld", length);
      problem->lengths.push_back(static_cast<size_t>(length));
      problem->transforms.emplace_back(problem->lengths.back());
      problem->work_bytes *= problem->lengths.back();
    }
    if (inembed == nullptr || onembed == nullptr) inembed = onembed = nullptr;
    for (const bool in_place : {false, true}) {
      (in_place ? problem->input_in_place : problem->input) =
          make_layout(problem->lengths, from_real, to_real, inembed, istride, idist, in_place);
      (in_place ? problem->output_in_place : problem->output) =
          make_layout(problem->lengths, to_real, from_real, onembed, ostride, odist, in_place);
    }
    if (found.allocates) {
      found.work_area = found.own_work_area = allocate_work_area(problem->work_bytes);
    }
    work_bytes = problem->work_bytes;
    found.problem = problem;
  });
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *idata, cufftComplex *odata,
                         int direction) {
  return execute<float>(__func__, plan, CUFFT_C2C, idata, odata, direction);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleComplex *odata,
                         int direction) {
  return execute<double>(__func__, plan, CUFFT_Z2Z, idata, odata, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal *idata, cufftComplex *odata) {
  return execute<float>(__func__, plan, CUFFT_R2C, idata, odata, CUFFT_FORWARD);
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *idata, cufftDoubleComplex *odata) {
  return execute<double>(__func__, plan, CUFFT_D2Z, idata, odata, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *idata, cufftReal *odata) {
  return execute<float>(__func__, plan, CUFFT_C2R, idata, odata, CUFFT_INVERSE);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleReal *odata) {
  return execute<double>(__func__, plan, CUFFT_Z2D, idata, odata, CUFFT_INVERSE);
}
