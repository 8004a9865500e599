// SPDX-License-Identifier: ISC
// What a load has made, under keys that stand for all that went into it. The next load asks here
// before it reads or works anything out.
#ifndef PINFOLD_IR_COMMON_MEMO_H
#define PINFOLD_IR_COMMON_MEMO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// A hash, which starts as zeros.
typedef struct {
  uint64_t low, high;
} Key;

void key_add(Key *key, const void *bytes, size_t size);

/// For a value with no padding.
#define KEY_ADD(key, value) key_add(key, &(value), sizeof(value))

/// One that equals no other.
Key key_unique(void);

/// For a tree of things that start with a key.
int key_compare(const void *a, const void *b);

typedef struct {
  void *tree;
} Memo;

/// Keeps a copy, unless the key is there already. False for want of memory.
bool memo_put(Memo *memo, Key key, const void *bytes, size_t size);

/// NULL if the key is not there.
const void *memo_get(const Memo *memo, Key key);

void memo_clear(Memo *memo);

#endif
