// CUDA's keywords, built-in variables and vector types, for g++. The four parts of the prelude go
// before every kernel, and include nothing so that builds stay short.

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static __attribute__((used))
#define __builtin_assume(condition) ((void)0)

typedef decltype(sizeof 0) size_t;
typedef decltype((char *)0 - (char *)0) ptrdiff_t;

// Sends the calls that the sanitizers insert to checks.cpp, even if the program has a real runtime.
asm(".irp size,1,2,4,8,16,_range\n"
    ".set __tsan_read\\size, matc_simulator_read\\size\n"
    ".set __tsan_write\\size, matc_simulator_write\\size\n"
    ".endr\n"
    ".set __tsan_init, matc_simulator_ignore\n"
    ".set __ubsan_handle_type_mismatch_v1_abort, matc_simulator_misaligned\n"
    ".set __ubsan_handle_out_of_bounds_abort, matc_simulator_bad_index\n"
    ".set __ubsan_handle_divrem_overflow_abort, matc_simulator_bad_division\n"
    ".set memcpy, matc_simulator_copy\n"
    ".set memset, matc_simulator_fill\n");

extern "C" {
void *memcpy(void *, const void *, size_t) noexcept;
void *memset(void *, int, size_t) noexcept;
int printf(const char *, ...);
}

#define MATC_SIMULATOR_VECTORS(name, T)                        \
  struct alignas(2 * sizeof(T)) name##2 {                      \
    T x, y;                                                    \
  };                                                           \
  struct name##3 {                                             \
    T x, y, z;                                                 \
  };                                                           \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { \
    T x, y, z, w;                                              \
  };                                                           \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }   \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
MATC_SIMULATOR_VECTORS(uchar, unsigned char)
MATC_SIMULATOR_VECTORS(ushort, unsigned short)
MATC_SIMULATOR_VECTORS(int, int)
MATC_SIMULATOR_VECTORS(uint, unsigned)
MATC_SIMULATOR_VECTORS(longlong, long long)
MATC_SIMULATOR_VECTORS(ulonglong, unsigned long long)
MATC_SIMULATOR_VECTORS(float, float)
MATC_SIMULATOR_VECTORS(double, double)
typedef uint3 dim3;

// The scheduler changes these, but they are constant as seen from any one thread.
extern const uint3 threadIdx asm("matc_simulator_thread_index");
extern const uint3 blockIdx asm("matc_simulator_block_index");
extern const dim3 blockDim asm("matc_simulator_block_extent");
extern const dim3 gridDim asm("matc_simulator_grid_extent");
constexpr int warpSize = 32;
