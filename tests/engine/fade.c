// SPDX-License-Identifier: ISC
#include "engine/fade.h"

#include <math.h>

// The frame, with its fraction, at which a fade of `frames` frames best fits those given.
static double fit_start(const Stream *stream, const TestReference *from, const TestReference *to,
                        size_t first, size_t last, double frames) {
  double sum = 0;
  double weight = 0;
  for (uint32_t c = 0; c < from->channels; ++c) {
    for (size_t f = first; f <= last; ++f) {
      const double span = to->samples[c][f] - from->samples[c][f];
      const double moved = stream->output.samples[c][f] - from->samples[c][f];
      sum += span * (span * (double)f - moved * frames);
      weight += span * span;
    }
  }
  return sum / weight;
}

void expect_linear_fade(Stream *stream, const Matrix *from, const Matrix *to, size_t earliest,
                        size_t frames) {
  TestReference expected = stream_reference(stream, from);
  TestReference after = stream_reference(stream, to);
  const size_t end = stream->done;
  const size_t first = test_difference(&stream->output, &expected, 0, 0, end).first_bad_frame;
  const size_t last = test_difference(&stream->output, &after, 0, 0, end).last_bad_frame;
  if (check(first >= earliest && first < last && last - first <= frames,
            "the old sound ends at frame %td and the new is whole after %zu; a fade of %zu frames "
            "was due from %zu\n    %s",
            (ptrdiff_t)first, last, frames, earliest, stream_describe(stream))) {
    const double start = fit_start(stream, &expected, &after, first, last, (double)frames);
    for (uint32_t c = 0; c < expected.channels; ++c) {
      for (size_t f = 0; f < end; ++f) {
        const double share = fmin(fmax(((double)f - start) / (double)frames, 0), 1);
        expected.samples[c][f] += share * (after.samples[c][f] - expected.samples[c][f]);
      }
    }
    expect_frames(stream, &expected, first, last);
    expect_frames(stream, &expected, 0, end);
  }
  test_reference_free(&after);
  test_reference_free(&expected);
}

void expect_smooth_gain(Stream *stream, const Matrix *matrix, double low, double high,
                        double step) {
  const double audible = 0.05; // Below this, a sample tells too little of the gain.
  const double noise = 1e-4;
  TestReference full = stream_reference(stream, matrix);
  bool smooth = true;
  for (uint32_t c = 0; c < full.channels && smooth; ++c) {
    double last_gain = 0;
    double reach = INFINITY;
    for (size_t f = 0; f < full.frames && smooth; ++f) {
      const double sample = stream->output.samples[c][f];
      const bool tells = fabs(full.samples[c][f]) > audible;
      const double gain = sample / full.samples[c][f];
      reach += step;
      smooth = check(tells ? gain >= low - noise && gain <= high + noise &&
                                 fabs(gain - last_gain) <= reach + noise
                           : fabs(sample) <= audible * fmax(-low, high) + noise,
                     "the gain of output %u goes from %g to %g at frame %zu\n    %s", c, last_gain,
                     gain, f, stream_describe(stream));
      last_gain = tells ? gain : last_gain;
      reach = tells ? 0 : reach;
    }
  }
  test_reference_free(&full);
}
