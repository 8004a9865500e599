// SPDX-License-Identifier: ISC
// Strips of whole sentences: errors, warnings, and the offer of a file's partners. [UI thread]
#ifndef PINFOLD_UI_NOTICES_H
#define PINFOLD_UI_NOTICES_H

#include "view.h"

/// Cuts them from the bottom of `room`, so that a list above them holds still.
void notices_paint(View *view, Box *room);

/// `message` without the folder of the path that it starts with.
const char *notice_without_folder(const char *message);

/// Why nothing can be drawn, or "".
const char *invitation_error(const View *view);

#endif
