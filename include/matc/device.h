/* What an executor runs on, and which features its kernels may use. */
#ifndef MATC_DEVICE_H
#define MATC_DEVICE_H

#include "lift.h"

/* Each feature is one bit. Kernel source sees MC_FEATURE_X as MC_HAS_X, which is always 0 or 1, and
 * the setting MATC_DISABLE turns it off by its name in lower case. */
#define MC_FEATURE_SSE2 (UINT64_C(1) << 0)
#define MC_FEATURE_NEON (UINT64_C(1) << 1) /* of AArch64 */
#define MC_FEATURE_SSE4_1 (UINT64_C(1) << 2)
#define MC_FEATURE_AVX (UINT64_C(1) << 3)
#define MC_FEATURE_AVX2 (UINT64_C(1) << 4)
#define MC_FEATURE_FMA (UINT64_C(1) << 5) /* in the host's vectors */
#define MC_FEATURE_F16C (UINT64_C(1) << 6)
#define MC_FEATURE_AVX512 (UINT64_C(1) << 7) /* F, BW, DQ and VL */
#define MC_FEATURE_STREAMING_STORES (UINT64_C(1) << 8)
#define MC_FEATURE_LIBMVEC (UINT64_C(1) << 9)
/* These are CUDA's. */
#define MC_FEATURE_WARP_SHUFFLE (UINT64_C(1) << 32)
#define MC_FEATURE_MEMORY_POOLS (UINT64_C(1) << 33)
#define MC_FEATURE_F16_CONVERSION (UINT64_C(1) << 34)
#define MC_FEATURE_BF16_CONVERSION (UINT64_C(1) << 35)
#define MC_FEATURE_F64_ATOMICS (UINT64_C(1) << 36)

/* Such as "warp_shuffle". NULL for anything but the bit of one feature. */
MCI_API const char *mc_feature_name(uint64_t feature);

typedef struct mc_device_properties {
  int32_t status;        /* an mc_status; unless it is MC_OK, all else is zero */
  int32_t kind;          /* an mc_exec_kind */
  int32_t index;         /* CUDA's number for the GPU; 0 on the host */
  int32_t cores;         /* those that mc_host() uses, or the GPU's multiprocessors */
  int32_t vector_bytes;  /* the width of host kernels' vectors; 0 on CUDA */
  int32_t warp_size;     /* in threads; 0 on the host */
  uint64_t memory_bytes; /* all that the machine or the GPU has */
  uint64_t features;     /* MC_FEATURE_ bits: what the device and the kernel compiler both have */
  char name[256];        /* the processor's or the GPU's */
  uint64_t reserved[27];
} mc_device_properties;

/* The first call for the host may run its compiler, to learn which features that can use. */
MCI_API mc_device_properties mc_device_info(mc_exec exec);
#define mc_device_info(exec) MCI_CONSUME(properties, (mc_device_info)(MCI_EXEC(exec)))
MCI_DEFINE_LEAVE(properties, mc_device_properties)

#endif
