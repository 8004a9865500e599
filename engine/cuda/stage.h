// SPDX-License-Identifier: ISC
// What a stage and its targets have on any GPU executor, and what an executor adds to them. For any
// thread but audio, with the device entered.
#ifndef PINFOLD_CUDA_STAGE_H
#define PINFOLD_CUDA_STAGE_H

#include "cuda/context.h"
#include "cuda/spectra.h"

typedef struct GpuExecutor GpuExecutor;

/// The first member of an executor's own stage.
typedef struct {
  Stage stage;
  Gpu *gpu;
  const GpuExecutor *executor;
  void *service;
  const LaneGeometry *geometries;
  uint32_t lane_count;
  uint32_t inputs, rate, block;
  InputSpectra lines[PINFOLD_MAX_LEVELS];
  BankSpace banks[PINFOLD_MAX_LEVELS]; ///< The host's copies of the lines'.
  float *head_results; ///< A window for each output, whose second half counts. All targets use it.
  /// The host, not the device, reads the lane's targets.
  bool reads_on_host[PINFOLD_MAX_LEVELS];
  Arena mapped, on_device;
} GpuStage;

struct GpuExecutor {
  const GpuService *service;
  size_t stage_bytes;
  Transformer transformer;
  /// Says how much room the transforms need: the quads from one spectrum to the next, and how many
  /// channels those of a head take at a time.
  uint32_t (*stride)(uint32_t partition);
  uint32_t (*head_rows)(uint32_t channels);
  bool keeps_sums; ///< For each lane, not only for a head.
  /// Gives each lane its doorbell and its notify, and has the service serve it.
  PinfoldStatus (*start)(GpuStage *stage, PinfoldError *why);
  /// Undoes as much of that as was done. No job is out, or the device has a fault.
  void (*stop)(GpuStage *stage);
  /// May be NULL. It comes before the first job for new targets.
  PinfoldStatus (*admit_targets)(GpuStage *stage, PinfoldError *why);
};

static inline bool stage_has_head(const GpuStage *stage) {
  return stage->geometries[0].offset == 0;
}

/// [any thread]
MappedRing mapped_ring(const Ring *ring);

/// The ring of a head's results. [any thread]
Ring stage_head_ring(const GpuStage *stage);

/// Where a lane reads. A head's window is a ring of two blocks. [any thread]
MappedRing stage_input_ring(const GpuStage *stage, uint32_t lane);

/// As in Executor.
PinfoldStatus gpu_stage_new(const GpuExecutor *executor, const StageRequest *request,
                            GpuStage **stage, PinfoldError *why);
void gpu_stage_free(GpuStage *stage);
PinfoldStatus gpu_targets_new(GpuStage *stage, const GpuSpectra *spectra, Targets **targets,
                              PinfoldError *why);
void gpu_targets_free(GpuStage *stage, Targets *targets);

#endif
