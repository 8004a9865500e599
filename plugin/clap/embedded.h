// SPDX-License-Identifier: ISC
// The files that go into a state and come out of one. The loader needs them on disk, so an instance
// keeps them in a temporary folder of its own. [main thread]
#ifndef PINFOLD_CLAP_EMBEDDED_H
#define PINFOLD_CLAP_EMBEDDED_H

#include "common/copies.h"

#include <stddef.h>

/// It starts as zeros.
typedef struct {
  char *folder; ///< NULL until it is needed.
  Copies copies;
} Embedded;

/// The bytes of the file, from malloc; NULL if there are more than `most`, or they cannot be had.
/// Where the file has gone, they are those that an earlier call gave.
void *embedded_pack(Embedded *embedded, const char *path, size_t most, size_t *size);

/// The path of a file with those bytes, named as `path` is, from malloc; NULL on failure.
char *embedded_unpack(Embedded *embedded, const char *path, const void *bytes, size_t size);

/// Removes the folder.
void embedded_clear(Embedded *embedded);

#endif
