// SPDX-License-Identifier: ISC
// Files and folders as the browser lists them, and the search among them. [any one thread]
#ifndef PINFOLD_UI_ENTRIES_H
#define PINFOLD_UI_ENTRIES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  bool is_folder;
  size_t below; ///< Where the part of `path` starts that lies below the listed folder.
  char *key;    ///< That part, as a search sees it; NULL in a list that is not searched.
  char path[];
} Entry;

/// It owns them, and starts as zeros.
typedef struct {
  Entry **at;
  size_t count;
} Entries;

/// NULL without memory.
Entry *entries_add(Entries *entries, const char *path, bool is_folder);

/// Moves all of `from` to the end of `to`, or as many as there is memory for.
void entries_move(Entries *to, Entries *from);

void entries_clear(Entries *entries);

/// Lets a search find the entry by what follows the first `below` bytes of its path.
void entry_index(Entry *entry, size_t below);

/// Words to look for, each in any place and any letter case. A letter without an accent also
/// stands for one that has it.
typedef struct {
  char words[2048]; ///< End to end, up to an empty one.
} Query;

void query_set(Query *query, const char *text);
bool query_finds(const Query *query, const Entry *entry);

#endif
