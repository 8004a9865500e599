// SPDX-License-Identifier: ISC
#include "common/saved.h"

#include "common/utf8.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void saved_free(Saved *saved) {
  for (size_t i = 0; i < saved->file_count; i++)
    free(saved->files[i]);
  for (size_t i = 0; i < saved->linked_count; i++) {
    free((char *)saved->linked[i].name);
    free((char *)saved->linked[i].path);
  }
  free(saved->linked);
  free(saved->origin);
}

PinfoldStatus saved_take_over(PinfoldPlayer *player, uint32_t layer,
                              const PinfoldLayerReport *report) {
  const PinfoldRequest request = {.options = {.files = report->files,
                                              .file_count = report->file_count,
                                              .moved = report->linked,
                                              .moved_count = report->linked_count},
                                  .origin = report->origin,
                                  .keep_controls = true,
                                  .keep_name = true,
                                  .layer = layer};
  return pinfold_player_request(player, &request, NULL);
}

PinfoldLayerReport saved_describe(const Saved *saved) {
  return (PinfoldLayerReport){.files = (const char *const *)saved->files,
                              .file_count = saved->file_count,
                              .linked = saved->linked,
                              .linked_count = saved->linked_count,
                              .origin = saved->origin};
}

PinfoldStatus saved_request(PinfoldPlayer *player, uint32_t layer, const Saved *saved) {
  const char *files[PINFOLD_PLAYER_FILES];
  memcpy(files, saved->files, sizeof files);
  // Where the session's copy is lost, the original may still be there.
  if (saved->origin && access(files[0], F_OK) != 0 && access(saved->origin, F_OK) == 0)
    files[0] = saved->origin;
  PinfoldLayerReport report = saved_describe(saved);
  report.files = files;
  return saved_take_over(player, layer, &report);
}

/// Judges the character at `*at` in `name`, and moves on.
static bool take_plain(const char *name, const char **at) {
  const bool first = *at == name;
  const uint32_t character = utf8_next(at);
  if (character == ' ')
    return !first && **at;
  return utf8_is_printable(character) && character != UTF8_REPLACEMENT &&
         !(character < 0x80 && strchr(":%\\\"", (int)character));
}

void saved_name_make_plain(char *name) {
  for (const char *at = name; *at;) {
    const size_t start = (size_t)(at - name);
    if (!take_plain(name, &at))
      memset(name + start, '_', (size_t)(at - name) - start);
  }
}

enum { ESCAPE_LENGTH = sizeof "%(3A)" - 1 };

char *saved_name_escape(const char *name) {
  char *escaped = malloc(strlen(name) * ESCAPE_LENGTH + 1), *to = escaped;
  if (!escaped)
    return NULL;
  for (const char *at = name, *from = name; *at;) {
    const bool plain = take_plain(name, &at);
    for (; from < at; from++)
      to += snprintf(to, ESCAPE_LENGTH + 1, plain ? "%c" : "%%(%02X)", (unsigned char)*from);
  }
  *to = '\0';
  return escaped;
}

void saved_name_unescape(char *name) {
  char *to = name;
  for (const char *at = name; *at; to++) {
    const bool escape = at[0] == '%' && at[1] == '(' && isxdigit((unsigned char)at[2]) &&
                        isxdigit((unsigned char)at[3]) && at[4] == ')';
    *to = (char)(escape ? strtol(at + 2, NULL, 16) : *at);
    at += escape ? ESCAPE_LENGTH : 1;
  }
  *to = '\0';
}
