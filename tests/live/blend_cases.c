// SPDX-License-Identifier: ISC
// pinfold_blend and its kin, against formulas in float64.
#include "rig.h"

#include "base/numbers.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

static PinfoldFilter *filter_of(const float *taps, size_t length) {
  PinfoldFilter *filter;
  assert_int_equal(pinfold_filter_new(1, 2, RATE, &filter, NULL), PINFOLD_OK);
  for (uint32_t output = 0; output < 2; output++)
    assert_int_equal(pinfold_filter_set_path(filter, 0, output, taps, length, NULL), PINFOLD_OK);
  return filter;
}

static double complex response_at(const PinfoldFilter *filter, uint32_t output, double hz) {
  const size_t length = pinfold_filter_length(filter);
  float *taps = test_zeros(length + 1, sizeof *taps);
  assert_int_equal(pinfold_filter_read(filter, 0, output, 0, length, taps, NULL), PINFOLD_OK);
  const double complex step = cexp(-2 * M_PI * I * hz / RATE);
  double complex sum = 0;
  for (size_t i = length; i-- > 0;)
    sum = sum * step + taps[i];
  free(taps);
  return sum;
}

static PinfoldFilter *blend(PinfoldFilter *const *layers, const PinfoldLive *live) {
  PinfoldFilter *blended;
  assert_int_equal(pinfold_blend(layers, &(PinfoldShaping){0}, live, &blended, NULL), PINFOLD_OK);
  return blended;
}

static double off_db(double complex actual, double complex expected) {
  return 20 * log10(cabs(actual - expected) / cabs(expected));
}

/// The analogue prototypes of Bristow-Johnson's cookbook, through the bilinear transform.
static double complex band_at(uint32_t band, double centre, double gain_db, double q, double hz) {
  const double complex s = I * tan(M_PI * hz / RATE) / tan(M_PI * centre / RATE);
  const double a = pow(10, gain_db / 40), middle = sqrt(a) / q;
  if (band == 0)
    return a * (s * s + middle * s + a) / (a * s * s + middle * s + 1);
  if (band == PINFOLD_BANDS - 1)
    return a * (a * s * s + middle * s + 1) / (s * s + middle * s + a);
  return (s * s + s * a / q + 1) / (s * s + s / (a * q) + 1);
}

static void the_equaliser_has_the_usual_shelves_and_bells(void **state) {
  (void)state;
  PinfoldFilter *layers[PINFOLD_LAYERS] = {filter_of(&(float){1}, 1)};
  TestRandom random = {1};
  for (uint32_t round = 0; round < 30; round++) {
    const uint32_t band = round % PINFOLD_BANDS;
    const float centre = (float)test_random_size(&random, 40, 20000);
    const float gain_db = (float)test_random_between(&random, 0, 47) - 23.5F;
    const float q = (float)test_random_size(&random, 1, 100) / 10;
    PinfoldLive live = {0};
    pinfold_live_set(&live, PINFOLD_LIVE_BAND(band, PINFOLD_BAND_HZ), centre);
    pinfold_live_set(&live, PINFOLD_LIVE_BAND(band, PINFOLD_BAND_GAIN), gain_db);
    pinfold_live_set(&live, PINFOLD_LIVE_BAND(band, PINFOLD_BAND_Q), q);
    PinfoldFilter *blended = blend(layers, &live);
    const float hz[] = {30, centre, 700, 15000};
    float curve_db[COUNT_OF(hz)];
    pinfold_tone_curve(NULL, &live, RATE, hz, COUNT_OF(hz), curve_db);
    for (size_t k = 0; k < COUNT_OF(hz); k++) {
      const double complex expected = band_at(band, centre, gain_db, q, hz[k]);
      assert_db_below(off_db(response_at(blended, 0, hz[k]), expected), -90);
      assert_float_equal(curve_db[k], (float)(20 * log10(cabs(expected))), 1e-3F);
    }
    pinfold_filter_unref(blended);
  }
  pinfold_filter_unref(layers[0]);
}

static void set_layer(PinfoldLive *live, uint32_t layer, PinfoldLayerControl control, float value) {
  pinfold_live_set(live, PINFOLD_LIVE_LAYER(layer, control), value);
}

