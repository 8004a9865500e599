// SPDX-License-Identifier: ISC
// test-audio: makes and checks audio files for the test scripts.
#include "support/reference.h"
#include "support/require.h"

#include <getopt.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: test-audio noise OUT        white noise between -0.5 and 0.5\n"
    "       test-audio ir OUT           decaying noise of unit energy\n"
    "       test-audio impulse OUT      one sample of --gain at frame --delay\n"
    "       test-audio check OUT IN IR  is OUT the float64 convolution of IN and IR?\n"
    "       test-audio same OUT OTHER   is OUT equal to OTHER?\n"
    "       test-audio info FILE        prints channels, frames, rate and peak\n"
    "making:    --channels 1  --frames 48000  --rate 48000  --seed 1  --gain 1  --decay 30 (dB)\n"
    "comparing: --limit -120 (dB)  --gain 1  --layout auto|parallel|spread|matrix\n"
    "           --delay N   OUT is N frames late\n"
    "           --from N    leave out OUT's first N frames\n"
    "           --frames N  OUT has at least N frames, and the rest is left out;\n"
    "                       without it, OUT must have the whole length, tail included";

enum { CHANNELS, FRAMES, RATE, SEED, GAIN, DECAY, LIMIT, DELAY, FROM, NUMBERS, LAYOUT = NUMBERS };

typedef struct {
  double number[NUMBERS];
  const char *layout;
} Options;

static Options parse_options(int argc, char **argv) {
  static const struct option flags[] = {
      {"channels", required_argument, NULL, CHANNELS},
      {"frames", required_argument, NULL, FRAMES},
      {"rate", required_argument, NULL, RATE},
      {"seed", required_argument, NULL, SEED},
      {"gain", required_argument, NULL, GAIN},
      {"decay", required_argument, NULL, DECAY},
      {"limit", required_argument, NULL, LIMIT},
      {"delay", required_argument, NULL, DELAY},
      {"from", required_argument, NULL, FROM},
      {"layout", required_argument, NULL, LAYOUT},
      {0},
  };
  Options options = {
      {[CHANNELS] = 1, [RATE] = 48000, [SEED] = 1, [GAIN] = 1, [DECAY] = 30, [LIMIT] = -120},
      "auto"};
  for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
    char *end = NULL;
    if (flag == LAYOUT) {
      options.layout = optarg;
    } else if (flag < NUMBERS) {
      options.number[flag] = strtod(optarg, &end);
    }
    if (flag > LAYOUT || (end && (*end || end == optarg))) {
      test_die("%s", usage);
    }
  }
  return options;
}

static bool make(const char *kind, const char *path, const double *number) {
  const uint32_t channels = (uint32_t)number[CHANNELS];
  const uint32_t rate = (uint32_t)number[RATE];
  const size_t frames = number[FRAMES] > 0 ? (size_t)number[FRAMES] : 48000;
  const uint64_t seed = (uint64_t)number[SEED];
  const bool impulse = strcmp(kind, "impulse") == 0;
  TestAudio audio;
  if (strcmp(kind, "noise") == 0) {
    audio = test_audio_noise(channels, frames, rate, seed);
  } else if (strcmp(kind, "ir") == 0) {
    audio = test_audio_ir(channels, frames, rate, number[DECAY], seed);
  } else if (impulse) {
    audio = test_audio_silence(channels, frames, rate);
  } else {
    test_die("%s", usage);
  }
  for (uint32_t c = 0; c < channels; ++c) {
    for (size_t f = 0; f < frames; ++f) {
      const bool at_impulse = impulse && f == (size_t)number[DELAY];
      audio.samples[c][f] = (float)number[GAIN] * (at_impulse ? 1 : audio.samples[c][f]);
    }
  }
  test_audio_write(&audio, path);
  test_audio_free(&audio);
  return true;
}

static bool describe(const char *path) {
  TestAudio audio = test_audio_read(path);
  float peak = 0;
  for (uint32_t c = 0; c < audio.channels; ++c) {
    for (size_t f = 0; f < audio.frames; ++f) {
      const float size = fabsf(audio.samples[c][f]);
      peak = size > peak || isnan(size) ? size : peak;
    }
  }
  printf("%u %zu %u %.9g\n", audio.channels, audio.frames, audio.rate, peak);
  test_audio_free(&audio);
  return true;
}

static TestReference expect(const char *input_path, const char *ir_path, const Options *options) {
  TestAudio input = test_audio_read(input_path);
  TestAudio ir = ir_path ? test_audio_read(ir_path) : (TestAudio){0};
  const TestReference expected =
      ir_path ? test_reference_in_layout(&input, &ir, options->layout) : test_reference_of(&input);
  for (uint32_t c = 0; c < expected.channels; ++c) {
    for (size_t f = 0; f < expected.frames; ++f) {
      expected.samples[c][f] *= options->number[GAIN];
    }
  }
  test_audio_free(&ir);
  test_audio_free(&input);
  return expected;
}

static bool compare(const char *path, TestReference expected, const double *number) {
  TestAudio actual = test_audio_read(path);
  const size_t delay = (size_t)number[DELAY];
  const bool whole = number[FRAMES] <= 0;
  const size_t end = whole ? expected.frames + delay : (size_t)number[FRAMES];
  if (actual.frames < end || (whole && actual.frames > end)) {
    test_die("%s has %zu frames, not %zu", path, actual.frames, end);
  }
  const TestDifference difference =
      test_difference(&actual, &expected, delay, (size_t)number[FROM], end);
  const bool good = difference.error_db <= number[LIMIT];
  printf("%s: error %.1f dB, limit %.1f dB\n", path, difference.error_db, number[LIMIT]);
  if (!good && difference.first_bad_frame != SIZE_MAX) {
    printf("wrong from frame %zu (channel %u) to frame %zu\n", difference.first_bad_frame,
           difference.first_bad_channel, difference.last_bad_frame);
  }
  test_reference_free(&expected);
  test_audio_free(&actual);
  return good;
}

static bool run(char **words, int count, const Options *options) {
  if (count == 4 && strcmp(words[0], "check") == 0) {
    return compare(words[1], expect(words[2], words[3], options), options->number);
  }
  if (count == 3 && strcmp(words[0], "same") == 0) {
    return compare(words[1], expect(words[2], NULL, options), options->number);
  }
  if (count != 2) {
    test_die("%s", usage);
  }
  return strcmp(words[0], "info") == 0 ? describe(words[1])
                                       : make(words[0], words[1], options->number);
}

int main(int argc, char **argv) {
  const Options options = parse_options(argc, argv);
  return run(argv + optind, argc - optind, &options) ? EXIT_SUCCESS : EXIT_FAILURE;
}
