// SPDX-License-Identifier: ISC
// Reverb time, held to a T30 that shares no code with the library.
#include "loading.h"

#define SHAPING(...) ((PinfoldShaping){__VA_ARGS__})

/// Three band-pass sections, which together are about half an octave wide.
static void keep_band(float *taps, size_t length, double share) {
  const double alpha = sin(2 * M_PI * share) / 3, pull = 2 * cos(2 * M_PI * share);
  for (int section = 0; section < 3; section++) {
    double x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (size_t i = 0; i < length; i++) {
      const double y = (alpha * (taps[i] - x2) + pull * y1 - (1 - alpha) * y2) / (1 + alpha);
      x2 = x1, x1 = taps[i], y2 = y1, y1 = y;
      taps[i] = (float)y;
    }
  }
}

/// The power of all paths at each frame, round `hz` or, for 0, in all. Release it with free.
static double *power_of(const PinfoldFilter *filter, double hz) {
  double *power = calloc(pinfold_filter_length(filter), sizeof *power);
  assert_non_null(power);
  for (uint32_t i = 0; i < pinfold_filter_inputs(filter); i++) {
    for (uint32_t o = 0; o < pinfold_filter_outputs(filter); o++) {
      const size_t length = pinfold_filter_path_length(filter, i, o);
      float *taps = length ? read_path(filter, i, o) : NULL;
      if (hz > 0)
        keep_band(taps, length, hz / pinfold_filter_rate(filter));
      for (size_t t = 0; t < length; t++)
        power[t] += (double)taps[t] * taps[t];
      free(taps);
    }
  }
  return power;
}

/// ISO 3382: a line through the backward integral, from -5 to -35 dB.
static double t30(const PinfoldFilter *filter, double hz) {
  double *left = power_of(filter, hz), n = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (size_t t = pinfold_filter_length(filter) - 1; t-- > 0;)
    left[t] += left[t + 1];
  for (size_t t = 0; t < pinfold_filter_length(filter); t += 16) {
    const double db = 10 * log10(left[t] / left[0]), at = (double)t / pinfold_filter_rate(filter);
    if (db < -5 && db > -35)
      n += 1, x += at, y += db, xx += at * at, xy += at * db;
  }
  free(left);
  return -60 * (n * xx - x * x) / (n * xy - x * y);
}

/// In parts that should each fall by 6 dB: none rises, none drops like a cliff, the last is
/// inaudible.
static void assert_dies_away(const PinfoldFilter *filter, double seconds) {
  const size_t part = (size_t)(seconds * pinfold_filter_rate(filter) / 10);
  double *power = power_of(filter, 0), loudest = -INFINITY, last = NAN;
  for (size_t at = 0; at + part <= pinfold_filter_length(filter); at += part) {
    double sum = 0;
    for (size_t t = at; t < at + part; t++)
      sum += power[t];
    const double db = 10 * log10(sum);
    if (at > part && last > loudest - 60)
      assert_near(last - db, 6, 6);
    loudest = fmax(loudest, last = db);
  }
  assert_true(last < loudest - 75);
  free(power);
}

static PinfoldFilter *shaped(const PinfoldIr *ir, PinfoldShaping shaping) {
  PinfoldFilter *filter;
  assert_int_equal(pinfold_shape(ir->filter, &shaping, &filter, NULL), PINFOLD_OK);
  return filter;
}

static void expect_time(const PinfoldIr *ir, PinfoldShaping shaping) {
  PinfoldFilter *filter = shaped(ir, shaping);
  const double seconds = shaping.reverb_time_ms / 1000.0;
  assert_near(t30(filter, 0) / seconds, 1, 0.05);
  if (pinfold_filter_length(filter) > pinfold_filter_length(ir->filter))
    assert_dies_away(filter, seconds);
  pinfold_filter_unref(filter);
}

enum { RATE = 32000, DIRECT = 100 };

