// SPDX-License-Identifier: ISC
// The names of files and folders, in buffers of a fixed size.
#ifndef PINFOLD_IR_COMMON_PATH_H
#define PINFOLD_IR_COMMON_PATH_H

#include <limits.h>
#include <stdbool.h>

typedef struct {
  char text[PATH_MAX];
} Path;

/// Formats a path. One that is too long becomes empty, which names no file.
__attribute__((format(printf, 2, 3))) void path_format(Path *path, const char *format, ...);

/// `name` as seen from `folder`.
void path_join(Path *path, const char *folder, const char *name);

/// `name` as seen from the working folder. Links are not followed.
void path_absolute(Path *path, const char *name);

/// The folder that holds `file`.
void path_folder(Path *path, const char *file);

/// The part after the last slash.
const char *path_base(const char *path);

/// From the last dot of the base name, or the empty end of `path`.
const char *path_extension(const char *path);

bool path_is_folder(const char *path);
bool path_is_file(const char *path);

#endif
