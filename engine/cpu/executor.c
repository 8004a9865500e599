// SPDX-License-Identifier: ISC
#include "cpu/executor.h"

#include "base/error.h"
#include "cpu/scheduler.h"

#include <stdlib.h>

typedef struct {
  Stage stage;
  uint32_t count;
  uint32_t scheduled; ///< The tasks that the scheduler knows.
  Task tasks[];
} CpuStage;

typedef struct {
  Spectra spectra;
  FilterSpectra levels[PINFOLD_MAX_LEVELS];
} CpuSpectra;

typedef struct {
  Targets targets;
  CpuTarget lanes[PINFOLD_MAX_LEVELS];
} CpuTargets;

static void notify(void *task, int64_t look_by) {
  (void)look_by; // The scheduler knows the lane's slack.
  scheduler_notify(task);
}

static bool assist(void *task) {
  return scheduler_assist(task);
}

static void stage_free(Stage *stage) {
  CpuStage *self = (CpuStage *)stage;
  for (uint32_t t = 0; t < self->scheduled; t++)
    scheduler_remove(&self->tasks[t]);
  for (uint32_t t = 0; t < self->count; t++)
    cpu_lane_free(&self->tasks[t].lane);
  free(self);
}

static PinfoldStatus stage_new(const StageRequest *request, Stage **stage, PinfoldError *why) {
  CpuStage *self = calloc(1, sizeof *self + request->lane_count * sizeof(Task));
  *stage = NULL;
  if (!self)
    return FAIL_NO_MEMORY(why);
  self->count = request->lane_count;
  for (; self->scheduled < self->count; self->scheduled++) {
    Task *task = &self->tasks[self->scheduled];
    CpuLane *lane = &task->lane;
    PinfoldStatus status =
        cpu_lane_init(lane, &request->lanes[self->scheduled], request->history, why);
    if (!status)
      status = scheduler_add(task, request->rate, why);
    if (status) {
      stage_free(&self->stage);
      return status;
    }
    self->stage.lanes[self->scheduled] = (Lane){.controls = lane->controls,
                                                .submitted = &lane->submitted,
                                                .completed = &lane->completed,
                                                .first_audible = &lane->first_audible,
                                                .notify = notify,
                                                .assist = assist,
                                                .context = task,
                                                .transitions = lane->transitions};
  }
  *stage = &self->stage;
  return PINFOLD_OK;
}

static void spectra_free(Spectra *spectra) {
  for (uint32_t l = 0; l < PINFOLD_MAX_LEVELS; l++)
    filter_spectra_free(&((CpuSpectra *)spectra)->levels[l]);
  free(spectra);
}

/// NULL unless there is one with the same size of partition.
static const FilterSpectra *level_like(const Spectra *spectra, const SpectraTable *table) {
  for (uint32_t l = 0; spectra && l < PINFOLD_MAX_LEVELS; l++) {
    const FilterSpectra *level = &((const CpuSpectra *)spectra)->levels[l];
    if (level->fft && level->fft->size == table->level.partition)
      return level;
  }
  return NULL;
}

static PinfoldStatus spectra_new(Stage *stage, const SpectraRequest *request, Spectra **spectra,
                                 PinfoldError *why) {
  CpuSpectra *self = calloc(1, sizeof *self);
  *spectra = NULL;
  if (!self)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t l = 0; !status && l < ((CpuStage *)stage)->count; l++)
    status = filter_spectra_init(&self->levels[l], &request->tables[l],
                                 level_like(request->earlier, &request->tables[l]), why);
  if (status)
    spectra_free(&self->spectra);
  else
    *spectra = &self->spectra;
  return status;
}

static void targets_free(Stage *stage, Targets *targets) {
  for (uint32_t l = 0; l < ((CpuStage *)stage)->count; l++)
    cpu_target_free(&((CpuTargets *)targets)->lanes[l]);
  free(targets);
}

static PinfoldStatus targets_new(Stage *stage, const Spectra *spectra, Targets **targets,
                                 PinfoldError *why) {
  CpuTargets *self = calloc(1, sizeof *self);
  *targets = NULL;
  if (!self)
    return FAIL_NO_MEMORY(why);
  for (uint32_t l = 0; l < ((CpuStage *)stage)->count; l++) {
    if (!cpu_target_init(&self->lanes[l], &((const CpuSpectra *)spectra)->levels[l])) {
      targets_free(stage, &self->targets);
      return FAIL_NO_MEMORY(why);
    }
    self->targets.lanes[l].name = &self->lanes[l];
    self->targets.lanes[l].results = self->lanes[l].results;
  }
  *targets = &self->targets;
  return PINFOLD_OK;
}

const Executor cpu_executor = {.stage_new = stage_new,
                               .stage_free = stage_free,
                               .spectra_new = spectra_new,
                               .spectra_free = spectra_free,
                               .targets_new = targets_new,
                               .targets_free = targets_free};
