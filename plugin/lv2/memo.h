// SPDX-License-Identifier: ISC
// A text that the plugin keeps for its editor, which hosts destroy whenever its window closes.
#ifndef PINFOLD_LV2_MEMO_H
#define PINFOLD_LV2_MEMO_H

#include "common/protocol.h"

#include <stdatomic.h>
#include <stdbool.h>

/// It starts as zeros.
typedef struct {
  atomic_uint turn; ///< Odd while a thread has taken it.
  atomic_char text[MEMO_BYTES];
} Memo;

/// Gives the text, which stays as it is until memo_give_back; NULL if another thread has it.
/// [any thread]
const char *memo_take(Memo *memo);
void memo_give_back(Memo *memo);

/// Replaces the text, unless `text` is too long for it. False if another thread has it.
/// [any thread]
bool memo_write(Memo *memo, const char *text);

/// Copies the text without taking it, so that a save never makes the audio thread lose one.
/// [not audio]
void memo_copy(Memo *memo, char text[MEMO_BYTES]);

#endif
