/* Works through a pitched image tile by tile, with one plan that moves its blocks, and then loads a
 * block in the layouts that matrix engines want. It checks each result against a plain loop. */
#include <matc.h>

#include <stdio.h>
#include <stdlib.h>

/* The tiles do not divide the image, so those at two of its edges hang over. */
enum { HEIGHT = 100, WIDTH = 150, PITCH = 160, TILE = 32 };

static float pixel(int y, int x) {
  const bool inside = y >= 0 && y < HEIGHT && x >= 0 && x < WIDTH;
  return inside ? (float)((y * y + 7 * x) % 64) : 0;
}

static mc_tensor new_surface(void) {
  mc_tensor memory = mc_temp(mc_new(MC_F32, MC_SHAPE(HEIGHT, PITCH)));
  return mc_slice_axis(memory, 1, 0, WIDTH);
}

/* Each pixel's four neighbours, less four times itself. Beyond the edges they read as zero. */
static bool find_edges(mc_exec exec, mc_tensor image, mc_tensor edges) {
  const mc_shape tile = MC_SHAPE(TILE, TILE);
  mc_expr y = mc_parameter(MC_I64), x = mc_parameter(MC_I64);
  mc_expr here = mc_block_at(image, y, x, tile);
  mc_expr up = mc_block_at(image, mc_sub(y, 1), x, tile);
  mc_expr down = mc_block_at(image, mc_add(y, 1), x, tile);
  mc_expr left = mc_block_at(image, y, mc_sub(x, 1), tile);
  mc_expr right = mc_block_at(image, y, mc_add(x, 1), tile);
  mc_plan *plan = mc_plan_create(
      exec, mc_assign(mc_block_at(edges, y, x, tile, MC_STREAMING),
                      MC(up + down + left + right - 4*here, up, down, left, right, here)));
  for (int top = 0; plan && top < HEIGHT; top += TILE) {
    mc_prefetch(exec, mc_block(image, MC_AT(top + TILE, 0), MC_SHAPE(TILE, WIDTH)));
    for (int first = 0; first < WIDTH; first += TILE) {
      mc_plan_set(plan, y, top);
      mc_plan_set(plan, x, first);
      mc_plan_run(plan);
    }
  }
  mc_plan_free(plan);
  mc_free(y, x);

  static float got[HEIGHT * WIDTH];
  bool same = mc_read(edges, got, HEIGHT * WIDTH) == MC_OK;
  for (int i = 0; i < HEIGHT * WIDTH; i++) {
    const int row = i / WIDTH, column = i % WIDTH;
    same &= got[i] == pixel(row - 1, column) + pixel(row + 1, column) + pixel(row, column - 1) +
                          pixel(row, column + 1) - 4 * pixel(row, column);
  }
  return same;
}

static bool load_transposed(mc_exec exec, mc_tensor image) {
  mc_tensor blocks =
      mc_temp(mc_eval(exec, mc_block(image, MC_AT(-1, 145), MC_SHAPE(4, 3), MC_COUNT(2),
                                     MC_TRANSPOSED, MC_L1(MC_STREAMING))));
  puts("Two 4 x 3 blocks over the top right corner, transposed:");
  mc_print(blocks);
  bool same = true;
  for (int i = 0; i < 2 * 3 * 4; i++)
    same &= mc_get(blocks, MC_AT(i / 12, i / 4 % 3, i % 4)) == pixel(i % 4 - 1, 145 + i / 4);
  return same;
}

static bool load_packed(mc_exec exec, mc_tensor image) {
  mc_tensor words =
      mc_temp(mc_eval(exec, mc_block(mc_cast(image, MC_U8), MC_AT(2, 0), MC_SHAPE(4, 4), MC_VNNI)));
  printf("A 4 x 4 block of bytes in VNNI order:");
  bool same = true;
  for (int x = 0; x < 4; x++) {
    const uint64_t word = mc_get_uint(words, MC_AT(0, x));
    printf(" %08llx", (unsigned long long)word);
    for (int row = 0; row < 4; row++) same &= (float)(word >> 8 * row & 0xff) == pixel(2 + row, x);
  }
  puts("");
  return same;
}

int main(void) {
  const mc_exec exec = mc_auto();
  const mc_scope scope = mc_scope_begin();
  static float pixels[HEIGHT * WIDTH];
  for (int i = 0; i < HEIGHT * WIDTH; i++) pixels[i] = pixel(i / WIDTH, i % WIDTH);
  mc_tensor image = new_surface(), edges = new_surface();
  mc_write(image, pixels, HEIGHT * WIDTH);

  const bool right = find_edges(exec, image, edges) && load_transposed(exec, image) &&
                     load_packed(exec, image) && mc_check() == MC_OK;
  printf("On %s, the results are %s.\n", mc_exec_name(exec), right ? "right" : "WRONG");
  mc_scope_end(scope);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
