// SPDX-License-Identifier: ISC
#include "player/stash.h"

#include <stdlib.h>
#include <string.h>

struct StashBlock {
  struct StashBlock *next;
  max_align_t bytes[];
};

void *stash_take(Stash *stash, size_t count, size_t size) {
  struct StashBlock *block = stash->failed ? NULL : calloc(1, sizeof *block + count * size);
  if (!block) {
    stash->failed = true;
    return NULL;
  }
  block->next = stash->blocks;
  stash->blocks = block;
  return block->bytes;
}

const char *stash_text(Stash *stash, const char *text) {
  if (!text || !*text)
    return "";
  const size_t size = strlen(text) + 1;
  char *copy = stash_take(stash, size, 1);
  return copy ? memcpy(copy, text, size) : NULL;
}

const char *const *stash_texts(Stash *stash, const char *const *texts, size_t count) {
  const char **copies = stash_take(stash, count, sizeof *copies);
  for (size_t i = 0; copies && i < count; i++)
    copies[i] = stash_text(stash, texts[i]);
  return copies;
}

const PinfoldIrFile *stash_files(Stash *stash, const PinfoldIrFile *files, size_t count) {
  PinfoldIrFile *copies = stash_take(stash, count, sizeof *copies);
  for (size_t i = 0; copies && i < count; i++)
    copies[i] = (PinfoldIrFile){stash_text(stash, files[i].name), stash_text(stash, files[i].path)};
  return copies;
}

void stash_free(Stash stash) {
  while (stash.blocks) {
    struct StashBlock *next = stash.blocks->next;
    free(stash.blocks);
    stash.blocks = next;
  }
}
