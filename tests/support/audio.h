// SPDX-License-Identifier: ISC
// Audio in memory, and its files.
#ifndef PINFOLD_TESTS_AUDIO_H
#define PINFOLD_TESTS_AUDIO_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint32_t channels, rate;
  size_t frames;
  float **samples; ///< By channel, then frame.
} TestAudio;

TestAudio test_audio_silence(uint32_t channels, size_t frames, uint32_t rate);

/// Other noise in each channel: see test_noise.
TestAudio test_audio_noise(uint32_t channels, size_t frames, uint32_t rate, uint64_t seed);

/// Another impulse response in each channel: see test_noise_ir.
TestAudio test_audio_ir(uint32_t channels, size_t frames, uint32_t rate, double decay_db,
                        uint64_t seed);

/// Anything that libsndfile reads.
TestAudio test_audio_read(const char *path);

/// Writes a WAV file of 32-bit floats.
void test_audio_write(const TestAudio *audio, const char *path);

/// Writes a file in one of libsndfile's formats, such as SF_FORMAT_FLAC | SF_FORMAT_PCM_24.
void test_audio_write_as(const TestAudio *audio, const char *path, int format);

void test_audio_free(TestAudio *audio);

#endif
