// SPDX-License-Identifier: ISC
#include "measurements.h"

#include "base/clock.h"
#include "ir/motion/space.h"
#include "task.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct MeasurementsTask {
  Task task;
  Sound sound;
  Measured found;
  double seconds;
} MeasurementsTask;

static void take_bank(Measured *found, const PinfoldBankInfo *bank, PinfoldPose pose) {
  const Axes head = axes_of_pose(pose.yaw, pose.pitch, pose.roll);
  found->of_room = !bank->directions;
  snprintf(found->bank, sizeof found->bank, "%u set%s: %s", bank->sets, bank->sets == 1 ? "" : "s",
           bank->grid);
  for (size_t i = 0; i < bank->chosen_count && i < sizeof found->at / sizeof *found->at; i++) {
    const PinfoldChosenSet *set = &bank->chosen[i];
    if (set->input >= PLUGIN_SOURCES)
      break;
    const Vector way =
        axes_outward(&head, vector_towards(set->direction.azimuth, set->direction.elevation));
    found->at[found->count++] =
        (Measurement){set->input,
                      set->set,
                      set->weight,
                      {(float)vector_azimuth(way), (float)vector_elevation(way)},
                      words("%s", set->place)};
  }
}

static void run(Task *task) {
  MeasurementsTask *own = (MeasurementsTask *)task;
  const int64_t start = clock_now();
  const char *files[PINFOLD_PLAYER_FILES];
  const size_t count = layer_list(&own->sound.sources.layers[0], files);
  PinfoldIr *ir = NULL;
  own->found.count = 0;
  if (count && !sound_load(&own->sound, 0, files, count, &ir, NULL) && ir->bank)
    take_bank(&own->found, ir->bank, own->sound.motion.pose);
  pinfold_ir_free(ir);
  own->seconds = (double)(clock_now() - start) / NS_PER_S;
}

static void destroy(Task *task) {
  free(task);
}

bool measurements_tick(Measurements *measurements, const Sound *sound, const Picture *picture,
                       bool by_hand, double now) {
  const bool is_bank = picture->loaded && picture->layers[0].is_bank;
  if (!measurements->task && is_bank &&
      (measurements->task = calloc(1, sizeof *measurements->task))) {
    measurements->task->task.run = run;
    measurements->task->task.destroy = destroy;
  }
  MeasurementsTask *task = measurements->task;
  if (!task)
    return false;
  const bool news = task_finish(&task->task);
  if (news) {
    measurements->found = task->found;
    measurements->made_at = now;
  }
  if (!is_bank)
    measurements->found.count = 0;
  measurements->busy = measurements->running = task->task.running;
  if (measurements->running || !is_bank)
    return news;
  measurements->busy = measurements->formings != picture->formings ||
                       !same_motion(&task->sound.motion, &sound->motion);
  if (!measurements->busy || now < measurements->made_at + (by_hand ? 1 : 9) * task->seconds)
    return news;
  task->sound = *sound;
  // Resampling would only cost time, unless the rate is part of a name.
  if (!strchr(sound->sources.layers[0].files[0], '$'))
    task->sound.sources.rate = 0;
  measurements->formings = picture->formings;
  measurements->running = task_start(&task->task);
  return news;
}

void measurements_stop(Measurements *measurements) {
  task_close((Task *)measurements->task);
}
