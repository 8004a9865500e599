// SPDX-License-Identifier: ISC
#include "sound/bytes.h"

#include "base/numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/// The most is for a header with pictures in it.
enum { LEAST_HELD = 1 << 16, MOST_HELD = 1 << 26 };

void bytes_open(Bytes *bytes, int descriptor) {
  *bytes = (Bytes){.descriptor = descriptor};
  struct stat status;
  if (fstat(descriptor, &status) != 0) {
    bytes->error = errno;
  } else if (S_ISREG(status.st_mode)) {
    const off_t at = lseek(descriptor, 0, SEEK_CUR);
    bytes->origin = (uint64_t)MIN(MAX(at, 0), status.st_size);
    bytes->size = (uint64_t)status.st_size - bytes->origin;
  } else {
    bytes->is_pipe = true;
    bytes->size = UNKNOWN_SIZE;
  }
}

void bytes_close(Bytes *bytes) {
  free(bytes->held);
  bytes->held = NULL;
}

static void fill(Bytes *bytes, uint64_t end) {
  while (bytes->end < MIN(end, bytes->size) && end - bytes->first <= MOST_HELD && !bytes->error) {
    const size_t used = bytes->end - bytes->first;
    if (used == bytes->capacity) {
      const size_t capacity = MAX(2 * used, LEAST_HELD);
      unsigned char *held = realloc(bytes->held, capacity);
      if (!held) {
        bytes->error = ENOMEM;
        return;
      }
      bytes->held = held;
      bytes->capacity = capacity;
    }
    const ssize_t got =
        read(bytes->descriptor, bytes->held + used, MIN(bytes->capacity - used, LEAST_HELD));
    if (got > 0)
      bytes->end += (uint64_t)got;
    else if (got == 0)
      bytes->size = bytes->end;
    else if (errno != EINTR)
      bytes->error = errno;
  }
}

static size_t read_pipe(Bytes *bytes, uint64_t offset, void *to, size_t size) {
  fill(bytes, offset + size);
  if (offset < bytes->first || offset >= bytes->end)
    return 0;
  size = MIN(size, bytes->end - offset);
  memcpy(to, bytes->held + (offset - bytes->first), size);
  return size;
}

static size_t read_file(Bytes *bytes, uint64_t offset, void *to, size_t size) {
  const ssize_t got = pread(bytes->descriptor, to, size, (off_t)(bytes->origin + offset));
  if (got < 0)
    bytes->error = errno;
  return (size_t)MAX(got, 0);
}

size_t bytes_read(Bytes *bytes, uint64_t offset, void *to, size_t size) {
  size_t got = 0;
  if (offset < MIN(bytes->size, INT64_MAX))
    got = bytes->is_pipe ? read_pipe(bytes, offset, to, size) : read_file(bytes, offset, to, size);
  memset((char *)to + got, 0, size - got);
  return got;
}

bool bytes_reach(Bytes *bytes, uint64_t size) {
  if (bytes->is_pipe && size > bytes->end)
    fill(bytes, size);
  return size <= (bytes->is_pipe ? bytes->end : bytes->size);
}

uint64_t bytes_number(Bytes *bytes, uint64_t offset, size_t size, bool big_endian) {
  unsigned char digits[8];
  bytes_read(bytes, offset, digits, size);
  uint64_t number = 0;
  for (size_t i = 0; i < size; i++)
    number = number << 8 | digits[big_endian ? i : size - 1 - i];
  return number;
}

bool bytes_match(Bytes *bytes, uint64_t offset, const char *text) {
  char there[16];
  const size_t size = strlen(text);
  return bytes_read(bytes, offset, there, size) == size && memcmp(there, text, size) == 0;
}

void bytes_release(Bytes *bytes, uint64_t offset) {
  offset = MIN(offset, bytes->end);
  if (offset <= bytes->first)
    return;
  memmove(bytes->held, bytes->held + (offset - bytes->first), bytes->end - offset);
  bytes->first = offset;
}
