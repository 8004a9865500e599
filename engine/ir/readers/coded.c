// SPDX-License-Identifier: ISC
#include "ir/readers/coded.h"

#include "base/numbers.h"
#include "ir/common/text.h"
#include "ir/readers/coefficients.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool coding_parse(const char *name, Coding *coding) {
  // S24LE is CamillaDSP's old name for four bytes, and S24_LE is BruteFIR's for three.
  static const struct {
    const char *names;
    SampleCode code;
  } formats[] = {
      {" TEXT ", {0}},
      {" S8 ", {1, 8, false}},
      {" S16_LE S16LE S16_NE ", {2, 16, false}},
      {" S16_BE ", {2, 16, true}},
      {" S24_3_LE S24LE3 S24_LE S24_3LE S24_NE S24_3NE ", {3, 24, false}},
      {" S24_BE S24_3BE ", {3, 24, true}},
      {" S24_4_RJ_LE S24LE S24_4LE S24_4NE ", {4, 24, false}},
      {" S24_4BE ", {4, 24, true}},
      {" S32_LE S32LE S32_NE S24_4_LJ_LE ", {4, 32, false}},
      {" S32_BE ", {4, 32, true}},
      {" F32_LE FLOAT32LE FLOAT_LE FLOAT_NE ", {4, 0, false}},
      {" FLOAT_BE ", {4, 0, true}},
      {" F64_LE FLOAT64LE FLOAT64_LE FLOAT64_NE ", {8, 0, false}},
      {" FLOAT64_BE ", {8, 0, true}},
  };
  char word[32];
  (void)snprintf(word, sizeof word, " %s ", name);
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    if (ascii_holds(formats[i].names, word)) {
      coding->given = true;
      coding->code = formats[i].code;
      return true;
    }
  }
  return false;
}

static double sample_at(const char *bytes, SampleCode code) {
  union {
    uint64_t bits;
    double wide;
  } all = {0};
  for (uint32_t b = 0; b < code.bytes; b++)
    all.bits = all.bits << 8 | (unsigned char)bytes[code.big_endian ? b : code.bytes - 1 - b];
  if (code.integer_bits)
    return (double)(int64_t)(all.bits << (64 - code.integer_bits)) * 0x1p-63;
  const union {
    uint32_t bits;
    float value;
  } narrow = {(uint32_t)all.bits};
  return code.bytes == 8 ? all.wide : narrow.value;
}

static PinfoldStatus parse_samples(Clip *clip, const char *bytes, size_t size, PinfoldError *why) {
  const SampleCode code = clip->coding.code;
  if (size % code.bytes && !clip->coding.count)
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: its %zu bytes are no whole number of %u-byte samples: check the format",
                clip->path, size, code.bytes);
  clip->channels = 1;
  clip->frames = size / code.bytes;
  clip->samples = malloc((clip->frames + 1) * sizeof *clip->samples);
  if (!clip->samples)
    return FAIL_NO_MEMORY(why);
  for (size_t i = 0; i < clip->frames; i++) {
    const double tap = sample_at(bytes + i * code.bytes, code);
    if (!(fabs(tap) <= LARGEST_TAP))
      return FAIL(why, PINFOLD_BAD_FILE, "%s: holds %g at frame %zu: check the format", clip->path,
                  tap, i);
    clip->samples[i] = (float)tap;
  }
  return PINFOLD_OK;
}

static char *after_lines(char *text, uint64_t lines) {
  for (; lines && *text; text++)
    lines -= *text == '\n';
  return text;
}

static PinfoldStatus parse_text(Clip *clip, char *text, Report *report, PinfoldError *why) {
  const Coding *coding = &clip->coding;
  char *first = after_lines(text, coding->skipped_lines);
  if (coding->count)
    *after_lines(first, coding->count) = '\0';
  // Skipped lines become empty, so that errors count as the file does.
  for (char *c = text; c < first; c++)
    *c = *c == '\n' ? '\n' : ' ';
  const PinfoldStatus status = coefficients_parse(clip, text, report, why);
  if (!status && clip->channels != 1)
    return FAIL(why, PINFOLD_BAD_FILE, "%s: has %u columns of taps, where one is expected",
                clip->path, clip->channels);
  return status;
}

PinfoldStatus coded_read(Clip *clip, Report *report, PinfoldError *why) {
  const Coding *coding = &clip->coding;
  const uint64_t all = (uint64_t)clip->facts.status.st_size;
  if (coding->skipped_bytes >= all)
    return FAIL(why, PINFOLD_BAD_FILE, "%s: nothing is left after the bytes to skip", clip->path);
  size_t size = all - coding->skipped_bytes;
  if (coding->code.bytes && coding->count)
    size = MIN(size, coding->count);
  if (size > (uint64_t)PINFOLD_MAX_TAPS * (coding->code.bytes ? coding->code.bytes : 8))
    return clip_fail_too_long(clip, why);
  char *bytes = malloc(size + 1);
  if (!bytes)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status =
      file_read_bytes(clip->path, (long)coding->skipped_bytes, bytes, &size, why);
  if (!status && !coding->code.bytes)
    status = text_decode(clip->path, &bytes, size, why);
  if (!status)
    status = coding->code.bytes ? parse_samples(clip, bytes, size, why)
                                : parse_text(clip, bytes, report, why);
  free(bytes);
  return status;
}