static void a_delay_may_be_any_fraction_of_a_frame(void **state) {
  (void)state;
  // A short delay has few frames to interpolate between, and so a narrower band.
  static const struct {
    double frames, hz, limit_db;
  } cases[] = {{0.5, 5000, -40},    {0.3, 1000, -90},    {3.5, 5000, -85},
               {12.5, 10000, -100}, {40.25, 16000, -90}, {1000, 23000, -100}};
  PinfoldFilter *layers[PINFOLD_LAYERS] = {filter_of(&(float){1}, 1)};
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    PinfoldLive live = {0};
    set_layer(&live, 0, PINFOLD_LAYER_DELAY, (float)(cases[k].frames * 1000 / RATE));
    PinfoldFilter *blended = blend(layers, &live);
    assert_db_below(off_db(response_at(blended, 0, cases[k].hz),
                           cexp(-2 * M_PI * I * cases[k].hz * cases[k].frames / RATE)),
                    cases[k].limit_db);
    pinfold_filter_unref(blended);
  }
  pinfold_filter_unref(layers[0]);
}

static void assert_taps(PinfoldFilter *const *layers, const PinfoldLive *live,
                        const float expected[2][4]) {
  PinfoldFilter *blended = blend(layers, live);
  for (uint32_t output = 0; output < 2; output++) {
    float taps[4];
    assert_int_equal(pinfold_filter_read(blended, 0, output, 0, 4, taps, NULL), PINFOLD_OK);
    for (size_t i = 0; i < 4; i++)
      assert_float_equal(taps[i], expected[output][i], 1e-6);
  }
  pinfold_filter_unref(blended);
}

static void each_layer_has_its_level_pan_and_polarity(void **state) {
  (void)state;
  PinfoldFilter *layers[PINFOLD_LAYERS] = {filter_of(&(float){1}, 1), NULL,
                                           filter_of((float[]){0, 0.5F}, 2)};
  PinfoldLive live = {0};
  assert_taps(layers, &live, (const float[2][4]){{1, 0.5F}, {1, 0.5F}});
  set_layer(&live, 0, PINFOLD_LAYER_PAN, -75);
  set_layer(&live, 2, PINFOLD_LAYER_GAIN, -20);
  set_layer(&live, 2, PINFOLD_LAYER_INVERT, 1);
  // An empty layer has no say.
  set_layer(&live, 1, PINFOLD_LAYER_SOLO, 1);
  set_layer(&live, 1, PINFOLD_LAYER_DELAY, -10);
  assert_taps(layers, &live, (const float[2][4]){{1, -0.05F}, {0.25F, -0.05F}});
  set_layer(&live, 2, PINFOLD_LAYER_DELAY, -2000.0F / RATE);
  assert_taps(layers, &live, (const float[2][4]){{0, -0.05F, 1}, {0, -0.05F, 0.25F}});
  set_layer(&live, 2, PINFOLD_LAYER_SOLO, 1);
  assert_taps(layers, &live, (const float[2][4]){{0, -0.05F}, {0, -0.05F}});
  set_layer(&live, 2, PINFOLD_LAYER_MUTE, 1);
  assert_taps(layers, &live, (const float[2][4]){{0}, {0}});
  pinfold_filter_unref(layers[0]);
  pinfold_filter_unref(layers[2]);
}

/// A cabinet's ring, from any moment on.
static void write_ring(float *taps, size_t length, double start, double sign, double rate) {
  for (size_t i = 0; i < length; i++) {
    const double t = ((double)i * RATE / rate - start) / RATE, rise = 1 / (1 + exp(-t * 20000));
    taps[i] = (float)(sign * rise * exp(-fmax(t, 0) * 900) *
                      (sin(2 * M_PI * 2100 * t) + 0.5 * sin(2 * M_PI * 730 * t)));
  }
}

