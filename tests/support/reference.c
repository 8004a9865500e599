// SPDX-License-Identifier: ISC
// Overlap-add with a complex FFT. The taps are real, so each transform carries two
// stretches of the signal: one as its real part, and the next as its imaginary part.
#include "support/reference.h"

#include "support/fft.h"
#include "support/require.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  size_t size;
  size_t hop; ///< The frames in one stretch.
  TestFft fft;
} Transform;

static Transform transform_new(size_t signal_length, size_t taps) {
  const size_t longest_hop = taps > 16384 ? 4 * taps : 65536;
  const size_t half = signal_length / 2 + 1;
  size_t size = 2;
  while (size < (half < longest_hop ? half : longest_hop) + taps) {
    size *= 2;
  }
  return (Transform){size, size - taps, test_fft_new(size)};
}

static void signal_spectrum(const Transform *transform, const float *signal, size_t length,
                            size_t start, Complex *spectrum) {
  memset(spectrum, 0, transform->size * sizeof(Complex));
  for (size_t i = 0; i < transform->hop && start + i < length; ++i) {
    const size_t next = start + transform->hop + i;
    spectrum[i] = signal[start + i] + I * (next < length ? (double)signal[next] : 0);
  }
  test_fft_forward(&transform->fft, spectrum);
}

static void add_product(const Transform *transform, const TestPath *path, const Complex *signal,
                        Complex *scratch, Complex *sum) {
  for (size_t i = 0; i < transform->size; ++i) {
    scratch[i] = i < path->length ? (double)path->taps[i] / (double)transform->size : 0;
  }
  test_fft_forward(&transform->fft, scratch);
  for (size_t i = 0; i < transform->size; ++i) {
    sum[i] += scratch[i] * signal[i];
  }
}

static void add_stretches(const Transform *transform, const Complex *both, size_t start,
                          double *output, size_t frames) {
  for (size_t i = 0; i < transform->size && start + i < frames; ++i) {
    output[start + i] += creal(both[i]);
    if (start + transform->hop + i < frames) {
      output[start + transform->hop + i] += cimag(both[i]);
    }
  }
}

static void add_convolution(const TestAudio *input, const TestPath *paths, size_t path_count,
                            const TestReference *output) {
  size_t longest = 0;
  for (size_t p = 0; p < path_count; ++p) {
    longest = paths[p].length > longest ? paths[p].length : longest;
  }
  const size_t length = input->frames < output->frames ? input->frames : output->frames;
  const Transform transform = transform_new(length, longest);
  Complex *spectra = test_zeros((input->channels + 2) * transform.size, sizeof(Complex));
  Complex *sum = spectra + input->channels * transform.size;
  Complex *scratch = sum + transform.size;

  for (size_t start = 0; start < length; start += 2 * transform.hop) {
    for (uint32_t c = 0; c < input->channels; ++c) {
      signal_spectrum(&transform, input->samples[c], length, start, spectra + c * transform.size);
    }
    for (uint32_t c = 0; c < output->channels; ++c) {
      memset(sum, 0, transform.size * sizeof(Complex));
      for (const TestPath *path = paths; path < paths + path_count; ++path) {
        if (path->output == c) {
          add_product(&transform, path, spectra + path->input * transform.size, scratch, sum);
        }
      }
      test_fft_inverse(&transform.fft, sum);
      add_stretches(&transform, sum, start, output->samples[c], output->frames);
    }
  }
  free(spectra);
  free(transform.fft.twiddles);
}

static TestReference silence(uint32_t channels, size_t frames) {
  const TestReference reference = {channels, frames, test_zeros(channels, sizeof(double *))};
  for (uint32_t c = 0; c < channels; ++c) {
    reference.samples[c] = test_zeros(frames, sizeof(double));
  }
  return reference;
}

TestReference test_reference(const TestAudio *input, const TestPath *paths, size_t path_count,
                             uint32_t outputs, size_t frames) {
  const TestReference reference = silence(outputs, frames);
  add_convolution(input, paths, path_count, &reference);
  return reference;
}

void test_convolve(const float *signal, size_t signal_length, const float *taps, size_t tap_count,
                   double *sum, size_t count) {
  const TestAudio input = {.channels = 1, .frames = signal_length, .samples = (float **)&signal};
  add_convolution(&input, &(TestPath){0, 0, taps, tap_count}, 1, &(TestReference){1, count, &sum});
}

TestReference test_reference_in_layout(const TestAudio *input, const TestAudio *ir,
                                       const char *layout) {
  const uint32_t inputs = input->channels;
  const bool any = strcmp(layout, "auto") == 0;
  const bool parallel =
      (any || strcmp(layout, "parallel") == 0) && (ir->channels == 1 || ir->channels == inputs);
  const bool spread = strcmp(layout, "spread") == 0 && inputs == 1;
  const bool matrix = (any || strcmp(layout, "matrix") == 0) && ir->channels % inputs == 0;
  if (!parallel && !spread && !matrix) {
    test_die("%u channels on %u inputs do not fit the layout %s", ir->channels, inputs, layout);
  }
  const uint32_t outputs = parallel ? inputs : ir->channels / inputs;
  const uint32_t count = parallel ? inputs : ir->channels;
  TestPath *paths = test_zeros(count, sizeof *paths);
  for (uint32_t p = 0; p < count; ++p) {
    paths[p] = (TestPath){parallel ? p : p / outputs, p % outputs, ir->samples[p % ir->channels],
                          ir->frames};
  }
  const TestReference reference =
      test_reference(input, paths, count, outputs, input->frames + ir->frames - 1);
  free(paths);
  return reference;
}

TestReference test_reference_of(const TestAudio *audio) {
  const TestReference reference = silence(audio->channels, audio->frames);
  for (uint32_t c = 0; c < audio->channels; ++c) {
    for (size_t f = 0; f < audio->frames; ++f) {
      reference.samples[c][f] = audio->samples[c][f];
    }
  }
  return reference;
}

void test_reference_free(TestReference *reference) {
  for (uint32_t c = 0; c < reference->channels; ++c) {
    free(reference->samples[c]);
  }
  free(reference->samples);
  *reference = (TestReference){0};
}
