// SPDX-License-Identifier: ISC
// The thread that makes pictures, so that the host's window never waits for a file. [UI thread]
#ifndef PINFOLD_UI_STUDIO_H
#define PINFOLD_UI_STUDIO_H

#include "picture.h"

typedef struct Studio Studio;

/// NULL where memory or threads have run out.
Studio *studio_new(void);

/// Does not wait for long work: the thread then frees itself. NULL is ignored.
void studio_free(Studio *studio);

/// Orders a picture of the model as it is now. Of orders that pile up, the newest wins.
void studio_order(Studio *studio, const Model *model, Selection selection);

/// Copies a picture that was finished since the last call, if there is one.
bool studio_collect(Studio *studio, Picture *picture);

/// Whether an order is still to be finished or collected.
bool studio_busy(Studio *studio);

#endif