/// A room of one second: a direct sound, the reverb, and hum and hiss of amplitude `noise`.
static PinfoldIr *room(double recorded_seconds, float noise) {
  const size_t frames = (size_t)(recorded_seconds * RATE);
  TestAudio audio = test_audio_ir(2, frames, RATE, 60 * recorded_seconds, 1);
  TestAudio hiss = test_audio_noise(2, frames, RATE, 9);
  for (size_t c = 0; c < 2; c++) {
    memset(audio.samples[c], 0, DIRECT * sizeof(float));
    audio.samples[c][DIRECT] = 0.5F;
    for (size_t i = 0; i < frames; i++)
      audio.samples[c][i] += noise * (hiss.samples[c][i] + 0.05F * sinf(0.01F * (float)i));
  }
  test_audio_free(&hiss);
  return must_load(OPTIONS(save("room.wav", audio), .inputs = 1));
}

static void the_time_is_what_was_asked_for(void **state) {
  (void)state;
  PinfoldIr *rooms[] = {room(1.5, 0), room(2, 4e-4F), room(0.5, 0)}; // Clean, noisy and cut short.
  const float times[] = {200, 700, 1500, 6000};
  for (size_t r = 0; r < COUNT_OF(rooms); r++) {
    for (size_t t = 0; t < COUNT_OF(times); t++)
      expect_time(rooms[r], SHAPING(.reverb_time_ms = times[t]));
    expect_time(rooms[r], SHAPING(.reverb_time_ms = 3000, .stretch_percent = 50));
    pinfold_ir_free(rooms[r]);
  }
}

static void real_halls_take_the_time_too(void **state) {
  (void)state;
  const char *halls[] = {"rooms/Huddersfield Town Hall.wav", "rooms/Hall Quad.flac",
                         "configs/jconvolver/greathall/greathall.wav"};
  for (size_t h = 0; h < COUNT_OF(halls); h++) {
    PinfoldIr *ir = must_load(OPTIONS(need_corpus(halls[h])));
    expect_time(ir, SHAPING(.reverb_time_ms = 800));
    expect_time(ir, SHAPING(.reverb_time_ms = 2500));
    expect_time(ir, SHAPING(.reverb_time_ms = 6000));
    pinfold_ir_free(ir);
  }
}

static void lows_and_highs_have_times_of_their_own(void **state) {
  (void)state;
  PinfoldIr *ir = room(1.5, 0);
  PinfoldFilter *warm =
      shaped(ir, SHAPING(.reverb_lows_percent = 100, .reverb_highs_percent = -50));
  assert_near(t30(warm, 120) / t30(ir->filter, 120), 2, 0.2);
  assert_near(t30(warm, 1200), 1, 0.1);
  assert_near(t30(warm, 10000), 0.5, 0.05);
  PinfoldFilter *bright = shaped(
      ir, SHAPING(.reverb_time_ms = 2000, .reverb_lows_percent = -50, .reverb_highs_percent = 50));
  assert_near(t30(bright, 120) / t30(ir->filter, 120), 1, 0.1);
  assert_near(t30(bright, 1000), 2, 0.2);
  assert_near(t30(bright, 10000), 3, 0.3);
  pinfold_filter_unref(bright);
  pinfold_filter_unref(warm);
  pinfold_ir_free(ir);
}

static void the_direct_sound_and_the_image_stay(void **state) {
  (void)state;
  TestAudio audio = test_audio_ir(2, RATE, RATE, 60, 1);
  audio.samples[0][0] = 1;
  for (size_t i = 0; i < audio.frames; i++)
    audio.samples[1][i] = -0.5F * audio.samples[0][i];
  PinfoldIr *ir = must_load(
      OPTIONS(save("panned.wav", audio), .inputs = 1, .shaping = {.reverb_time_ms = 3000}));
  float *left = read_path(ir->filter, 0, 0), *right = read_path(ir->filter, 0, 1);
  assert_near(left[0], 1, 1e-5);
  for (size_t i = 0; i < pinfold_filter_length(ir->filter); i++)
    assert_near(right[i], -0.5 * left[i], 1e-9);
  free(left);
  free(right);
  pinfold_ir_free(ir);
}