static void aligning_finds_the_delay_and_the_polarity(void **state) {
  (void)state;
  static const double offsets[] = {0, 0.4, 37, -12.25, 1500.7};
  enum { LENGTH = 2400 };
  float taps[LENGTH];
  for (size_t k = 0; k < COUNT_OF(offsets); k++) {
    PinfoldFilter *layers[PINFOLD_LAYERS] = {0};
    write_ring(taps, LENGTH, 60, 1, RATE);
    layers[0] = filter_of(taps, LENGTH);
    write_ring(taps, LENGTH, 60 + offsets[k], k % 2 ? -0.1 : 1, RATE);
    layers[3] = filter_of(taps, LENGTH);
    PinfoldLive live = {0};
    assert_int_equal(pinfold_align(layers, &(PinfoldShaping){0}, 3, &live, NULL), PINFOLD_OK);
    const float delay_ms = pinfold_live_get(&live, PINFOLD_LIVE_LAYER(3, PINFOLD_LAYER_DELAY));
    assert_float_equal(delay_ms * RATE / 1000, -offsets[k], 0.01);
    assert_int_equal(pinfold_live_get(&live, PINFOLD_LIVE_LAYER(3, PINFOLD_LAYER_INVERT)), k % 2);
    assert_int_equal(pinfold_align(layers, &(PinfoldShaping){0}, 1, &live, NULL),
                     PINFOLD_BAD_ARGUMENT);
    pinfold_filter_unref(layers[0]);
    pinfold_filter_unref(layers[3]);
  }
}

static void layers_at_different_rates_do_not_comb(void **state) {
  (void)state;
  static const uint32_t rates[] = {RATE, 44100, 96000};
  static const char *const names[] = {"ring48.wav", "ring44.wav", "ring96.wav"};
  PinfoldFilter *layers[PINFOLD_LAYERS] = {0};
  for (size_t l = 0; l < COUNT_OF(rates); l++) {
    TestAudio ring = test_audio_silence(1, rates[l] / 40, rates[l]);
    write_ring(ring.samples[0], ring.frames, 60, 1, rates[l]);
    test_audio_write(&ring, test_scratch(names[l]));
    test_audio_free(&ring);
    layers[l] = load_stereo(test_scratch(names[l]), 0);
  }
  PinfoldFilter *blended = blend(layers, &(PinfoldLive){0});
  for (int hz = 500; hz <= 8000; hz *= 2) {
    double apart = 0;
    for (size_t l = 0; l < COUNT_OF(rates); l++)
      apart += cabs(response_at(layers[l], 0, hz));
    assert_true(cabs(response_at(blended, 0, hz)) > 0.99 * apart);
  }
  pinfold_filter_unref(blended);
  for (size_t l = 0; l < COUNT_OF(rates); l++)
    pinfold_filter_unref(layers[l]);
}

static void controls_have_defaults_ranges_and_names(void **state) {
  (void)state;
  PinfoldLive live = {0};
  for (PinfoldLiveId id = 0; id < PINFOLD_LIVE_COUNT; id++) {
    const PinfoldLiveInfo *info = pinfold_live_info(id);
    assert_true(pinfold_live_get(&live, id) == info->initial);
    pinfold_live_set(&live, id, INFINITY);
    assert_true(pinfold_live_get(&live, id) == info->parameter.maximum);
    pinfold_live_set(&live, id, NAN);
  }
  assert_memory_equal(&live, &(PinfoldLive){0}, sizeof live);
  assert_null(pinfold_live_info(PINFOLD_LIVE_COUNT));
  const PinfoldLiveId pan = PINFOLD_LIVE_LAYER(3, PINFOLD_LAYER_PAN);
  assert_string_equal(pinfold_live_info(pan)->parameter.name, "layer4-pan");
  assert_int_equal(pinfold_live_parse(&live, pan, "-30 %", NULL), PINFOLD_OK);
  assert_int_equal(pinfold_live_parse(&live, pan, "101", NULL), PINFOLD_BAD_ARGUMENT);
  assert_true(pinfold_live_get(&live, pan) == -30);
}

int run_blend_cases(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_equaliser_has_the_usual_shelves_and_bells),
      cmocka_unit_test(a_delay_may_be_any_fraction_of_a_frame),
      cmocka_unit_test(each_layer_has_its_level_pan_and_polarity),
      cmocka_unit_test(aligning_finds_the_delay_and_the_polarity),
      cmocka_unit_test(layers_at_different_rates_do_not_comb),
      cmocka_unit_test(controls_have_defaults_ranges_and_names),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
