// SPDX-License-Identifier: ISC
// What keys mean, in any layout, with dead keys and the Compose key. [UI thread]
#ifndef PINFOLD_UI_KEYBOARD_H
#define PINFOLD_UI_KEYBOARD_H

#include "event.h"
#include "text.h"

/// Starts as zeros.
typedef struct {
  struct xkb_compose_state *sequence; ///< NULL until the first accent, or if there is no table.
} Keyboard;

typedef struct {
  Key key;
  char text[2 * UTF8_CHARACTER_SIZE]; ///< Of KEY_TEXT; empty if it types nothing.
  bool is_in_sequence;                ///< It begins, continues or gives up an accented letter.
} Keystroke;

/// `symbol` is an X keysym.
Keystroke keyboard_press(Keyboard *keyboard, uint32_t symbol);

/// Forgets an accent that waits for its letter.
void keyboard_reset(Keyboard *keyboard);

void keyboard_free(Keyboard *keyboard);

#endif
