// SPDX-License-Identifier: ISC
// The configurations of jconvolver, CamillaDSP, BruteFIR and Equalizer APO. Each may start with #.
#include "support/fuzzing.h"

#include "support/audio.h"
#include "support/files.h"

#include <pinfold/pinfold.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds) {
  if (!holds)
    abort();
}

static void read_some(const PinfoldFilter *filter) {
  const uint32_t inputs = pinfold_filter_inputs(filter), outputs = pinfold_filter_outputs(filter);
  for (uint32_t cell = 0, read = 0; cell < inputs * outputs && read < 8; cell++) {
    const size_t length = pinfold_filter_path_length(filter, cell % inputs, cell / inputs);
    if (!length || length > 100000)
      continue;
    float tap;
    // Large gains may add up to an infinity, or pass the limit in series. Both are refused.
    const PinfoldStatus status =
        pinfold_filter_read(filter, cell % inputs, cell / inputs, length - 1, 1, &tap, NULL);
    require(status == PINFOLD_OK || status == PINFOLD_BAD_ARGUMENT || status == PINFOLD_BAD_FILE);
    read++;
  }
}

/// The bytes give a readable filter, or one line that names the file. Their size picks the options.
static void load(const char *path, const uint8_t *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
    test_die("cannot write %s", path);
  const PinfoldIrOptions options = {.files = &path,
                                    .file_count = 1,
                                    .inputs = size % 3 ? 0 : 2,
                                    .outputs = size % 3 ? 0 : 2,
                                    .rate = size % 7 ? 0 : 44100,
                                    .compensation = size % 5 ? 0 : 3,
                                    .memory_limit = 4096,
                                    .then = &path,
                                    .then_count = size % 11 == 0};
  PinfoldIr *ir;
  PinfoldError why;
  if (pinfold_ir_load(&options, &ir, &why) == PINFOLD_OK)
    read_some(ir->filter);
  else
    require(!ir && strstr(why.message, path) && !strchr(why.message, '\n'));
  pinfold_ir_free(ir);
}

/// Whether a name in the bytes could lead out of the scratch folder.
static bool leaves_folder(const uint8_t *bytes, size_t size) {
  int before = '\n';
  for (size_t i = 0; i < size; i++) {
    const int c = bytes[i];
    if (((c == '/' || c == '\\') && before != '\n' && !isalnum(before)) ||
        (c == '.' && (before == '.' || before > 0x7f)))
      return true;
    before = c ? c : before;
  }
  return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static const char *path;
  if (!path) {
    path = test_scratch("fuzz.conf");
    TestAudio audio = test_audio_noise(2, 12, 48000, 1);
    test_audio_write(&audio, test_scratch("a.wav"));
    test_audio_free(&audio);
    test_scratch_text("b c.txt", "0.5\n0.25\n");
  }
  // Other content would only try libsndfile and HDF5.
  if (size && (bytes[0] == '/' || bytes[0] == '#' || bytes[0] >= 0xef) &&
      !leaves_folder(bytes, size))
    load(path, bytes, size);
  return 0;
}
