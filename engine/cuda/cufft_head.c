// SPDX-License-Identifier: ISC
#include "cuda/cufft_head.h"

#include "cuda/cufft_plans.h"

#include <stdlib.h>

/// The channels go through plans of so many rows.
static uint32_t plan_rows(uint32_t channels) {
  if (channels <= 2 * FEWEST_ROWS)
    return FEWEST_ROWS;
  return cufft_class_rows(channels % cufft_class_rows(1) == 0);
}

uint32_t cufft_head_rows(uint32_t channels) {
  return (uint32_t)round_up(channels, plan_rows(channels));
}

static void lay_out(void *context, Arena *arena) {
  CufftHead *head = context;
  const Gpu *gpu = head->stage->gpu;
  const LaneGeometry *geometry = head->stage->geometries;
  const uint32_t size = geometry->partition;
  Target *kept = &head->job.kept;
  head->job.progress = arena_take(arena, sizeof(HeadProgress));
  kept->products = arena_take(arena, geometry->head_products * sizeof(Product));
  kept->first_product =
      arena_take(arena, (FORMAT_COUNT * geometry->output_count + 1) * sizeof(uint32_t));
  head->kept_spectra = arena_take(arena, (size_t)geometry->head_products * size * BIN_BYTES);
  head->work =
      arena_take(arena, MAX(cufft_work_bytes(gpu, size, plan_rows(geometry->input_count)),
                            cufft_work_bytes(gpu, size, plan_rows(geometry->output_count))));
}

PinfoldStatus cufft_head_init(CufftHead *head, GpuStage *stage, PinfoldError *why) {
  const LaneGeometry *geometry = stage->geometries;
  const uint32_t count = geometry->head_products;
  *head = (CufftHead){.stage = stage,
                      .job = {.line = stage->lines[0],
                              .kept = target_for(geometry, count),
                              .control = stage->stage.lanes[0].controls,
                              .completed = (uint32_t *)stage->stage.lanes[0].completed},
                      .window = stage->stage.window,
                      .results = stage->head_results};
  PinfoldStatus status = arena_new(stage->gpu, ON_DEVICE, lay_out, head, &head->on_device, why);
  if (status)
    return status;
  stage->stage.device_bytes += head->on_device.used;
  Product *products = calloc(count, sizeof *products);
  if (!products)
    return FAIL_NO_MEMORY(why);
  for (size_t p = 0; p < count; p++)
    products[p] = (Product){head->kept_spectra + p * geometry->partition * BIN_BYTES,
                            tile_words(FORMAT_FULL, head->job.kept.tile_shift), 0};
  status = device_write(stage->gpu, (void *)head->job.kept.products, products,
                        count * sizeof *products, why);
  free(products);
  return status;
}

void cufft_head_free(CufftHead *head) {
  if (head->stage)
    device_free(head->stage->gpu, head->on_device.base);
}

cudaError_t cufft_head_queue(void *context, cudaStream_t stream) {
  const CufftHead *head = context;
  const InputSpectra *line = &head->job.line;
  const uint32_t size = 1U << line->shift;
  const CufftRows in = {size,         plan_rows(line->inputs), cufft_head_rows(line->inputs),
                        head->window, line->delay_line,        head->work};
  const CufftRows out = {size,
                         plan_rows(line->outputs),
                         cufft_head_rows(line->outputs),
                         head->results,
                         line->sums,
                         head->work};
  cudaError_t error = cufft_forward(head->stage->gpu, &in, stream);
  if (!error)
    error = launch_head_multiply(head->job, stream);
  if (!error)
    error = cufft_inverse(head->stage->gpu, &out, stream);
  return error ? error : launch_head_commit(head->job, stream);
}