static void a_reverb_behind_a_gap_starts_as_loud_as_it_did(void **state) {
  (void)state;
  enum { GAP = RATE / 2 };
  TestAudio audio = test_audio_silence(1, GAP + RATE, RATE);
  audio.samples[0][0] = 1;
  test_noise_ir(audio.samples[0] + GAP, RATE, 80, 1);
  PinfoldIr *ir = must_load(OPTIONS(save("gap.wav", audio)));
  for (int longer = 0; longer < 2; longer++) {
    PinfoldFilter *filter = shaped(ir, SHAPING(.reverb_time_ms = longer ? 3000 : 300));
    double *before = power_of(ir->filter, 0), *after = power_of(filter, 0), was = 0, is = 0;
    for (size_t t = GAP; t < GAP + RATE / 200; t++)
      was += before[t], is += after[t];
    assert_near(10 * log10(is / was), 0, 2);
    free(before);
    free(after);
    pinfold_filter_unref(filter);
  }
  pinfold_ir_free(ir);
}

static void what_is_no_reverb_stays(void **state) {
  (void)state;
  const char *paths[] = {save("cabinet.wav", test_audio_ir(1, 6000, 48000, 80, 1)),
                         save("steady.wav", test_audio_noise(1, 20000, 48000, 1)),
                         save_taps("one.wav", 48000, TAPS(1)), save_taps("no.wav", 48000, TAPS(0))};
  for (size_t p = 0; p < COUNT_OF(paths); p++) {
    PinfoldIr *ir = must_load(OPTIONS(paths[p]));
    PinfoldFilter *same = shaped(ir, SHAPING(.reverb_time_ms = 2000, .reverb_lows_percent = 50));
    assert_ptr_equal(same, ir->filter);
    pinfold_filter_unref(same);
    pinfold_ir_free(ir);
  }
}

/// The most energy in a tenth of a second.
static double loudest_tenth(const PinfoldFilter *filter) {
  const size_t span = pinfold_filter_rate(filter) / 10;
  double *power = power_of(filter, 0), sum = 0, most = 0;
  for (size_t t = 0; t < pinfold_filter_length(filter); t++) {
    sum += power[t] - (t < span ? 0 : power[t - span]);
    most = fmax(most, sum);
  }
  assert_true(isfinite(sum));
  free(power);
  return most;
}

static void odd_responses_and_extreme_times_never_swell(void **state) {
  (void)state;
  const float times[] = {0, 1e-3F, 60, 900, 20000}, percents[] = {-75, 0, 300};
  TestRandom random = {11};
  for (uint64_t round = 0; round < 40; round++) {
    TestAudio audio = test_audio_ir(2, test_random_between(&random, 500, 12000), 8000,
                                    test_random_size(&random, 5, 400), round);
    const uint32_t gap = test_random_size(&random, 1, 3000);
    for (size_t i = 0; i < audio.frames; i++) {
      audio.samples[0][i] *= i % gap == 0 ? 1.0F : 0.0F; // Echoes.
      audio.samples[1][i] *= i < audio.frames * (round % 4) / 3 ? 1.0F : 0.0F;
    }
    PinfoldIr *ir = must_load(OPTIONS(save("odd.wav", audio)));
    PinfoldFilter *filter =
        shaped(ir, SHAPING(.reverb_time_ms = times[round % COUNT_OF(times)],
                           .reverb_lows_percent = percents[test_random_between(&random, 0, 2)],
                           .reverb_highs_percent = percents[test_random_between(&random, 0, 2)]));
    assert_true(loudest_tenth(filter) <= 10 * loudest_tenth(ir->filter));
    pinfold_filter_unref(filter);
    pinfold_ir_free(ir);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_time_is_what_was_asked_for),
      cmocka_unit_test(real_halls_take_the_time_too),
      cmocka_unit_test(lows_and_highs_have_times_of_their_own),
      cmocka_unit_test(the_direct_sound_and_the_image_stay),
      cmocka_unit_test(a_reverb_behind_a_gap_starts_as_loud_as_it_did),
      cmocka_unit_test(what_is_no_reverb_stays),
      cmocka_unit_test(odd_responses_and_extreme_times_never_swell),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
