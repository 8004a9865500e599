// SPDX-License-Identifier: ISC
#include "loading.h"
#include "support/fft.h"

/// At 8 kHz a frame is this many milliseconds.
#define FRAME 0.125F

/// A filter of one input and two outputs, with `shaping`.
static PinfoldIr *shape_pair(PinfoldShaping shaping) {
  const char *files[] = {save_taps("long.wav", 8000, TAPS(0, 1e-4F, 0, 1, 2, 3, 4)),
                         save_taps("short.wav", 8000, TAPS(0, 0, 8, 6))};
  return must_load(
      &(PinfoldIrOptions){.files = files, .file_count = 2, .inputs = 1, .shaping = shaping});
}

static void expect(PinfoldShaping shaping, const float *left, size_t left_length,
                   const float *right, size_t right_length) {
  PinfoldIr *ir = shape_pair(shaping);
  assert_path(ir->filter, 0, 0, left, left_length);
  assert_path(ir->filter, 0, 1, right, right_length);
  pinfold_ir_free(ir);
}

#define SHAPING(...) ((PinfoldShaping){__VA_ARGS__})

static void edits_keep_the_paths_aligned(void **state) {
  (void)state;
  expect(SHAPING(0), TAPS(0, 1e-4F, 0, 1, 2, 3, 4), TAPS(0, 0, 8, 6));
  expect(SHAPING(.trim = true), TAPS(0, 1, 2, 3, 4), TAPS(8, 6));
  expect(SHAPING(.trim = true, .gain_db = 20), TAPS(0, 10, 20, 30, 40), TAPS(80, 60));
  expect(SHAPING(.trim = true, .start_ms = FRAME, .length_ms = 2 * FRAME), TAPS(1, 2), TAPS(6));
  expect(SHAPING(.start_ms = 4 * FRAME, .predelay_ms = 2 * FRAME), TAPS(0, 0, 2, 3, 4), NULL, 0);
  expect(SHAPING(.trim = true, .reverse = true), TAPS(4, 3, 2, 1, 0), TAPS(0, 0, 0, 6, 8));
  expect(SHAPING(.trim = true, .decay_ms = 3 * FRAME), TAPS(0, 0.1F, 0.02F, 0.003F, 0.0004F),
         TAPS(8, 0.6F));
  expect(SHAPING(.trim = true, .fade_in_ms = FRAME, .fade_out_ms = 3 * FRAME),
         TAPS(0, 1, 1.8660254F, 1.5F, 0.26794919F), TAPS(4, 6));
}

static void width_scales_the_difference(void **state) {
  (void)state;
  expect(SHAPING(.trim = true, .width_percent = -100), TAPS(4, 3.5F, 1, 1.5F, 2),
         TAPS(4, 3.5F, 1, 1.5F, 2));
  expect(SHAPING(.trim = true, .width_percent = 100), TAPS(-4, -1.5F, 3, 4.5F, 6),
         TAPS(12, 8.5F, -1, -1.5F, -2));
}

static void cuts_are_butterworth_with_their_tails(void **state) {
  (void)state;
  const char *path = save_taps("one.wav", 48000, TAPS(1));
  PinfoldIr *ir = must_load(OPTIONS(path, .shaping = {.low_cut_hz = 40, .high_cut_hz = 4000}));
  assert_near(gain_db_at(ir->filter, 0, 0, 10), -24.1, 0.05);
  assert_near(gain_db_at(ir->filter, 0, 0, 40), -3.01, 0.01);
  assert_near(gain_db_at(ir->filter, 0, 0, 400), 0, 0.01);
  assert_near(gain_db_at(ir->filter, 0, 0, 4000), -3.01, 0.01);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(path, .shaping = {.high_cut_hz = 24000}));
  assert_path(ir->filter, 0, 0, TAPS(1));
  pinfold_ir_free(ir);
}

static void stretch_moves_time_and_pitch_but_not_level(void **state) {
  (void)state;
  TestAudio audio = test_audio_silence(1, 1001, 48000);
  audio.samples[0][0] = 0.5F;
  audio.samples[0][1000] = 1;
  const char *path = save("echo.wav", audio);
  PinfoldIr *plain = must_load(OPTIONS(path));
  const float percents[] = {-75, -50, 0.01F, 33.3F, 100, 300};
  for (size_t p = 0; p < COUNT_OF(percents); p++) {
    PinfoldIr *ir = must_load(OPTIONS(path, .shaping = {.stretch_percent = percents[p]}));
    const double factor = 1 + percents[p] / 100.0;
    assert_near((double)peak_position(ir->filter, 0, 0), 1000 * factor, 8 * fmax(factor, 1));
    assert_near(gain_db_at(ir->filter, 0, 0, 1000 / factor), gain_db_at(plain->filter, 0, 0, 1000),
                0.01);
    pinfold_ir_free(ir);
  }
  pinfold_ir_free(plain);
}

