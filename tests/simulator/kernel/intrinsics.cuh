// CUDA's barriers, warp functions, atomics and other intrinsics.

extern "C" {
int matc_simulator_barrier(int line, bool vote);
unsigned long long matc_simulator_shuffle(unsigned mask, unsigned long long value, unsigned source);
unsigned matc_simulator_ballot(unsigned mask, bool vote);
void matc_simulator_warp_barrier(unsigned mask);
void matc_simulator_atomic(void *address, size_t size);
[[noreturn]] void __trap() asm("matc_simulator_trap");
}

#define __syncthreads() ((void)matc_simulator_barrier(__LINE__, false))
#define __syncthreads_count(vote) matc_simulator_barrier(__LINE__, vote)
#define __syncthreads_or(vote) (matc_simulator_barrier(__LINE__, vote) != 0)
#define __syncthreads_and(vote) (matc_simulator_barrier(__LINE__, !(vote)) == 0)
inline void __syncwarp(unsigned mask = ~0U) { matc_simulator_warp_barrier(mask); }
inline unsigned __ballot_sync(unsigned mask, int vote) { return matc_simulator_ballot(mask, vote); }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}

namespace matc_simulator {
inline unsigned lane() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}
template <class T>
T shuffle(unsigned mask, T value, unsigned source) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  bits = matc_simulator_shuffle(mask, bits, source);
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}
}  // namespace matc_simulator

// The unary plus promotes small integers, as CUDA's overloads do.
#define MATC_SIMULATOR_SHUFFLE(name, source)                            \
  template <class T>                                                    \
  auto name(unsigned mask, T value, unsigned by, unsigned width = 32) { \
    const unsigned lane = matc_simulator::lane();                       \
    const unsigned first = lane / width * width;                        \
    return matc_simulator::shuffle(mask, +value, source);               \
  }
MATC_SIMULATOR_SHUFFLE(__shfl_sync, first + by % width)
MATC_SIMULATOR_SHUFFLE(__shfl_up_sync, lane - first >= by % 32 ? lane - by % 32 : lane)
MATC_SIMULATOR_SHUFFLE(__shfl_down_sync, lane + by % 32 < first + width ? lane + by % 32 : lane)
MATC_SIMULATOR_SHUFFLE(__shfl_xor_sync, (lane ^ by % 32) < first + width ? lane ^ by % 32 : lane)

// One thread runs at a time, so these are atomic as they stand. They make their own check.
#define MATC_SIMULATOR_ATOMIC(name, result)                                      \
  template <class T>                                                             \
  __attribute__((no_sanitize("thread"))) T name(T *address, decltype(T()) value, \
                                                decltype(T()) second = T()) {    \
    matc_simulator_atomic(address, sizeof(T));                                   \
    const T old = *address;                                                      \
    *address = result;                                                           \
    return old;                                                                  \
  }
MATC_SIMULATOR_ATOMIC(atomicAdd, old + value)
MATC_SIMULATOR_ATOMIC(atomicSub, old - value)
MATC_SIMULATOR_ATOMIC(atomicExch, value)
MATC_SIMULATOR_ATOMIC(atomicMin, min(old, value))
MATC_SIMULATOR_ATOMIC(atomicMax, max(old, value))
MATC_SIMULATOR_ATOMIC(atomicAnd, (old & value))
MATC_SIMULATOR_ATOMIC(atomicOr, old | value)
MATC_SIMULATOR_ATOMIC(atomicXor, old ^ value)
MATC_SIMULATOR_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
MATC_SIMULATOR_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
MATC_SIMULATOR_ATOMIC(atomicCAS, old == value ? second : old)

#define __ldg(address) (*(address))
#define __ldca(address) (*(address))
#define __ldcg(address) (*(address))
#define __ldcs(address) (*(address))
#define __stwb(address, value) ((void)(*(address) = (value)))
#define __stcg(address, value) ((void)(*(address) = (value)))
#define __stcs(address, value) ((void)(*(address) = (value)))

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

inline int __mulhi(int x, int y) { return (long long)x * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return (unsigned __int128)x * y >> 64;
}
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

// These round once each, whatever --fmad says.
#define MATC_SIMULATOR_ROUNDED(name, T, operation) \
  __attribute__((noinline)) inline T name(T x, T y) { return x operation y; }
MATC_SIMULATOR_ROUNDED(__fadd_rn, float, +)
MATC_SIMULATOR_ROUNDED(__fsub_rn, float, -)
MATC_SIMULATOR_ROUNDED(__fmul_rn, float, *)
MATC_SIMULATOR_ROUNDED(__fdiv_rn, float, /)
MATC_SIMULATOR_ROUNDED(__dadd_rn, double, +)
MATC_SIMULATOR_ROUNDED(__dsub_rn, double, -)
MATC_SIMULATOR_ROUNDED(__dmul_rn, double, *)
MATC_SIMULATOR_ROUNDED(__ddiv_rn, double, /)
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __expf(float x) { return expf(x); }
inline float __logf(float x) { return logf(x); }
inline float __sinf(float x) { return sinf(x); }
inline float __cosf(float x) { return cosf(x); }

// The kernel's own source follows.
