// SPDX-License-Identifier: ISC
// Runs a fuzz target over the files of a folder, and over each of their beginnings, without
// libFuzzer.
#include "fuzzing.h"

#include "support/require.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  glob_t found;
  if (argc != 2 || chdir(argv[1]) != 0 || glob("*", 0, NULL, &found) != 0)
    test_die("usage: replay FOLDER, with files in it");
  for (size_t f = 0; f < found.gl_pathc; f++) {
    uint8_t bytes[8192];
    FILE *file = fopen(found.gl_pathv[f], "rb");
    if (!file)
      test_die("cannot read %s", found.gl_pathv[f]);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    (void)fclose(file);
    for (size_t length = 0; length <= size; length++)
      LLVMFuzzerTestOneInput(bytes, length);
  }
  globfree(&found);
  return 0;
}
