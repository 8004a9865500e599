// SPDX-License-Identifier: ISC
#include "stepper.h"

#include "task.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct StepTask {
  Task task;
  Sound sound;
  unsigned layer;
  int steps;
  char from[PATH_MAX], to[PATH_MAX];
} StepTask;

static void run(Task *task) {
  StepTask *step = (StepTask *)task;
  PinfoldFileList *list = NULL;
  if (pinfold_ir_neighbours(step->from, &list, NULL))
    return;
  const long count = (long)list->count, direction = step->steps > 0 ? 1 : -1;
  long at = (long)list->position + step->steps - (!list->found && direction > 0);
  for (long tried = 0; tried < count && !*step->to && !task->let_go; tried++, at += direction) {
    const char *path = list->paths[(at % count + count) % count];
    PinfoldIr *ir = NULL;
    if (!sound_load(&step->sound, step->layer, &path, 1, &ir, NULL))
      snprintf(step->to, sizeof step->to, "%s", path);
    pinfold_ir_free(ir);
  }
  pinfold_file_list_free(list);
}

static void destroy(Task *task) {
  free(task);
}

static StepTask *start(const Model *model, unsigned layer, int steps) {
  StepTask *step = layer_is_named(&model->named[layer]) ? calloc(1, sizeof *step) : NULL;
  if (!step)
    return NULL;
  step->task.run = run;
  step->task.destroy = destroy;
  step->sound = model->sound;
  step->layer = layer;
  step->steps = steps;
  snprintf(step->from, sizeof step->from, "%s", layer_home(&model->named[layer]));
  if (task_start(&step->task))
    return step;
  free(step);
  return NULL;
}

void stepper_tick(Stepper *stepper, Model *model) {
  StepTask *step = stepper->task;
  if (step && task_finish(&step->task)) {
    if (*step->to && !strcmp(step->from, layer_home(&model->named[step->layer])))
      model_load(model, step->layer, (const char *[]){step->to}, 1);
    task_drop(&step->task);
    stepper->task = NULL;
  }
  for (unsigned layer = 0; layer < LAYERS && !stepper->task; layer++) {
    if (stepper->owed[layer])
      stepper->task = start(model, layer, stepper->owed[layer]);
    stepper->owed[layer] = 0;
  }
}

void stepper_stop(Stepper *stepper) {
  task_close((Task *)stepper->task);
}
