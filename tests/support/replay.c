// SPDX-License-Identifier: ISC
// Runs a fuzz target over the files of a folder, and over each of their beginnings, without
// libFuzzer.
#include "support/files.h"
#include "support/fuzzing.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  glob_t found;
  if (argc != 2 || chdir(argv[1]) != 0 || glob("*", 0, NULL, &found) != 0)
    test_die("usage: replay FOLDER, with files in it");
  for (size_t f = 0; f < found.gl_pathc; f++) {
    size_t size;
    char *bytes = test_file_bytes(found.gl_pathv[f], &size);
    for (size_t length = 0; length <= size; length++)
      LLVMFuzzerTestOneInput((const uint8_t *)bytes, length);
    free(bytes);
  }
  globfree(&found);
  return 0;
}
