// SPDX-License-Identifier: ISC
#include "cuda/batch_graphs.h"

#include "cuda/graphs.h"

static uint32_t class_blocks(uint32_t block_class) {
  return 32U << 3 * block_class;
}

/// A long job on the same stream would make a short one late.
static uint32_t stream_of(uint32_t size) {
  enum { SIZES_ON_A_STREAM = 3 };
  return size / SIZES_ON_A_STREAM;
}

static void lay_out_mapped(void *context, Arena *arena) {
  BatchGraphs *graphs = context;
  for (SizeGraphs *size = graphs->sizes; size < graphs->sizes + graphs->size_count; size++) {
    size->space.finished = arena_take(arena, sizeof *size->space.finished);
    size->space.lists = arena_take(arena, BATCH_LISTS * sizeof(BatchList));
  }
}

/// The batches of a stream run one after another, and so share their memory.
static void lay_out_on_device(void *context, Arena *arena) {
  BatchGraphs *graphs = context;
  for (uint32_t first = 0, end; first < graphs->size_count; first = end) {
    size_t row_bytes = 0;
    size_t work_bytes = 0;
    for (end = first; end < graphs->size_count && stream_of(end) == stream_of(first); end++) {
      const uint32_t partition = (uint32_t)SMALLEST_PARTITION << end;
      const size_t rows = graphs->sizes[end].space.rows;
      row_bytes = MAX(row_bytes, rows * cufft_stride(partition) * QUAD_BYTES);
      for (uint32_t c = 0; c < cufft_row_classes(partition); c++)
        work_bytes = MAX(work_bytes, cufft_work_bytes(graphs->gpu, partition, cufft_class_rows(c)));
    }
    BatchList *list = arena_take(arena, sizeof *list);
    float *windows = arena_take(arena, row_bytes);
    void *spectra = arena_take(arena, row_bytes);
    void *work = arena_take(arena, work_bytes);
    for (SizeGraphs *size = graphs->sizes + first; size < graphs->sizes + end; size++) {
      size->space.number = arena_take(arena, sizeof *size->space.number);
      size->space.list = list;
      size->space.windows = windows;
      size->space.spectra = spectra;
      size->work = work;
    }
  }
}

cudaError_t batch_queue(void *context, cudaStream_t stream) {
  const BatchRecipe *recipe = context;
  const BatchSpace *space = &recipe->space;
  const CufftRows rows = {1U << space->shift, space->rows,    space->rows,
                          space->windows,     space->spectra, recipe->work};
  cudaError_t error = cudaSuccess;
  for (BatchStep step = BATCH_FETCH; !error && step <= BATCH_COMMIT; step++) {
    if (step == BATCH_STORE || step == BATCH_SCATTER)
      error = (step == BATCH_STORE ? cufft_forward : cufft_inverse)(recipe->gpu, &rows, stream);
    if (!error)
      error = launch_batch_step(step, *space, stream);
  }
  return error;
}

static cudaError_t make_graphs(Gpu *gpu, SizeGraphs *size) {
  cudaError_t error = cudaSuccess;
  for (uint32_t r = 0; r < cufft_row_classes(1U << size->space.shift); r++) {
    for (uint32_t b = 0; !error && b < BLOCK_CLASSES; b++) {
      BatchRecipe recipe = {gpu, size->space, size->work};
      recipe.space.rows = cufft_class_rows(r);
      recipe.space.blocks = class_blocks(b);
      error = graph_make(gpu, batch_queue, &recipe, &size->graphs[r][b]);
    }
  }
  return error;
}

PinfoldStatus batch_graphs_init(BatchGraphs *graphs, Gpu *gpu, PinfoldError *why) {
  graphs->gpu = gpu;
  graphs->size_count = log2_of(gpu->largest_partition / SMALLEST_PARTITION) + 1;
  for (uint32_t s = 0; s < graphs->size_count; s++) {
    const uint32_t partition = (uint32_t)SMALLEST_PARTITION << s;
    graphs->sizes[s].stream = gpu->plain[stream_of(s)];
    graphs->sizes[s].space.kinds = BATCH_FIXED | BATCH_BANKS;
    graphs->sizes[s].space.shift = log2_of(partition);
    graphs->sizes[s].space.rows = cufft_class_rows(cufft_row_classes(partition) - 1);
  }
  PinfoldStatus status = arena_new(gpu, MAPPED, lay_out_mapped, graphs, &graphs->mapped, why);
  if (!status)
    status = arena_new(gpu, ON_DEVICE, lay_out_on_device, graphs, &graphs->on_device, why);
  if (status)
    return status;
  cudaError_t error = cudaSuccess;
  for (uint32_t s = 0; !error && s < graphs->size_count; s++)
    error = make_graphs(gpu, &graphs->sizes[s]);
  return gpu_status(error ? error : gpu_await_stream(gpu, gpu->setup), "cannot make graphs", why);
}

void batch_graphs_free(BatchGraphs *graphs) {
  for (uint32_t s = 0; s < graphs->size_count; s++)
    for (uint32_t g = 0; g < ROW_CLASSES * BLOCK_CLASSES; g++)
      graph_free(graphs->sizes[s].graphs[g / BLOCK_CLASSES][g % BLOCK_CLASSES]);
  device_free(graphs->gpu, graphs->on_device.base);
  mapped_free(graphs->gpu, graphs->mapped.base);
}

cudaError_t batch_launch(const SizeGraphs *size, const BatchList *list) {
  const uint32_t rows = MAX(list->count, MAX(list->units[UNIT_INPUT], list->units[UNIT_SUM]));
  uint32_t r = 0;
  while (cufft_class_rows(r) < rows)
    r++;
  uint32_t b = 0;
  while (b + 1 < BLOCK_CLASSES && class_blocks(b) < list->units[UNIT_TILE])
    b++;
  return cudaGraphLaunch(size->graphs[r][b], size->stream);
}
