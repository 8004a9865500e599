// SPDX-License-Identifier: ISC
// Finding a file, telling what it holds, and reading it as text.
#ifndef PINFOLD_IR_FILE_H
#define PINFOLD_IR_FILE_H

#include <pinfold/ir.h>

#include <limits.h>
#include <sys/stat.h>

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

/// Fills in $samplerate$ and $channels$. Returns whether the first was there.
bool path_expand(Path *path, const char *name, const PinfoldIrOptions *options);

/// The part after the last slash.
const char *path_base(const char *path);

/// From the last dot of the base name, or the empty end of `path`.
const char *path_extension(const char *path);

bool path_is_folder(const char *path);
bool path_is_file(const char *path);

/// Where the caller says that the file `name` now is; else NULL.
const char *file_moved_to(const PinfoldIrOptions *options, const char *name);

/// The rate that `options` name, for files that do not say.
uint32_t file_assumed_rate(const PinfoldIrOptions *options);

/// Whether the name's extension is one that IRs have.
bool file_has_ir_extension(const char *path);

/// Turns errno into an error that names `path`.
PinfoldStatus file_fail(const char *path, PinfoldError *why);

typedef enum { FILE_AUDIO, FILE_RAW, FILE_TEXT, FILE_CONF, FILE_SOFA } FileKind;

typedef struct {
  FileKind kind;
  PinfoldRawFormat raw_format;
  struct stat status;
} FileFacts;

/// Looks at the start of a file. Refuses what is not a regular file with something in it.
PinfoldStatus file_examine(const char *path, PinfoldRawFormat raw_format, FileFacts *facts,
                           PinfoldError *why);

/// Reads a whole file as text_decode gives it. The caller frees `text`.
PinfoldStatus file_read_text(const char *path, char **text, PinfoldError *why);

#endif
