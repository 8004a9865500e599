// SPDX-License-Identifier: ISC
// Text from other X clients: dropped files (XDND) and the clipboard. [UI thread]
#ifndef PINFOLD_UI_TRANSFER_H
#define PINFOLD_UI_TRANSFER_H

#include "event.h"

#include <X11/Xlib.h>

enum { TRANSFER_ATOMS = 16 };

typedef struct {
  Display *display;
  Window window;
  Atom atoms[TRANSFER_ATOMS];
  Window proxied;      ///< The host's window, while its drops come here; else None.
  Window target;       ///< The window that a drag believes it is over.
  Window source;       ///< Of a drag that offers files, or None.
  unsigned char *text; ///< What arrived last.
} Transfer;

/// Announces that `window` takes drops.
void transfer_start(Transfer *transfer, Display *display, Window window);
void transfer_stop(Transfer *transfer);

/// Most programs offer a drop only to a top-level window. Where that is little more than the
/// editor's frame, this has its drops sent here. Call it when the window was exposed.
void transfer_claim(Transfer *transfer, int width, int height);

/// Asks for the clipboard. It arrives as EVENT_PASTE.
void transfer_paste(const Transfer *transfer, Time time);

/// Does its part for an X event. Where true, `event` is news that holds until the next call.
bool transfer_handle(Transfer *transfer, const XEvent *x, Event *event);

#endif
