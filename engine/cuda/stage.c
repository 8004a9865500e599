// SPDX-License-Identifier: ISC
#include "cuda/stage.h"

#include "cuda/pools.h"

#include <stdlib.h>
#include <string.h>

PinfoldStatus stage_make_rings(GpuStage *stage, void (*lay_out)(GpuStage *stage, Arena *arena),
                               PinfoldError *why) {
  Arena arena = {NULL, 0};
  lay_out(stage, &arena);
  stage->pinned_bytes = arena.used;
  const PinfoldStatus status =
      pinned_alloc_zeroed(stage->gpu, arena.used, (void **)&stage->pinned, why);
  if (status)
    return status;
  arena = (Arena){stage->pinned, 0};
  lay_out(stage, &arena);
  return PINFOLD_OK;
}

void stage_clear(GpuStage *stage) {
  Gpu *gpu = stage->gpu;
  memset(stage->pinned + stage->counter_bytes, 0, stage->pinned_bytes - stage->counter_bytes);
  for (const GpuLevel *level = stage->levels; level < stage->levels + stage->lane_count; level++)
    gpu_check(gpu, device_clear(gpu, level->spectra.delay_line, level->delay_line_bytes));
  gpu_check(gpu, gpu_await_stream(gpu->chores));
}

void stage_free(GpuStage *stage) {
  if (stage->executor->release)
    stage->executor->release(stage);
  for (uint32_t l = 0; l < stage->lane_count; l++)
    level_free(&stage->levels[l], stage->gpu);
  pinned_free(stage->gpu, stage->pinned);
  free(stage);
}
