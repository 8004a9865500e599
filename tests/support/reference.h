// SPDX-License-Identifier: ISC
// Convolution in float64, and how far audio is from it.
#ifndef PINFOLD_TESTS_REFERENCE_H
#define PINFOLD_TESTS_REFERENCE_H

#include "support/audio.h"

typedef struct {
  uint32_t input, output;
  const float *taps;
  size_t length;
} TestPath;

typedef struct {
  uint32_t channels;
  size_t frames;
  double **samples; ///< By channel, then frame.
} TestReference;

/// The first `frames` frames of `input`, and silence after it, through the paths.
TestReference test_reference(const TestAudio *input, const TestPath *paths, size_t path_count,
                             uint32_t outputs, size_t frames);

/// The same, whole tail included, for the channels of `ir` in a layout: "parallel", "spread",
/// "matrix", or "auto" for the first of those that fits.
TestReference test_reference_in_layout(const TestAudio *input, const TestAudio *ir,
                                       const char *layout);

/// `audio` as it is, to compare other audio with.
TestReference test_reference_of(const TestAudio *audio);

void test_reference_free(TestReference *reference);

/// Adds the first `count` samples of the convolution of `signal` and `taps` to `sum`.
void test_convolve(const float *signal, size_t signal_length, const float *taps, size_t tap_count,
                   double *sum, size_t count);

/// The RMS of the difference over that of `expected`, in dB. It is minus infinity where they are
/// equal, and infinity where `actual` is not finite or ought to be silent.
double test_error_db(const float *actual, const double *expected, size_t count);

typedef struct {
  double error_db; ///< As test_error_db, over all channels together.
  /// The earliest sample that is off by more than 100 dB below the RMS; SIZE_MAX if none is.
  size_t first_bad_frame;
  uint32_t first_bad_channel;
  size_t last_bad_frame;
} TestDifference;

/// Compares frames `first` up to `end` of `actual` with `expected` delayed by `delay` frames.
/// `expected` is silent before its start and after its end.
TestDifference test_difference(const TestAudio *actual, const TestReference *expected, size_t delay,
                               size_t first, size_t end);

#endif
