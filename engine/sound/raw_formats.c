// SPDX-License-Identifier: ISC
// The names of raw formats, as flags spell them.
#include "base/ascii.h"
#include "base/error.h"
#include "base/numbers.h"

#include <pinfold/ir.h>

/// Pinfold's name, and then those of CamillaDSP, BruteFIR, ALSA and ffmpeg.
static const char *const raw_formats[][6] = {
    {"none"},
    {"f32", "F32_LE", "FLOAT32LE", "FLOAT_LE", "f32le"},
    {"f64", "F64_LE", "FLOAT64LE", "FLOAT64_LE", "f64le"},
    {"s16", "S16_LE", "S16LE"},
    {"s24", "S24_3_LE", "S24LE3"},
    {"s24in32", "S24_4_RJ_LE", "S24_4LE"},
    {"s32", "S32_LE", "S32LE", "S24_4_LJ_LE"},
    {"s24le", "S24_LE"},
};

const char *pinfold_raw_format_name(PinfoldRawFormat format) {
  return (size_t)format < COUNT_OF(raw_formats) ? raw_formats[format][0] : "unknown";
}

PinfoldStatus pinfold_raw_format_parse(const char *name, PinfoldRawFormat *format,
                                       PinfoldError *why) {
  for (size_t i = PINFOLD_RAW_F32; i < COUNT_OF(raw_formats); i++) {
    for (const char *const *spelling = raw_formats[i]; *spelling; spelling++) {
      if (ascii_equal(name, *spelling)) {
        *format = (PinfoldRawFormat)i;
        return PINFOLD_OK;
      }
    }
  }
  return FAIL(why, PINFOLD_BAD_ARGUMENT,
              "'%s' is no sample format: use f32, f64, s16, s24, s24in32 or s32", name);
}
