// SPDX-License-Identifier: ISC
#ifndef PINFOLD_IR_COMMON_LIST_H
#define PINFOLD_IR_COMMON_LIST_H

#include <stdlib.h>

/// Returns `items` with room for one more than `count`, or NULL, which leaves them as they were.
/// The capacity is the next power of two, so a list need not store it.
static inline void *list_grow(void *items, size_t count, size_t size) {
  return count & (count - 1) ? items : reallocarray(items, count ? 2 * count : 1, size);
}

#endif
