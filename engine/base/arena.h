// SPDX-License-Identifier: ISC
// Lays out memory that has yet to be allocated: first with no base, to learn the size, then again.
#ifndef PINFOLD_BASE_ARENA_H
#define PINFOLD_BASE_ARENA_H

#include "base/numbers.h"

#include <stddef.h>

typedef struct {
  char *base;
  size_t used;
} Arena;

/// [owner]
static inline void *arena_take_aligned(Arena *arena, size_t bytes, size_t alignment) {
  const size_t start = round_up(arena->used, alignment);
  arena->used = start + bytes;
  return arena->base ? arena->base + start : NULL;
}

#endif
