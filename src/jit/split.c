/* A reduction with few results is spread over the target by doing it in two kernels: the first
 * reduces chunks of the terms, and the second reduces those results and finishes. The chunks depend
 * only on the shape, so the bits do not depend on the number of threads. */
#include "jit/compiler.h"
#include "jit/render/render.h"

enum { CHUNK_MULTIPLE = 64 }; /* so that only the last chunk has a partial vector */

/* Makes outer loops of the leading inner ones, and of the chunks of the next, until there are about
 * `wanted` of them. Returns how many loops it put in front. */
static int take_chunks(mci_kernel *kernel, int64_t wanted) {
  const mci_kernel old = *kernel;
  int cut = old.outer_count;
  for (; cut < old.loop_count - 1 && old.extent[cut] <= wanted; cut++) wanted /= old.extent[cut];
  int64_t length = mci_divide_up(old.extent[cut], wanted);
  if (cut == old.loop_count - 1 && old.along_inner)
    length = mci_divide_up(length, CHUNK_MULTIPLE) * CHUNK_MULTIPLE;

  int source[MCI_MAX_LOOPS], count = 0;
  source[count++] = cut;
  for (int loop = old.outer_count; loop < cut; loop++) source[count++] = loop;
  const int added = count;
  for (int loop = 0; loop < old.outer_count; loop++) source[count++] = loop;
  kernel->outer_count = count;
  for (int loop = cut; loop < old.loop_count; loop++) source[count++] = loop;

  mci_reorder_loops(kernel, count, source);
  kernel->extent[0] = mci_divide_up(old.extent[cut], length);
  kernel->extent[kernel->outer_count] = length;
  kernel->chunked_extent = old.extent[cut];
  kernel->fixed_shape = false;
  for (int i = 0; i < kernel->forms.count; i++) kernel->forms.items[i].stride[0] *= length;
  return added;
}

static int dense_form(mci_pool *pool, mci_kernel *kernel) {
  mci_form form = {0};
  mci_dense_strides(kernel->outer_count, kernel->extent, form.stride);
  return MCI_PUSH(pool, kernel->forms, form);
}

int mci_split_reduction(mci_compiler *compiler, mci_kernel kernels[2]) {
  mci_pool *pool = compiler->pool;
  mci_kernel *first = &kernels[0], *second = &kernels[1];
  if (first->sweeps != 1 || mci_stores_in_sweep(first)) return 1;
  const int64_t wanted = mci_dialect_of(compiler->target)->chunks(first);
  if (wanted < 2) return 1;

  *second = mci_tidy_kernel(pool, pool, first); /* a copy, with the same numbers */
  const int64_t results = mci_iterations(first, 0, first->outer_count);
  const int64_t chunks = mci_iterations(first, 0, take_chunks(first, wanted));
  second->loop_count = second->outer_count + 1;
  second->extent[second->outer_count] = chunks;
  const int write_form = dense_form(pool, first), read_form = dense_form(pool, second);
  second->forms.items[read_form].stride[second->outer_count] = results;

  mci_emitter writer = {.pool = pool, .kernel = *first}, reader = {.pool = pool, .kernel = *second};
  writer.kernel.stores.count = 0;
  for (int id = 0; id < first->instructions.count; id++) {
    const mci_instruction reduce = first->instructions.items[id];
    for (int i = 0;
         reduce.kind == MCI_IR_REDUCE && i < first->reducers.items[reduce.constant].width; i++) {
      const mc_dtype dtype = mci_type_of(&writer, reduce.operands[i]);
      mci_instruction other = mci_blank(MCI_IR_SECOND, dtype, 0);
      other.operands[0] = id;
      mci_instruction load = mci_blank(MCI_IR_LOAD, mci_stored_dtype(dtype), 0);
      load.buffer = mci_add_temporary(compiler, dtype, chunks * results);
      load.form = read_form;
      const int result = mci_emit_cast(&writer, i ? mci_emit(&writer, other) : id, load.dtype);
      (void)MCI_PUSH(
          pool, writer.kernel.stores,
          (mci_store){
              load.buffer, write_form, MCI_NOTHING, {result, MCI_NOTHING}, .guard = MCI_NOTHING});
      const int term = mci_emit_cast(&reader, mci_emit(&reader, load), dtype);
      reader.kernel.instructions.items[id].operands[i] = term;
    }
  }
  *first = writer.kernel;
  *second = mci_arrange_loops(pool, mci_tidy_kernel(pool, pool, &reader.kernel),
                              UINT64_C(1) << second->outer_count);
  return 2;
}
