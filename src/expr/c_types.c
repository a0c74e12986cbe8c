#include "expr/c_types.h"

#include <limits.h>
#include <matc/lift.h>

/* clang-format off */
const mci_c_type mci_c_types[] = {
    {"float", MC_F32}, {"double", MC_F64}, {"float complex", MC_C64}, {"float _Complex", MC_C64},
    {"double complex", MC_C128}, {"double _Complex", MC_C128},
    {"char", CHAR_MIN < 0 ? MC_I8 : MC_U8}, {"signed char", MC_I8}, {"unsigned char", MC_U8},
    {"short", MC_I16}, {"unsigned short", MC_U16},
    {"int", MC_I32}, {"unsigned", MC_U32}, {"unsigned int", MC_U32},
    {"long", MCI_LONG_DTYPE}, {"unsigned long", MCI_UNSIGNED_LONG_DTYPE},
    {"long long", MC_I64}, {"unsigned long long", MC_U64}, {"size_t", MCI_UNSIGNED_LONG_DTYPE},
    {"int8_t", MC_I8}, {"int16_t", MC_I16}, {"int32_t", MC_I32}, {"int64_t", MC_I64},
    {"uint8_t", MC_U8}, {"uint16_t", MC_U16}, {"uint32_t", MC_U32}, {"uint64_t", MC_U64},
    {0}};
/* clang-format on */
