// SPDX-License-Identifier: ISC
// Copies of names that are freed together. After a failure, `failed` is set and results are NULL.
#ifndef PINFOLD_PLAYER_ARENA_H
#define PINFOLD_PLAYER_ARENA_H

#include <pinfold/ir.h>

typedef struct {
  struct ArenaBlock *blocks;
  bool failed;
} Arena;

void *arena_take(Arena *arena, size_t count, size_t size);

/// NULL is copied as "".
const char *arena_text(Arena *arena, const char *text);
const char *const *arena_texts(Arena *arena, const char *const *texts, size_t count);
const PinfoldIrFile *arena_files(Arena *arena, const PinfoldIrFile *files, size_t count);

/// Takes the arena by value, so that it may lie in one of its own blocks.
void arena_free(Arena arena);

#endif
