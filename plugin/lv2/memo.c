// SPDX-License-Identifier: ISC
#include "memo.h"

#include <string.h>

const char *memo_take(Memo *memo) {
  return atomic_fetch_or(&memo->turn, 1) & 1 ? NULL : (const char *)memo->text;
}

void memo_give_back(Memo *memo) {
  atomic_fetch_add(&memo->turn, 1);
}

bool memo_write(Memo *memo, const char *text) {
  if (!memo_take(memo))
    return false;
  const size_t bytes = strnlen(text, MEMO_BYTES) + 1;
  for (size_t i = 0; bytes <= MEMO_BYTES && i < bytes; i++)
    atomic_store_explicit(&memo->text[i], text[i], memory_order_release);
  memo_give_back(memo);
  return true;
}

void memo_copy(Memo *memo, char text[MEMO_BYTES]) {
  unsigned turn;
  do {
    turn = atomic_load(&memo->turn);
    for (size_t i = 0; i < MEMO_BYTES; i++)
      text[i] = atomic_load_explicit(&memo->text[i], memory_order_acquire);
  } while (turn & 1 || turn != atomic_load(&memo->turn));
}
