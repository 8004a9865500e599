// SPDX-License-Identifier: ISC
#include "support/audio.h"

#include "support/random.h"
#include "support/require.h"

#include <sndfile.h>
#include <stdlib.h>

TestAudio test_audio_silence(uint32_t channels, size_t frames, uint32_t rate) {
  const TestAudio audio = {channels, rate, frames, test_zeros(channels, sizeof(float *))};
  for (uint32_t c = 0; c < channels; ++c) {
    audio.samples[c] = test_zeros(frames, sizeof(float));
  }
  return audio;
}

TestAudio test_audio_noise(uint32_t channels, size_t frames, uint32_t rate, uint64_t seed) {
  const TestAudio audio = test_audio_silence(channels, frames, rate);
  TestRandom seeds = {seed};
  for (uint32_t c = 0; c < channels; ++c) {
    test_noise(audio.samples[c], frames, test_random(&seeds));
  }
  return audio;
}

TestAudio test_audio_ir(uint32_t channels, size_t frames, uint32_t rate, double decay_db,
                        uint64_t seed) {
  const TestAudio audio = test_audio_silence(channels, frames, rate);
  TestRandom seeds = {~seed}; // Unrelated to the noise of the same seed.
  for (uint32_t c = 0; c < channels; ++c) {
    test_noise_ir(audio.samples[c], frames, decay_db, test_random(&seeds));
  }
  return audio;
}

TestAudio test_audio_read(const char *path) {
  SF_INFO info = {0};
  SNDFILE *file = sf_open(path, SFM_READ, &info);
  if (!file) {
    test_die("%s: %s", path, sf_strerror(NULL));
  }
  const uint32_t channels = (uint32_t)info.channels;
  float *interleaved = test_zeros((size_t)info.frames * channels, sizeof(float));
  const size_t frames = (size_t)sf_readf_float(file, interleaved, info.frames);
  sf_close(file);

  const TestAudio audio = test_audio_silence(channels, frames, (uint32_t)info.samplerate);
  for (uint32_t c = 0; c < channels; ++c) {
    for (size_t f = 0; f < frames; ++f) {
      audio.samples[c][f] = interleaved[f * channels + c];
    }
  }
  free(interleaved);
  return audio;
}

void test_audio_write(const TestAudio *audio, const char *path) {
  test_audio_write_as(audio, path, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

void test_audio_write_as(const TestAudio *audio, const char *path, int format) {
  float *interleaved = test_zeros(audio->frames * audio->channels, sizeof(float));
  for (uint32_t c = 0; c < audio->channels; ++c) {
    for (size_t f = 0; f < audio->frames; ++f) {
      interleaved[f * audio->channels + c] = audio->samples[c][f];
    }
  }
  SF_INFO info = {
      .samplerate = (int)audio->rate, .channels = (int)audio->channels, .format = format};
  SNDFILE *file = sf_open(path, SFM_WRITE, &info);
  const sf_count_t frames = (sf_count_t)audio->frames;
  if (!file || sf_writef_float(file, interleaved, frames) != frames) {
    test_die("%s: %s", path, sf_strerror(file));
  }
  sf_close(file);
  free(interleaved);
}

void test_audio_free(TestAudio *audio) {
  for (uint32_t c = 0; c < audio->channels; ++c) {
    free(audio->samples[c]);
  }
  free(audio->samples);
  *audio = (TestAudio){0};
}
