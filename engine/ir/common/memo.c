// SPDX-License-Identifier: ISC
#include "ir/common/memo.h"

#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void key_add(Key *key, const void *bytes, size_t size) {
  const XXH128_hash_t added = XXH3_128bits(bytes, size);
  const uint64_t both[] = {key->low, key->high, added.low64, added.high64};
  const XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
  *key = (Key){hash.low64, hash.high64};
}

Key key_unique(void) {
  static atomic_uint_fast64_t made;
  return (Key){atomic_fetch_add(&made, 1), 1};
}

int key_compare(const void *a, const void *b) {
  return memcmp(a, b, sizeof(Key));
}

typedef struct {
  Key key;
  max_align_t bytes[];
} Entry;

bool memo_put(Memo *memo, Key key, const void *bytes, size_t size) {
  Entry *entry = malloc(sizeof *entry + size);
  if (!entry)
    return false;
  entry->key = key;
  memcpy(entry->bytes, bytes, size);
  Entry **found = tsearch(entry, &memo->tree, key_compare);
  if (!found || *found != entry)
    free(entry);
  return found != NULL;
}

const void *memo_get(const Memo *memo, Key key) {
  Entry **found = tfind(&key, &memo->tree, key_compare);
  return found ? (*found)->bytes : NULL;
}

void memo_clear(Memo *memo) {
  tdestroy(memo->tree, free);
  memo->tree = NULL;
}
