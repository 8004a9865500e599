// SPDX-License-Identifier: ISC
// Scratch files and the corpus. The paths that these return last until the program ends, and are
// for its main thread to ask for.
#ifndef PINFOLD_TESTS_FILES_H
#define PINFOLD_TESTS_FILES_H

#include "support/require.h"

/// The path of `name` in a folder of this process's own, which is removed at exit.
const char *test_scratch(const char *name);

/// Writes a scratch file, and returns its path.
const char *test_scratch_bytes(const char *name, const void *bytes, size_t size);
const char *test_scratch_text(const char *name, const char *text);

/// All of a file, and a zero after it. Release it with free.
char *test_file_bytes(const char *path, size_t *size) __attribute__((returns_nonnull));

/// The path of `name` under $PINFOLD_CORPUS; NULL where it is not there.
const char *test_corpus(const char *name);

#endif
