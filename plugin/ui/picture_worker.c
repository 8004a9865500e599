// SPDX-License-Identifier: ISC
#include "picture_worker.h"

#include "base/clock.h"
#include "task.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REST_SECONDS 0.25
// A blend of this many taps is quick, and only a blend shows how cabinets cancel.
#define QUICK_TAPS 100000

typedef struct PictureTask {
  Task task;
  PictureRequest request;
  PictureCache cache;
  bool align, changed;
  PinfoldLive aligned;
  PinfoldError trouble;
  double seconds;
} PictureTask;

static void run(Task *task) {
  PictureTask *own = (PictureTask *)task;
  const int64_t start = clock_now();
  own->changed = picture_cache_update(&own->cache, &own->request);
  own->seconds = (double)(clock_now() - start) / NS_PER_S;
  own->aligned = own->request.sound.live;
  if (own->align && !picture_cache_align(&own->cache, &own->aligned, &own->trouble))
    own->trouble.message[0] = '\0';
}

static void destroy(Task *task) {
  picture_cache_clear(&((PictureTask *)task)->cache);
  free(task);
}

bool picture_worker_start(PictureWorker *worker) {
  worker->selection = (Selection){PINFOLD_ALL, PINFOLD_ALL};
  worker->task = calloc(1, sizeof *worker->task);
  if (worker->task) {
    worker->task->task.run = run;
    worker->task->task.destroy = destroy;
  }
  return worker->task;
}

void picture_worker_stop(PictureWorker *worker) {
  task_close((Task *)worker->task);
}

static void apply_alignment(const PictureTask *task, Model *model) {
  static const PinfoldLayerControl controls[] = {PINFOLD_LAYER_DELAY, PINFOLD_LAYER_INVERT};
  for (unsigned layer = 0; layer < plugin_layers(model->sound.plugin); layer++)
    for (size_t i = 0; i < sizeof controls / sizeof *controls; i++)
      if (task->cache.layers[layer].formed)
        model_set(model, PORT_OF_LAYER(layer, controls[i]),
                  layer_control(&task->aligned, layer, controls[i]));
}

static bool collect(PictureWorker *worker, Model *model, Picture *picture, double now) {
  const PictureTask *task = worker->task;
  if (task->align) {
    worker->trouble = task->trouble;
    if (!*task->trouble.message)
      apply_alignment(task, model);
  }
  if (!task->changed)
    return task->align;
  picture_copy(picture, &task->cache.picture);
  worker->made_at = worker->stale_at = now;
  worker->cost = task->seconds;
  return true;
}

/// When the picture should follow a change. The displays follow every control by themselves, so the
/// plugin's work is done a second time only once the controls rest, or for 2 % of a core. A cabinet
/// is blended at once, for at most half a core under a hand and a tenth under automation.
static double due_at(const PictureWorker *worker, const Picture *picture, Change change,
                     bool by_hand) {
  const double cost = worker->cost;
  const double paced = worker->made_at + (by_hand ? fmax(0.03, cost) : fmax(0.2, 9 * cost));
  if (picture->frames * picture->paths <= QUICK_TAPS &&
      (change == CHANGE_LAYERS || (change == CHANGE_FORM && by_hand && cost < REST_SECONDS / 10)))
    return paced;
  return fmin(fmax(worker->changed_at + REST_SECONDS, paced),
              worker->stale_at + fmax(2, 50 * cost));
}

bool picture_worker_tick(PictureWorker *worker, Model *model, Picture *picture, double now) {
  PictureTask *task = worker->task;
  const bool news = task_finish(&task->task) && collect(worker, model, picture, now);
  if (worker->changes != model->changes)
    worker->changed_at = now;
  worker->changes = model->changes;
  worker->running = task->task.running;
  if (worker->running)
    return news;
  const Sound *sound = &model->sound;
  worker->reading = false;
  for (unsigned layer = 0; layer < LAYERS && model->reported; layer++)
    worker->reading |= !same_layer_files(&sound->sources.layers[layer],
                                         &task->request.sound.sources.layers[layer]);
  const Change change = picture_change(picture, sound);
  if (!change)
    worker->stale_at = now;
  const bool blend =
      worker->selection_due || (change && now >= due_at(worker, picture, change, model->by_hand));
  // A report may mean that a file has changed on disk. Looking costs little if it has not.
  const bool look = model->reported && change != CHANGE_FORM;
  worker->busy = change || model->reported;
  if (!blend && !look && !worker->reading && !worker->align_due)
    return news;
  task->request.sound = *sound;
  task->request.selection = worker->selection;
  task->request.blend = blend;
  task->align = worker->align_due;
  worker->busy = true;
  worker->running = task_start(&task->task);
  if (worker->running)
    model->reported = worker->selection_due = worker->align_due = false;
  return news;
}