static void normalising_is_one_factor(void **state) {
  (void)state;
  const char *path = save_numbered("flat.wav", 4, 1);
  PinfoldIr *ir = must_load(OPTIONS(path, .shaping = {.normalise = PINFOLD_NORMALISE_PEAK}));
  assert_near(gain_db_at(ir->filter, 1, 1, 0), 0, 1e-4);
  assert_near(gain_db_at(ir->filter, 0, 1, 0), -6.0206, 1e-4);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(path, .shaping = {.normalise = PINFOLD_NORMALISE_ENERGY, .gain_db = -1}));
  assert_near(gain_db_at(ir->filter, 1, 1, 0), 10 * log10(16.0 / (16 + 4)) - 1, 1e-4);
  assert_near(gain_db_at(ir->filter, 0, 0, 0), 10 * log10(1.0 / (16 + 4)) - 1, 1e-4);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(save_taps("zero.wav", 48000, TAPS(0)),
                         .shaping = {.normalise = PINFOLD_NORMALISE_PEAK}));
  assert_path(ir->filter, 0, 0, TAPS(0));
  pinfold_ir_free(ir);
}

static double normalised_gain(const char *path, PinfoldNormalise normalise, uint32_t rate) {
  PinfoldIr *ir = must_load(OPTIONS(path, .rate = rate, .shaping = {.normalise = normalise}));
  const double gain = gain_db_at(ir->filter, 0, 0, 1000);
  pinfold_ir_free(ir);
  return gain;
}

static void normalising_ignores_trailing_silence_and_rate(void **state) {
  (void)state;
  TestAudio padded = test_audio_silence(1, 5000 + 3 * 48000, 48000);
  test_noise_ir(padded.samples[0], 5000, 60, 3);
  for (size_t i = 1; i < 5000; i++) // So that the peak lies below 20 kHz.
    padded.samples[0][i] += 0.5F * padded.samples[0][i - 1];
  const char *bare = save_taps("bare.wav", 48000, padded.samples[0], 5000);
  const char *longer = save("padded.wav", padded);
  for (PinfoldNormalise by = PINFOLD_NORMALISE_ENERGY; by <= PINFOLD_NORMALISE_OUTPUT; by++) {
    const double gain = normalised_gain(bare, by, 48000);
    assert_near(normalised_gain(longer, by, 48000), gain, 0);
    assert_near(normalised_gain(longer, by, 44100), gain, 0.05);
    assert_near(normalised_gain(bare, by, 192000), gain, 0.05);
  }
}

enum { PINK_FRAMES = 1 << 17 };

/// One period of it, from 20 Hz to 20 kHz at 48 kHz.
static TestAudio pink_noise(uint32_t channels) {
  TestAudio audio = test_audio_silence(channels, PINK_FRAMES, 48000);
  TestFft fft = test_fft_new(PINK_FRAMES);
  TestRandom random = {3};
  for (uint32_t c = 0; c < channels; c++) {
    Complex *bins = calloc(PINK_FRAMES, sizeof *bins);
    assert_non_null(bins);
    for (size_t k = PINK_FRAMES * 20 / 48000; k < (size_t)PINK_FRAMES * 20 / 48; k++)
      bins[k] = cexp(I * (double)test_random_between(&random, 0, 1000000)) / sqrt((double)k);
    test_fft_forward(&fft, bins);
    for (size_t i = 0; i < PINK_FRAMES; i++) {
      size_t reversed = 0;
      for (size_t bit = 1; bit < PINK_FRAMES; bit *= 2)
        reversed = 2 * reversed + (i / bit & 1);
      audio.samples[c][i] = (float)creal(bins[reversed]) / 20;
    }
    free(bins);
  }
  free(fft.twiddles);
  return audio;
}

/// The energy of all channels behind the two filters that BS.1770 gives for 48 kHz, in dB.
static double k_weighted_db(const TestAudio *audio) {
  static const double stages[2][5] = {
      {1.53512485958697, -2.69169618940638, 1.19839281085285, -1.69065929318241, 0.73248077421585},
      {1, -2, 1, -1.99004745483398, 0.99007225036621}};
  double energy = 0;
  for (uint32_t c = 0; c < audio->channels; c++) {
    double held[2][2] = {{0}};
    for (size_t i = 0; i < audio->frames; i++) {
      double in = audio->samples[c][i];
      for (size_t s = 0; s < 2; s++) {
        const double *k = stages[s], out = k[0] * in + held[s][0];
        held[s][0] = k[1] * in - k[3] * out + held[s][1];
        held[s][1] = k[2] * in - k[4] * out;
        in = out;
      }
      energy += in * in;
    }
  }
  return 10 * log10(energy);
}

