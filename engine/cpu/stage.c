// SPDX-License-Identifier: ISC
// A plan's levels as lanes on the workers, behind the interface that the core drives.
#include "base/error.h"
#include "cpu/executor.h"
#include "cpu/scheduler.h"

#include <stdlib.h>

typedef struct {
  Stage stage;
  Task *tasks;
  uint32_t count;
  uint32_t scheduled; ///< The tasks that the scheduler knows.
} CpuStage;

static void notify(Lane *lane) {
  scheduler_notify(lane->context);
}

static bool assist(Lane *lane) {
  return scheduler_assist(lane->context);
}

static PinfoldStatus start(Stage *stage, const uint64_t *first_jobs, PinfoldError *why) {
  (void)why;
  CpuStage *self = (CpuStage *)stage;
  for (uint32_t t = 0; t < self->count; t++)
    cpu_lane_start(&self->tasks[t].lane, first_jobs[t]);
  return PINFOLD_OK;
}

static void clear(Stage *stage) {
  CpuStage *self = (CpuStage *)stage;
  for (uint32_t t = 0; t < self->count; t++)
    cpu_lane_clear(&self->tasks[t].lane);
}

static void destroy(Stage *stage) {
  CpuStage *self = (CpuStage *)stage;
  for (uint32_t t = 0; t < self->scheduled; t++)
    scheduler_remove(&self->tasks[t]);
  for (uint32_t t = 0; t < self->count; t++)
    cpu_lane_free(&self->tasks[t].lane);
  free(self->tasks);
  free(stage->lanes);
  free(self);
}

static const StageMethods methods = {start, clear, destroy};

static PinfoldStatus add_lanes(CpuStage *self, const StageRequest *request, PinfoldError *why) {
  self->stage.lanes = calloc(request->table_count + 1, sizeof(Lane));
  self->tasks = calloc(request->table_count + 1, sizeof(Task));
  if (!self->stage.lanes || !self->tasks)
    return FAIL_NO_MEMORY(why);
  self->count = request->table_count;
  for (uint32_t t = 0; t < self->count; t++) {
    Task *task = &self->tasks[t];
    Lane *port = &self->stage.lanes[t];
    port->notify = notify;
    port->assist = assist;
    port->context = task;
    PinfoldStatus status =
        cpu_lane_init(&task->lane, port, &request->tables[t], request->history, why);
    if (status == PINFOLD_OK)
      status = scheduler_add(task, request->rate, why);
    if (status != PINFOLD_OK)
      return status;
    self->scheduled++;
  }
  return PINFOLD_OK;
}

PinfoldStatus cpu_stage_new(const StageRequest *request, Stage **stage, PinfoldError *why) {
  *stage = NULL;
  CpuStage *self = calloc(1, sizeof *self);
  if (!self)
    return FAIL_NO_MEMORY(why);
  self->stage.methods = &methods;
  const PinfoldStatus status = add_lanes(self, request, why);
  if (status == PINFOLD_OK)
    *stage = &self->stage;
  else
    destroy(&self->stage);
  return status;
}
