// SPDX-License-Identifier: ISC
// What a stage has on either GPU executor, and what an executor adds to it. For any thread but
// audio, with the device entered.
#ifndef PINFOLD_CUDA_STAGE_H
#define PINFOLD_CUDA_STAGE_H

#include "cuda/level.h"
#include "lane/executor.h"

typedef struct GpuExecutor GpuExecutor;

/// The first member of an executor's own stage.
typedef struct GpuStage GpuStage;
struct GpuStage {
  Stage stage;
  Gpu *gpu;
  const GpuExecutor *executor;
  void *service;
  uint32_t lane_count;
  int64_t timeout_ns;
  Lane lanes[PINFOLD_MAX_LEVELS];
  Inlet inlets[PINFOLD_MAX_LEVELS];
  GpuLevel levels[PINFOLD_MAX_LEVELS];
  char *pinned; ///< Counters, then rings.
  size_t counter_bytes, pinned_bytes;
  GpuStage *next_abandoned;
};

struct GpuExecutor {
  PinfoldBackend backend;
  size_t stage_bytes;
  /// Starts what serves all of its stages on a device.
  PinfoldStatus (*open)(Gpu *gpu, void **service, PinfoldError *why);
  /// Ends it, once it has no stage. False if the device still works for it: then try again later.
  bool (*close)(void *service);
  /// Fills in the levels, the lanes and their rings. `budget` is as for level_init.
  PinfoldStatus (*build)(GpuStage *stage, const StageRequest *request, size_t budget,
                         PinfoldError *why);
  /// As StageMethods.start.
  PinfoldStatus (*start)(GpuStage *stage, const uint64_t *first_jobs, PinfoldError *why);
  /// Whether the device is done with the stage, which will get no more jobs. It is asked
  /// repeatedly.
  bool (*has_let_go)(GpuStage *stage);
  /// Takes the stage out of the service, whether or not the device is done with it.
  void (*detach)(GpuStage *stage);
  /// Frees what `build` made beyond the fields above. May be NULL.
  void (*release)(GpuStage *stage);
};

extern const GpuExecutor resident_executor;
extern const GpuExecutor cufft_executor;

/// Lays out memory that has yet to be allocated: first with no base, to learn the size, then again.
typedef struct {
  char *base;
  size_t used;
} Arena;

static inline void *arena_take(Arena *arena, size_t bytes) {
  const size_t alignment = 256;
  char *taken = arena->base ? arena->base + arena->used : NULL;
  arena->used += (bytes + alignment - 1) / alignment * alignment;
  return taken;
}

/// Gets the stage's pinned memory for `lay_out`, which takes the counters first and sets
/// counter_bytes.
PinfoldStatus stage_make_rings(GpuStage *stage, void (*lay_out)(GpuStage *stage, Arena *arena),
                               PinfoldError *why);

/// As StageMethods.clear.
void stage_clear(GpuStage *stage);

/// Frees a stage that the device no longer uses.
void stage_free(GpuStage *stage);

#endif
