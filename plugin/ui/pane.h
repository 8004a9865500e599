// SPDX-License-Identifier: ISC
// An X11 window with a cairo image behind it, on a connection of its own. [UI thread]
#ifndef PINFOLD_UI_PANE_H
#define PINFOLD_UI_PANE_H

#include "event.h"

#include <cairo.h>

typedef struct Pane Pane;

typedef struct {
  uintptr_t parent; ///< The host's window, or 0 for a window of its own.
  const char *title;
  uint32_t background;              ///< 0xRRGGBB, seen until the image is presented.
  double width, height;             ///< At first, before scaling.
  double least_width, least_height; ///< Likewise.
  double scale;                     ///< 0 takes it from the desktop's Xft.dpi.
  /// Returns false for a key that is the host's to handle.
  bool (*on_event)(void *context, const Event *event);
  void *context;
} PaneSetup;

/// NULL where there is no display.
Pane *pane_new(const PaneSetup *setup);
void pane_free(Pane *pane);

uintptr_t pane_handle(const Pane *pane);
double pane_scale(const Pane *pane);
void pane_show(Pane *pane, bool shown);
void pane_resize(Pane *pane, unsigned width, unsigned height);
void pane_set_pointer(Pane *pane, Pointer pointer);

/// Passes on what has happened, without waiting. False once the window was closed.
bool pane_poll(Pane *pane);

/// The image to draw into, as large as the window. `fresh` says that it is blank. NULL while
/// nothing would be seen.
cairo_surface_t *pane_image(Pane *pane, bool *fresh);

/// Copies part of the image to the screen.
void pane_present(Pane *pane, const cairo_rectangle_int_t *area);

#endif
