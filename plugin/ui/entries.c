// SPDX-License-Identifier: ISC
#include "entries.h"

#include "ir/common/list.h"
#include "text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

static bool append(Entries *entries, Entry *entry) {
  Entry **at = list_grow(entries->at, entries->count, sizeof(Entry *));
  if (!at)
    return false;
  entries->at = at;
  at[entries->count++] = entry;
  return true;
}

Entry *entries_add(Entries *entries, const char *path, bool is_folder) {
  const size_t size = strlen(path) + 1;
  Entry *entry = malloc(sizeof *entry + size);
  if (!entry || !append(entries, entry)) {
    free(entry);
    return NULL;
  }
  *entry = (Entry){.is_folder = is_folder};
  memcpy(entry->path, path, size);
  return entry;
}

void entries_move(Entries *to, Entries *from) {
  for (size_t i = 0; i < from->count && append(to, from->at[i]); i++)
    from->at[i] = NULL;
  entries_clear(from);
}

void entries_clear(Entries *entries) {
  for (size_t i = 0; i < entries->count; i++) {
    if (entries->at[i])
      free(entries->at[i]->key);
    free(entries->at[i]);
  }
  free(entries->at);
  *entries = (Entries){0};
}

/// From malloc, or NULL. It is composed, as a Mac saves an accent apart from its letter.
static char *folded(const char *text, utf8proc_option_t more) {
  char whole[PATH_MAX];
  utf8_printable(whole, sizeof whole, text);
  utf8proc_uint8_t *made = NULL;
  utf8proc_map((const utf8proc_uint8_t *)whole, 0, &made,
               UTF8PROC_NULLTERM | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | more);
  return (char *)made;
}

static bool is_ascii(const char *text) {
  while (*text && !(*text & 0x80))
    text++;
  return !*text;
}

void entry_index(Entry *entry, size_t below) {
  const char *text = entry->path + below;
  entry->below = below;
  if (is_ascii(text)) {
    entry->key = strdup(text);
    for (char *letter = entry->key; letter && *letter; letter++)
      *letter = ascii_lower(*letter);
    return;
  }
  char *accented = folded(text, 0), *bare = folded(text, UTF8PROC_STRIPMARK);
  if (!accented || !bare || asprintf(&entry->key, "%s %s", accented, bare) < 0)
    entry->key = NULL;
  free(accented);
  free(bare);
}

void query_set(Query *query, const char *text) {
  char *plain = folded(text, 0), *rest = plain;
  size_t used = 0;
  for (const char *word; (word = strsep(&rest, " "));)
    if (*word && used + strlen(word) + 2 <= sizeof query->words)
      used = (size_t)(stpcpy(query->words + used, word) - query->words) + 1;
  query->words[used] = '\0';
  free(plain);
}

bool query_finds(const Query *query, const Entry *entry) {
  for (const char *word = query->words; *word; word += strlen(word) + 1)
    if (!entry->key || !strstr(entry->key, word))
      return false;
  return true;
}