static void expect_loudness_of_bypass(const char *path, uint32_t inputs, uint32_t outputs) {
  PinfoldIr *ir = must_load(OPTIONS(path, .rate = 48000, .inputs = inputs, .outputs = outputs,
                                    .shaping = {.normalise = PINFOLD_NORMALISE_LOUDNESS}));
  TestAudio dry = pink_noise(inputs), wet = render(ir, &dry);
  const double bypass = k_weighted_db(&dry) + 10 * log10((double)outputs / inputs);
  assert_near(k_weighted_db(&wet), bypass, 0.3);
  test_audio_free(&wet);
  test_audio_free(&dry);
  pinfold_ir_free(ir);
}

static void loudness_keeps_pink_noise_as_loud_as_bypass(void **state) {
  (void)state;
  TestAudio dark = test_audio_ir(4, 3000, 44100, 60, 1);
  for (size_t c = 0; c < 4; c++)
    for (size_t i = 1; i < dark.frames; i++)
      dark.samples[c][i] += 0.99F * dark.samples[c][i - 1];
  expect_loudness_of_bypass(save("dark.wav", dark), 2, 2);
  expect_loudness_of_bypass(save_taps("thin.wav", 48000, TAPS(1, -1)), 1, 2);
}

static void loudness_levels_real_cabinets_and_halls(void **state) {
  (void)state;
  expect_loudness_of_bypass(need_corpus("cabs/Amplifier.wav"), 2, 2);
  expect_loudness_of_bypass(need_corpus("cabs/80s UK 001.wav"), 1, 1);
  expect_loudness_of_bypass(need_corpus("cabs/Engl Retro Tube.wav"), 1, 1);
  expect_loudness_of_bypass(need_corpus("rooms/Huddersfield Town Hall.wav"), 2, 2);
}

static void loudness_is_taken_before_the_tone_controls(void **state) {
  (void)state;
  PinfoldShaping tone = {
      .low_cut_hz = 300, .high_cut_hz = 900, .width_percent = 50, .predelay_ms = 2, .gain_db = 3};
  PinfoldIr *level = shape_pair(SHAPING(.normalise = PINFOLD_NORMALISE_LOUDNESS));
  PinfoldFilter *afterwards;
  assert_int_equal(pinfold_shape(level->filter, &tone, &afterwards, NULL), PINFOLD_OK);
  tone.normalise = PINFOLD_NORMALISE_LOUDNESS;
  PinfoldIr *at_once = shape_pair(tone);
  for (uint32_t o = 0; o < 2; o++)
    assert_near(gain_db_at(at_once->filter, 0, o, 500), gain_db_at(afterwards, 0, o, 500), 1e-4);
  pinfold_filter_unref(afterwards);
  pinfold_ir_free(at_once);
  pinfold_ir_free(level);
}

static void shaping_later_is_the_same_as_at_the_load(void **state) {
  (void)state;
  const PinfoldShaping shaping = {
      .trim = true, .low_cut_hz = 100, .normalise = PINFOLD_NORMALISE_PEAK};
  PinfoldIr *plain = shape_pair(SHAPING(0)), *at_load = shape_pair(shaping);
  PinfoldFilter *later;
  assert_int_equal(pinfold_shape(plain->filter, &shaping, &later, NULL), PINFOLD_OK);
  assert_part_of(later, at_load->filter, 0);
  pinfold_filter_unref(later);
  pinfold_ir_free(at_load);
  pinfold_ir_free(plain);
}

static void the_filter_s_latency_follows_its_taps(void **state) {
  (void)state;
  const char *path = save_taps("late.wav", 8000, TAPS(0, 0, 0, 1, 2, 3, 2, 1));
  const struct {
    PinfoldShaping shaping;
    uint32_t latency;
  } cases[] = {{{.trim = true}, 2},
               {{.start_ms = 6 * FRAME}, 0},
               {{.stretch_percent = 100}, 10},
               {{.predelay_ms = 1, .gain_db = 1}, 5},
               {{.reverse = true}, 5}};
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    PinfoldIr *ir =
        must_load(OPTIONS(path, .latency = PINFOLD_LATENCY_PEAK, .shaping = cases[c].shaping));
    assert_int_equal(pinfold_filter_latency(ir->filter), cases[c].latency);
    pinfold_ir_free(ir);
  }
}

static void bad_values_are_refused(void **state) {
  (void)state;
  const char *path = save_taps("one.wav", 48000, TAPS(1));
  must_refuse(OPTIONS(path, .shaping = {.start_ms = 1}), PINFOLD_BAD_ARGUMENT, "leaves nothing");
  must_refuse(OPTIONS(path, .shaping = {.gain_db = NAN}), PINFOLD_BAD_ARGUMENT, "gain takes");
  must_refuse(OPTIONS(path, .shaping = {.stretch_percent = -100}), PINFOLD_BAD_ARGUMENT,
              "-75 to 300");
}

