// SPDX-License-Identifier: ISC
#include "plugin/sounds.h"

#include <math.h>
#include <sys/stat.h>

enum { RATE = 48000 };

const char *scratch_folder(const char *name) {
  const char *path = test_scratch(name);
  if (mkdir(path, 0777) != 0)
    test_die("cannot make %s", path);
  return path;
}

static const char *write_and_free(const char *name, TestAudio audio) {
  const char *path = test_scratch(name);
  test_audio_write(&audio, path);
  test_audio_free(&audio);
  return path;
}

const char *write_ir(const char *name, uint32_t channels, size_t frames, uint64_t seed) {
  return write_and_free(name, test_audio_ir(channels, frames, RATE, 30, seed));
}

const char *write_tap(const char *name, float gain) {
  return write_and_free(name, steady(1, 1, gain));
}

static double error_against(const TestAudio *out, TestReference expected, double gain, size_t first,
                            size_t end) {
  for (uint32_t channel = 0; channel < expected.channels; channel++)
    for (size_t i = 0; i < expected.frames; i++)
      expected.samples[channel][i] *= gain;
  const double error = test_difference(out, &expected, 0, first, end).error_db;
  test_reference_free(&expected);
  return error;
}

double error_through(const TestAudio *out, const TestAudio *in, const char *ir_path, double gain,
                     size_t first, size_t end) {
  TestAudio ir = test_audio_read(ir_path);
  const TestReference expected = test_reference_in_layout(in, &ir, "auto");
  test_audio_free(&ir);
  return error_against(out, expected, gain, first, end);
}

double error_from(const TestAudio *out, const TestAudio *in, double gain, size_t first,
                  size_t end) {
  return error_against(out, test_reference_of(in), gain, first, end);
}

float largest_step(const TestAudio *audio) {
  float largest = 0;
  for (uint32_t channel = 0; channel < audio->channels; channel++)
    for (size_t i = 1; i < audio->frames; i++)
      largest = fmaxf(largest, fabsf(audio->samples[channel][i] - audio->samples[channel][i - 1]));
  return largest;
}

TestAudio steady(uint32_t channels, size_t frames, float level) {
  TestAudio audio = test_audio_silence(channels, frames, RATE);
  for (uint32_t channel = 0; channel < channels; channel++)
    for (size_t i = 0; i < frames; i++)
      audio.samples[channel][i] = level;
  return audio;
}
