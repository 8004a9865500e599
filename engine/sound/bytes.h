// SPDX-License-Identifier: ISC
// The bytes of a file or a pipe, by their offsets. [one thread at a time]
#ifndef PINFOLD_SOUND_BYTES_H
#define PINFOLD_SOUND_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNKNOWN_SIZE UINT64_MAX

typedef struct {
  int descriptor;
  bool is_pipe;
  int error;       ///< The errno of a read that failed.
  uint64_t size;   ///< A pipe's is unknown until it ends.
  uint64_t origin; ///< Where a file stood when it was handed over.
  /// What a pipe has given and is still wanted: offsets from `first` to `end`.
  unsigned char *held;
  uint64_t first, end;
  size_t capacity;
} Bytes;

/// Sets `error` on failure. The descriptor stays the caller's.
void bytes_open(Bytes *bytes, int descriptor);

void bytes_close(Bytes *bytes);

/// Gives the number that were there, and zeros for the rest.
size_t bytes_read(Bytes *bytes, uint64_t offset, void *to, size_t size);

/// Whether there are at least `size` bytes in all.
bool bytes_reach(Bytes *bytes, uint64_t size);

/// An unsigned integer of up to eight bytes.
uint64_t bytes_number(Bytes *bytes, uint64_t offset, size_t size, bool big_endian);

/// Whether up to 16 characters stand at `offset`.
bool bytes_match(Bytes *bytes, uint64_t offset, const char *text);

/// Lets a pipe forget what lies before `offset`.
void bytes_release(Bytes *bytes, uint64_t offset);

#endif
