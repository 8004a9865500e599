// SPDX-License-Identifier: ISC
// Copies of names that are freed together. After a failure, `failed` is set and results are NULL.
// [not audio]
#ifndef PINFOLD_PLAYER_STASH_H
#define PINFOLD_PLAYER_STASH_H

#include <pinfold/ir.h>

typedef struct {
  struct StashBlock *blocks;
  bool failed;
} Stash;

void *stash_take(Stash *stash, size_t count, size_t size);

/// NULL is copied as "".
const char *stash_text(Stash *stash, const char *text);
const char *const *stash_texts(Stash *stash, const char *const *texts, size_t count);
const PinfoldIrFile *stash_files(Stash *stash, const PinfoldIrFile *files, size_t count);

/// Takes the stash by value, so that it may lie in one of its own blocks.
void stash_free(Stash stash);

#endif
