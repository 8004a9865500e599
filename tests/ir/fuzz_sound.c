// SPDX-License-Identifier: ISC
#include "support/fuzzing.h"

#include "sound/sound.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PIPE_HOLDS = 4096, SAMPLES = 4096, MOST_READS = 50 };

/// The bytes give frames, or one line that names them.
static void read_from(int descriptor) {
  Sound sound;
  PinfoldError why;
  PinfoldStatus status = sound_open(&sound, descriptor, "fuzz", &(RawSamples){.flag = ""}, &why);
  float samples[SAMPLES];
  for (size_t reads = 0, got = 1; !status && got && reads < MOST_READS; reads++)
    status = sound_read(&sound, samples, SAMPLES / sound.channels, &got, &why);
  if (status && (strncmp(why.message, "fuzz: ", 6) != 0 || strchr(why.message, '\n')))
    abort();
  sound_close(&sound);
  close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  const int file = memfd_create("fuzz", MFD_CLOEXEC);
  if (pwrite(file, bytes, size, 0) != (ssize_t)size)
    abort();
  read_from(file);
  int ends[2];
  if (size > PIPE_HOLDS)
    return 0;
  if (pipe(ends) != 0 || write(ends[1], bytes, size) != (ssize_t)size)
    abort();
  close(ends[1]);
  read_from(ends[0]);
  return 0;
}
