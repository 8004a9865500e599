// SPDX-License-Identifier: ISC
// Finding a file, telling what it holds, and reading it as text.
#ifndef PINFOLD_IR_READERS_FILE_H
#define PINFOLD_IR_READERS_FILE_H

#include "ir/common/path.h"

#include <pinfold/ir.h>

#include <sys/stat.h>

/// Fills in $samplerate$ and $channels$. Returns whether the first was there.
bool file_expand_name(Path *path, const char *name, const PinfoldIrOptions *options);

/// Where the caller says that the file `name` now is; else NULL.
const char *file_moved_to(const PinfoldIrOptions *options, const char *name);

/// Makes what a configuration in stage `stage`, from 0, calls a file into its name in the result.
/// Two stages may each have their own left.wav.
void file_name_in_stage(Path *name, size_t stage);

/// Whether `name` is in the options' `then`, or was named by one of those.
bool file_is_of_further_stage(const PinfoldIrOptions *options, const char *name);

/// The rate that `options` name, for files that do not say.
uint32_t file_assumed_rate(const PinfoldIrOptions *options);

/// Whether the name's extension is one that IRs have.
bool file_has_ir_extension(const char *path);

/// Turns errno into an error that names `path`.
PinfoldStatus file_fail(const char *path, PinfoldError *why);

typedef enum { FILE_AUDIO, FILE_MPEG, FILE_RAW, FILE_TEXT, FILE_CONF, FILE_SOFA } FileKind;

typedef struct {
  FileKind kind;
  PinfoldRawFormat raw_format;
  struct stat status;
  bool may_be_circuit; ///< Text that is short enough for a configuration, and not jconvolver's.
} FileFacts;

/// Refuses what is not a regular file with something in it.
PinfoldStatus file_stat(const char *path, struct stat *status, PinfoldError *why);

/// Looks at the start of a file. Refuses what file_stat does.
PinfoldStatus file_examine(const char *path, PinfoldRawFormat raw_format, FileFacts *facts,
                           PinfoldError *why);

/// Reads at most `*size` bytes from `offset`, and sets `*size` to what there was.
PinfoldStatus file_read_bytes(const char *path, long offset, char *bytes, size_t *size,
                              PinfoldError *why);

/// Reads a whole file as text_decode gives it. The caller frees `text`.
PinfoldStatus file_read_text(const char *path, char **text, PinfoldError *why);

#endif
