// SPDX-License-Identifier: ISC
// A file that appears whole or not at all. One may be open at a time. [main thread]
#ifndef PINFOLD_COMMON_TARGET_H
#define PINFOLD_COMMON_TARGET_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
  const char *name; ///< For messages.
  int descriptor;
  bool is_stream;       ///< A pipe or a device, which is written in place and cannot seek.
  char final[PATH_MAX]; ///< Where the file goes, with links followed.
} Target;

/// Opens a temporary file beside `path`, which a fatal signal removes. "-" is standard output.
bool target_open(Target *target, const char *path);

/// Closes the file. With `keep` it takes its name; without, or on failure, it is removed.
bool target_close(Target *target, bool keep);

/// Opens `path`, lets `write_to` print `content` into it, and closes it.
bool target_save(const char *path, void (*write_to)(FILE *to, const void *content),
                 const void *content);

/// Unlike realpath, this also follows a link to a file that is not there yet. Sets errno.
bool target_follow_links(const char *path, char final[PATH_MAX]);

/// Whether `path`, which may be NULL, names standard output.
bool target_is_stdout(const char *path);

/// Whether writing `path` would replace the file `other`.
bool target_replaces(const char *path, const char *other);

#endif
