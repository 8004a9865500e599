// SPDX-License-Identifier: ISC
// Works the spots from the keyboard: the focus, and typing. [UI thread]
#ifndef PINFOLD_UI_KEYS_H
#define PINFOLD_UI_KEYS_H

#include "view.h"

/// Turns a spot into a field that holds `text`, unless it is one already.
void keys_start_typing(View *view, const Spot *spot, const char *text);

/// A press elsewhere ends typing, and moves the focus.
void keys_before_press(View *view, const Spot *spot);
void keys_blur(View *view);

/// Takes a key or a paste. False where it is not for a spot.
bool keys_handle(View *view, const Event *event);

/// Paints the field if that spot is being typed in, and says whether it is.
bool keys_paint_field(View *view, const Spot *spot);

/// Rings the spot that has the focus, once all are marked.
void keys_paint_focus(View *view);

#endif
