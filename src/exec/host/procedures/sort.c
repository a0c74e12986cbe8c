/* Sorts on the host. Values become keys in the output, are sorted there, and are turned back. */
#include <stdatomic.h>

#include "exec/host/parallel.h"
#include "exec/host/procedures/sort_rows.h"
#include "exec/procedure.h"
#include "expr/order.h"

enum { ROW_GRAIN = 4096, LONG_ROW = 65536, ROWS_OF_THREAD = 4 };

typedef struct {
  const mci_sort_row *row;
  bool back;
  atomic_bool *lossy; /* Some element was a NaN or a negative zero, which its key does not tell. */
} conversion;

MCI_SPECIALIZED int64_t bits_of(mc_dtype dtype, bool descending, int64_t key) {
  if (dtype == MC_F32) {
    const int32_t narrow = (int32_t)key, sign = narrow >> 31;
    return ((narrow ^ sign) - sign) | ((descending ? -narrow : narrow) & INT32_MIN);
  }
  if (dtype == MC_F64) {
    const int64_t sign = key >> 63, turn = -(int64_t)descending;
    return ((key ^ sign) - sign) | (((key ^ turn) - turn) & INT64_MIN);
  }
  return mci_key_of(dtype, descending, key);
}

MCI_SPECIALIZED void convert_as(mc_dtype dtype, int bytes, const conversion *work, int64_t begin,
                                int64_t end) {
  const char *restrict input = work->row->input;
  char *restrict output = work->row->output;
  const bool descending = work->row->descending;
  if (work->back) {
    for (int64_t i = begin; i < end; i++)
      mci_set_key(output, bytes, i, bits_of(dtype, descending, mci_key_at(output, bytes, i)));
    return;
  }
  int32_t lossy_4 = 0;
  int64_t lossy_8 = 0; /* in its sign */
  for (int64_t i = begin; i < end; i++) {
    const int64_t bits = mci_key_at(input, bytes, i), size = bits & INT64_MAX;
    const int32_t narrow = (int32_t)bits;
    mci_set_key(output, bytes, i, mci_key_of(dtype, descending, bits));
    if (dtype == MC_F32) lossy_4 |= (narrow == INT32_MIN) | ((narrow & INT32_MAX) > 0x7f800000);
    if (dtype == MC_F64) lossy_8 |= (bits & (size - 1)) | (0x7ff0000000000000 - size);
  }
  if (lossy_4 || lossy_8 < 0) atomic_store_explicit(work->lossy, true, memory_order_relaxed);
}

static void convert(const void *context, int64_t begin, int64_t end) {
  const conversion *work = context;
  switch (work->row->dtype) {
    case MC_I32: convert_as(MC_I32, 4, work, begin, end); break;
    case MC_U32: convert_as(MC_U32, 4, work, begin, end); break;
    case MC_F32: convert_as(MC_F32, 4, work, begin, end); break;
    case MC_I64: convert_as(MC_I64, 8, work, begin, end); break;
    case MC_U64: convert_as(MC_U64, 8, work, begin, end); break;
    default: convert_as(MC_F64, 8, work, begin, end); break;
  }
}

static int64_t count_keys_below(const mci_sort_row *row, int64_t key) {
  int64_t low = 0;
  for (int64_t choices = row->length + 1; choices > 1; choices -= choices / 2) {
    if (mci_key_at(row->output, row->sorter->bytes, low + choices / 2 - 1) < key)
      low += choices / 2;
  }
  return low;
}

/* Copies the zeros and the NaNs to their places in the order in which they came. */
MCI_SPECIALIZED void restore_as(mc_dtype dtype, int bytes, const mci_sort_row *row, int64_t zeros,
                                int64_t nans) {
  for (int64_t i = 0; i < row->length; i++) {
    const int64_t bits = mci_key_at(row->input, bytes, i), key = mci_key_of(dtype, false, bits);
    if (key == 0) mci_set_key(row->output, bytes, zeros++, bits);
    if (key == (bytes == 4 ? INT32_MAX : INT64_MAX)) mci_set_key(row->output, bytes, nans++, bits);
  }
}

static void sort_values(const mci_sort_row *row) {
  atomic_bool lossy = false;
  mci_parallel_for(row->threads, row->length, MCI_SORT_GRAIN, convert,
                   &(conversion){row, false, &lossy});
  mci_sort_keys(row->sorter, row->output, row->length, row->threads);
  const int64_t zeros = lossy ? count_keys_below(row, 0) : 0;
  const int64_t nans =
      lossy ? count_keys_below(row, row->dtype == MC_F32 ? INT32_MAX : INT64_MAX) : 0;
  if (row->descending || !mci_is_signed(row->dtype)) {
    mci_parallel_for(row->threads, row->length, MCI_SORT_GRAIN, convert,
                     &(conversion){row, true, NULL});
  }
  if (lossy && row->dtype == MC_F32) restore_as(MC_F32, 4, row, zeros, nans);
  if (lossy && row->dtype == MC_F64) restore_as(MC_F64, 8, row, zeros, nans);
}

typedef struct {
  mci_sort_row first;
  bool positions;
} job;

static void sort_rows(const void *context, int64_t begin, int64_t end) {
  const job *work = context;
  mci_sort_row row = work->first;
  for (int64_t i = begin; i < end; i++) {
    row.input = work->first.input + i * row.length * mci_dtype_bytes(row.dtype);
    row.output = work->first.output + i * row.length * row.sorter->bytes;
    (work->positions ? mci_sort_positions : sort_values)(&row);
  }
}

static mc_status run(const mci_executor *executor, const mci_procedure_call *call,
                     mci_resource *loaded, const mci_procedure_memory *memory) {
  (void)loaded;
  const mci_procedure_array *input = call->inputs;
  const int64_t length = input->shape.dim[input->shape.rank - 1], rows = input->count / length;
  const bool shares_rows = length >= LONG_ROW &&
                           rows < (int64_t)ROWS_OF_THREAD * executor->threads &&
                           rows % executor->threads != 0;
  const job work = {{.sorter = mci_sorter_for(mci_dtype_bytes(call->outputs[0].dtype)),
                     .dtype = input->dtype,
                     .descending = call->settings[MCI_SORT_DESCENDING_AT],
                     .threads = shares_rows ? executor->threads : 1,
                     .length = length,
                     .input = memory->inputs[0],
                     .output = memory->outputs[0]},
                    call->settings[MCI_SORT_POSITIONS_AT]};
  mci_balanced_for(shares_rows ? 1 : executor->threads, rows, mci_divide_up(ROW_GRAIN, length),
                   sort_rows, &work);
  return MC_OK;
}

const mci_procedure mci_host_sort = {.run = run};
