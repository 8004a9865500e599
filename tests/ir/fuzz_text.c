// SPDX-License-Identifier: ISC
#include "support/fuzzing.h"

#include "ir/common/text.h"
#include "ir/readers/coefficients.h"
#include "support/require.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void check(const Clip *clip) {
  if (!clip->channels || !clip->frames)
    abort();
  for (size_t i = 0; i < clip->channels * clip->frames; i++)
    if (!isfinite(clip->samples[i]))
      abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  (void)text_look((const char *)bytes, size);
  char *text = test_zeros(size + 1, 1);
  memcpy(text, bytes, size);
  Report *report = report_new();
  Clip clip = {.path = "fuzz.txt"};
  PinfoldError why;
  if (report && text_decode(clip.path, &text, size, &why) == PINFOLD_OK &&
      coefficients_parse(&clip, text, report, &why) == PINFOLD_OK)
    check(&clip);
  free(clip.samples);
  pinfold_ir_free((PinfoldIr *)report);
  free(text);
  return 0;
}
