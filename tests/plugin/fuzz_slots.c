// SPDX-License-Identifier: ISC
// libFuzzer target: any bytes as the slot file.
#include "slots.h"
#include "support/fuzzing.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static Slot slot;
  FILE *file = size ? fmemopen((void *)bytes, size, "r") : NULL;
  if (!file)
    return 0;
  PinfoldError why = {""};
  const PinfoldStatus status = slots_parse(file, "/config/slots.ini", 1, &slot, &why);
  (void)fclose(file);
  // It gives files, or one line that names the slot file.
  if (status ? strncmp(why.message, "/config/slots.ini:", 18) != 0 || strchr(why.message, '\n')
             : slot.options.file_count - 1 >= PINFOLD_PLAYER_FILES || slot.files[0][0] != '/')
    abort();
  return 0;
}
