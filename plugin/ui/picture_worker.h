// SPDX-License-Identifier: ISC
// The thread that makes pictures, so that the host's window never waits for a file. [UI thread]
#ifndef PINFOLD_UI_PICTURE_WORKER_H
#define PINFOLD_UI_PICTURE_WORKER_H

#include "picture.h"

typedef struct PictureWorker PictureWorker;

/// NULL where memory or threads have run out.
PictureWorker *picture_worker_new(void);

/// Does not wait for long work: the thread then frees itself. NULL is ignored.
void picture_worker_free(PictureWorker *worker);

/// Orders a picture of the model as it is now. Of orders that pile up, the newest wins.
void picture_worker_order(PictureWorker *worker, const Model *model, Selection selection);

/// Copies a picture that was finished since the last call, if there is one.
bool picture_worker_collect(PictureWorker *worker, Picture *picture);

/// Whether an order is still to be finished or collected.
bool picture_worker_busy(PictureWorker *worker);

#endif
