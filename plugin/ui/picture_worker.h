// SPDX-License-Identifier: ISC
// Has pictures made, away from the host's window, and no more often than is worth it. [UI thread]
#ifndef PINFOLD_UI_PICTURE_WORKER_H
#define PINFOLD_UI_PICTURE_WORKER_H

#include "model.h"
#include "picture.h"

typedef struct {
  struct PictureTask *task;
  Selection selection;
  bool selection_due, align_due; ///< For the caller to set.
  bool busy;                     ///< The picture is being made, or will be.
  bool running;                  ///< It is being made.
  bool reading;                  ///< It is of other files than the plugin's.
  PinfoldError trouble;          ///< Why aligning failed, or "".
  unsigned changes;              ///< The model's, at the last tick.
  double stale_at;               ///< When the picture fell behind the controls.
  double changed_at, made_at;    ///< Of the controls, and of the picture.
  double cost;                   ///< The seconds that that took.
} PictureWorker;

/// `worker` starts as zeros. False without memory.
bool picture_worker_start(PictureWorker *worker);
void picture_worker_stop(PictureWorker *worker);

/// Orders what is due. True if `picture` has been replaced.
bool picture_worker_tick(PictureWorker *worker, Model *model, Picture *picture, double now);

#endif
