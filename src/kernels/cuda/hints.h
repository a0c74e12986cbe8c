/* Loads and stores with a cache operator, of an element or a packet. Each goes in the widest pieces
 * that its alignment allows. */
#ifndef MATC_KERNELS_CUDA_HINTS_H
#define MATC_KERNELS_CUDA_HINTS_H

#include "kernels/scalar.h"

template <int bytes>
struct piece_of;
#define PIECE(bytes, name) \
  template <>              \
  struct piece_of<bytes> { \
    typedef name type;     \
  }
PIECE(1, u8);
PIECE(2, u16);
PIECE(4, u32);
PIECE(8, u64);
PIECE(16, uint4);

template <class T>
union pieces {
  typedef typename piece_of<alignof(T)>::type piece;
  enum { COUNT = sizeof(T) / alignof(T) };
  T whole;
  piece at[COUNT];
};

#define HINTED_ACCESS(name, load, store)                               \
  template <class T>                                                   \
  HELPER T load_##name(const T *from) {                                \
    pieces<T> value;                                                   \
    _Pragma("unroll") for (int i = 0; i < pieces<T>::COUNT; i++) {     \
      value.at[i] = load((const typename pieces<T>::piece *)from + i); \
    }                                                                  \
    return value.whole;                                                \
  }                                                                    \
  template <class T>                                                   \
  HELPER void store_##name(T *to, T whole) {                           \
    const pieces<T> value = {whole};                                   \
    _Pragma("unroll") for (int i = 0; i < pieces<T>::COUNT; i++) {     \
      store((typename pieces<T>::piece *)to + i, value.at[i]);         \
    }                                                                  \
  }
HINTED_ACCESS(cached, __ldca, __stwb)
HINTED_ACCESS(past_l1, __ldcg, __stcg)
HINTED_ACCESS(streaming, __ldcs, __stcs)

#endif