static void any_control_values_are_harmless(void **state) {
  (void)state;
  const float values[] = {NAN, -INFINITY, 1e-30F, 0.3F, 7, 90};
  PinfoldIr *plain = shape_pair(SHAPING(0));
  TestRandom random = {5};
  for (int round = 0; round < 150; round++) {
    PinfoldShaping shaping = {0};
    for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
      pinfold_shaping_set(
          &shaping, id, values[test_random_between(&random, 0, id == PINFOLD_SHAPE_START ? 3 : 5)]);
    PinfoldFilter *shaped;
    assert_int_equal(pinfold_shape(plain->filter, &shaping, &shaped, NULL), PINFOLD_OK);
    assert_true(pinfold_filter_paths(shaped) > 0);
    pinfold_filter_unref(shaped);
  }
  pinfold_ir_free(plain);
}

static void the_table_reaches_each_field(void **state) {
  (void)state;
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++) {
    PinfoldShaping shaping = {0};
    pinfold_shaping_set(&shaping, id, INFINITY);
    for (PinfoldShapeId other = 0; other < PINFOLD_SHAPE_COUNT; other++)
      assert_near(pinfold_shaping_get(&shaping, other),
                  other == id ? pinfold_shaping_parameter(id)->maximum : 0, 0);
  }
  assert_null(pinfold_shaping_parameter(PINFOLD_SHAPE_COUNT));
  PinfoldShaping shaping = {0};
  assert_int_equal(pinfold_shaping_parse(&shaping, PINFOLD_SHAPE_LENGTH, "1.5s", NULL), PINFOLD_OK);
  assert_int_equal(pinfold_shaping_parse(&shaping, PINFOLD_SHAPE_GAIN, "-3 dB", NULL), PINFOLD_OK);
  assert_int_equal(pinfold_shaping_parse(&shaping, PINFOLD_SHAPE_NORMALISE, "Peak", NULL),
                   PINFOLD_OK);
  assert_int_equal(pinfold_shaping_parse(&shaping, PINFOLD_SHAPE_REVERSE, "on", NULL), PINFOLD_OK);
  const char *const bad[] = {"", "loud", "3 Hz", "1,5", "61", "nan"};
  for (size_t b = 0; b < COUNT_OF(bad); b++)
    assert_int_equal(pinfold_shaping_parse(&shaping, PINFOLD_SHAPE_GAIN, bad[b], NULL),
                     PINFOLD_BAD_ARGUMENT);
  assert_true(shaping.length_ms == 1500 && shaping.gain_db == -3 && shaping.reverse &&
              shaping.normalise == PINFOLD_NORMALISE_PEAK);
}

static void onset_finds_the_direct_sound_behind_noise(void **state) {
  (void)state;
  TestAudio audio = test_audio_noise(2, 12000, 48000, 1);
  for (size_t c = 0; c < 2; c++)
    for (size_t i = 0; i < audio.frames; i++)
      audio.samples[c][i] *= 0.01F;
  audio.samples[0][9600] = 1;
  audio.samples[1][9500] = 0.3F;
  const char *path = save("measured.wav", audio);
  PinfoldIr *ir = must_load(OPTIONS(path, .shaping = {.onset = true}));
  assert_int_equal(peak_position(ir->filter, 1, 1), 48);
  assert_int_equal(peak_position(ir->filter, 0, 0), 148);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(path, .shaping = {.trim = true}));
  assert_in_range(peak_position(ir->filter, 0, 0), 9590, 9600);
  pinfold_ir_free(ir);
  expect(SHAPING(.onset = true), TAPS(0, 1, 2, 3, 4), TAPS(8, 6));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(edits_keep_the_paths_aligned),
      cmocka_unit_test(width_scales_the_difference),
      cmocka_unit_test(cuts_are_butterworth_with_their_tails),
      cmocka_unit_test(stretch_moves_time_and_pitch_but_not_level),
      cmocka_unit_test(normalising_is_one_factor),
      cmocka_unit_test(normalising_ignores_trailing_silence_and_rate),
      cmocka_unit_test(loudness_keeps_pink_noise_as_loud_as_bypass),
      cmocka_unit_test(loudness_levels_real_cabinets_and_halls),
      cmocka_unit_test(loudness_is_taken_before_the_tone_controls),
      cmocka_unit_test(shaping_later_is_the_same_as_at_the_load),
      cmocka_unit_test(the_filter_s_latency_follows_its_taps),
      cmocka_unit_test(bad_values_are_refused),
      cmocka_unit_test(any_control_values_are_harmless),
      cmocka_unit_test(the_table_reaches_each_field),
      cmocka_unit_test(onset_finds_the_direct_sound_behind_noise),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
