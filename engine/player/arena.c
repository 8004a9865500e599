// SPDX-License-Identifier: ISC
#include "player/arena.h"

#include <stdlib.h>
#include <string.h>

struct ArenaBlock {
  struct ArenaBlock *next;
  max_align_t bytes[];
};

void *arena_take(Arena *arena, size_t count, size_t size) {
  struct ArenaBlock *block = arena->failed ? NULL : calloc(1, sizeof *block + count * size);
  if (!block) {
    arena->failed = true;
    return NULL;
  }
  block->next = arena->blocks;
  arena->blocks = block;
  return block->bytes;
}

const char *arena_text(Arena *arena, const char *text) {
  if (!text || !*text)
    return "";
  const size_t size = strlen(text) + 1;
  char *copy = arena_take(arena, size, 1);
  return copy ? memcpy(copy, text, size) : NULL;
}

const char *const *arena_texts(Arena *arena, const char *const *texts, size_t count) {
  const char **copies = arena_take(arena, count, sizeof *copies);
  for (size_t i = 0; copies && i < count; i++)
    copies[i] = arena_text(arena, texts[i]);
  return copies;
}

const PinfoldIrFile *arena_files(Arena *arena, const PinfoldIrFile *files, size_t count) {
  PinfoldIrFile *copies = arena_take(arena, count, sizeof *copies);
  for (size_t i = 0; copies && i < count; i++)
    copies[i] = (PinfoldIrFile){arena_text(arena, files[i].name), arena_text(arena, files[i].path)};
  return copies;
}

void arena_free(Arena arena) {
  while (arena.blocks) {
    struct ArenaBlock *next = arena.blocks->next;
    free(arena.blocks);
    arena.blocks = next;
  }
}
