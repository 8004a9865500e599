// SPDX-License-Identifier: ISC
// Gives each event to the spot or the part that it is for. [UI thread]
#ifndef PINFOLD_UI_INPUT_H
#define PINFOLD_UI_INPUT_H

#include "view.h"

/// False for a key that it has no use for.
bool view_handle(View *view, const Event *event);

#endif
