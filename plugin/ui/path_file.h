// SPDX-License-Identifier: ISC
// A list of paths in a text file, one a line, which any number of threads and processes may change
// at once. A line that is no path is passed over, and kept. [not the UI thread]
#ifndef PINFOLD_UI_PATH_FILE_H
#define PINFOLD_UI_PATH_FILE_H

#include "entries.h"

/// Adds the file's paths to `paths`; a file that is not there has none. Returns 0 or an errno.
int path_file_read(const char *file, Entries *paths);

/// Takes `path` out of the file and, if it is `wanted`, puts it first. Unless `most` is 0, no more
/// paths than that stay. Returns 0, or an errno with the file as it was.
int path_file_change(const char *file, const char *path, bool wanted, size_t most);

#endif
