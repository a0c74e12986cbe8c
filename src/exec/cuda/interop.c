/* The caller's streams and pointers: which device each is on, and whether matc can use it. */
#include "core/array.h"
#include "core/chores.h"
#include "exec/backend.h"
#include "exec/cuda/capture.h"

static mc_status find_stream_device(CUstream stream, CUcontext current, mci_cuda_device **device) {
  if (!stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
    return mci_cuda_default_device_of(current, device);
  }
  CUcontext context;
  MCI_TRY(MCI_DRIVER(cuStreamGetCtx, stream, &context));
  return mci_cuda_context_device(context, device);
}

/* With the context current, since that decides what a default stream's handle means. */
static mc_status identify(mci_queue *queue) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = mci_driver.cuStreamIsCapturing(queue->stream, &capture);
  if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) {
    return mci_fail(MC_ERROR_UNAVAILABLE,
                    "the default stream cannot be used while a stream that it waits for is being "
                    "captured into a CUDA graph");
  }
  MCI_TRY(mci_cuda_check(result, "cuStreamIsCapturing"));
  /* Asking for a stream's number would spoil its capture. */
  if (capture != CU_STREAM_CAPTURE_STATUS_NONE) return mci_cuda_join_capture(queue);
  unsigned long long stream_id;
  MCI_TRY(MCI_DRIVER(cuStreamGetId, queue->stream, &stream_id));
  queue->id = stream_id;
  return MC_OK;
}

mc_status mci_cuda_queue(struct CUstream_st *stream, mci_queue *queue) {
  MCI_TRY(mci_cuda_start());
  mci_do_chores();
  CUcontext current;
  mci_cuda_device *device;
  MCI_TRY(MCI_DRIVER(cuCtxGetCurrent, &current));
  MCI_TRY(find_stream_device(stream, current, &device));
  *queue =
      (mci_queue){.device = &device->base,
                  .stream = stream,
                  .context = current == device->context ? MCI_CONTEXT_CURRENT : MCI_CONTEXT_ALIVE};
  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter_to_launch(queue, &visit));
  return mci_cuda_leave(visit, identify(queue));
}

/* What the driver knows of a pointer. The type is zero if it knows nothing. */
typedef struct {
  unsigned type, managed;
  int ordinal;
  CUcontext context;
} pointer_facts;

static mc_status ask_about(const void *pointer, pointer_facts *facts) {
  *facts = (pointer_facts){.ordinal = -1};
  CUpointer_attribute questions[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_CONTEXT};
  void *answers[] = {&facts->type, &facts->managed, &facts->ordinal, (void *)&facts->context};
  const CUresult result = mci_driver.cuPointerGetAttributes(MCI_LENGTH(questions), questions,
                                                            answers, (uintptr_t)pointer);
  if (result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_INVALID_CONTEXT) {
    *facts = (pointer_facts){.ordinal = -1};
    return MC_OK;
  }
  return mci_cuda_check(result, "cuPointerGetAttributes");
}

static mc_status check_kind(const void *pointer, const pointer_facts *facts,
                            mci_memory_kind claimed) {
  static const struct {
    const char *option, *memory;
  } kinds[] = {[MCI_PLAIN_MEMORY] = {"MC_ON_DEVICE", "device"},
               [MCI_PINNED_MEMORY] = {"MC_PINNED", "pinned"},
               [MCI_MANAGED_MEMORY] = {"MC_MANAGED", "managed"}};
  if (!facts->managed && facts->type != CU_MEMORYTYPE_DEVICE && facts->type != CU_MEMORYTYPE_HOST) {
    return mci_fail(MC_ERROR_VALUE, "%s was given, but %p is not %s memory: CUDA does not know it",
                    kinds[claimed].option, pointer, kinds[claimed].memory);
  }
  const mci_memory_kind actual = facts->managed                      ? MCI_MANAGED_MEMORY
                                 : facts->type == CU_MEMORYTYPE_HOST ? MCI_PINNED_MEMORY
                                                                     : MCI_PLAIN_MEMORY;
  if (actual == claimed) return MC_OK;
  return mci_fail(MC_ERROR_VALUE, "%s was given, but %p is %s memory: use %s",
                  kinds[claimed].option, pointer, kinds[actual].memory, kinds[actual].option);
}

static mc_status find_pointer_device(const pointer_facts *facts, mci_cuda_device **device) {
  if (facts->context) return mci_cuda_context_device(facts->context, device);
  if (facts->ordinal < 0) return mci_cuda_default_device(device);
  /* Memory from a pool belongs to a GPU and to no context. */
  CUdevice gpu, current;
  MCI_TRY(MCI_DRIVER(cuDeviceGet, &gpu, facts->ordinal));
  if (mci_cuda_current_gpu(&current) && current == gpu) {
    return mci_cuda_default_device(device);
  }
  return mci_cuda_primary_device(gpu, device);
}

/* Kernels are given the host's address, but registered and write-combined memory may have another
 * on the device, or none. */
static mc_status check_mapping(const mci_cuda_device *device, const void *pointer) {
  CUpointer_attribute question = CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
  CUdeviceptr mapped = 0;
  void *answer = &mapped;
  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter(device, &visit));
  MCI_TRY(mci_cuda_leave(
      visit, MCI_DRIVER(cuPointerGetAttributes, 1, &question, &answer, (uintptr_t)pointer)));
  if (mapped == (uintptr_t)pointer) return MC_OK;
  return mci_fail(MC_ERROR_VALUE,
                  "the GPU cannot reach the pinned memory at %p by that address: wrap it without "
                  "MC_PINNED",
                  pointer);
}

mc_status mci_cuda_locate(const void *pointer, mci_memory_kind kind, mci_device **device) {
  MCI_TRY(mci_cuda_start());
  pointer_facts facts;
  MCI_TRY(ask_about(pointer, &facts));
  MCI_TRY(check_kind(pointer, &facts, kind));
  mci_cuda_device *owner;
  MCI_TRY(find_pointer_device(&facts, &owner));
  if (kind == MCI_PINNED_MEMORY) MCI_TRY(check_mapping(owner, pointer));
  if (kind == MCI_MANAGED_MEMORY && !owner->shares_managed_memory) {
    return mci_fail(MC_ERROR_UNAVAILABLE,
                    "GPU %d does not let the host use managed memory while kernels run: wrap "
                    "device or pinned memory instead",
                    (int)owner->gpu);
  }
  *device = &owner->base;
  return MC_OK;
}

mc_status mci_cuda_check_reach(const mci_device *device, const void *pointer) {
  const mci_cuda_device *user = mci_cuda_device_of((mci_device *)device);
  pointer_facts facts;
  MCI_TRY(ask_about(pointer, &facts));
  if (facts.managed) return MC_OK;
  if (facts.type == CU_MEMORYTYPE_HOST) return check_mapping(user, pointer);
  if (facts.type != CU_MEMORYTYPE_DEVICE) {
    return mci_fail(MC_ERROR_BINDING,
                    "the plan runs on CUDA, and %p is not device, pinned or managed memory",
                    pointer);
  }
  CUdevice gpu;
  MCI_TRY(MCI_DRIVER(cuDeviceGet, &gpu, facts.ordinal));
  if (gpu == user->gpu) return MC_OK;
  return mci_fail(MC_ERROR_BINDING, "the plan runs on GPU %d, and %p is on GPU %d", (int)user->gpu,
                  pointer, (int)gpu);
}
