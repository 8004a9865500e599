// SPDX-License-Identifier: ISC
// The dry signal beside a filter that was resampled or sliced, through the engine.
#include "loading.h"

#include <complex.h>

enum { CALL = 61 };

static PinfoldEngine *start(const PinfoldIr *ir, PinfoldTiming timing, float dry, float wet) {
  const PinfoldSettings settings = {
      .backend = PINFOLD_BACKEND_CPU, .timing = timing, .late = PINFOLD_LATE_WAIT, .block = 64};
  PinfoldEngine *engine;
  PinfoldError why;
  if (pinfold_engine_new(pinfold_filter_inputs(ir->filter), pinfold_filter_outputs(ir->filter),
                         pinfold_filter_rate(ir->filter), &engine, &why) ||
      pinfold_load(engine, ir->filter, &settings, &why))
    test_die("%s", why.message);
  pinfold_set_mix(engine, dry, wet);
  return engine;
}

static void play(PinfoldEngine *engine, const TestAudio *in, const TestAudio *out, size_t first,
                 size_t end) {
  for (size_t at = first; at < end; at += CALL) {
    const float *from[8];
    float *to[8];
    for (uint32_t c = 0; c < in->channels; c++)
      from[c] = in->samples[c] + at;
    for (uint32_t c = 0; c < out->channels; c++)
      to[c] = out->samples[c] + at;
    pinfold_process(engine, from, to, MIN(CALL, end - at));
  }
}

static TestAudio mixed(const PinfoldIr *ir, const TestAudio *in, float dry, float wet) {
  TestAudio out = test_audio_silence(pinfold_filter_outputs(ir->filter), in->frames, in->rate);
  PinfoldEngine *engine = start(ir, PINFOLD_TIMING_DIRECT, dry, wet);
  play(engine, in, &out, 0, in->frames);
  pinfold_engine_free(engine);
  return out;
}

/// The most by which half dry and half wet depart from 0 dB, on the last output, up to `top_hz`.
static double ripple_db(const PinfoldIrOptions *options, double top_hz) {
  PinfoldIr *ir = must_load(options);
  TestAudio click = test_audio_silence(1, pinfold_filter_length(ir->filter) + 100, options->rate);
  click.samples[0][0] = 1;
  TestAudio out = mixed(ir, &click, 0.5F, 0.5F);
  double ripple = 0;
  for (int step = 1; step <= 40; step++) {
    const double complex turn = cexp(2 * M_PI * I * top_hz * step / 40 / options->rate);
    double complex sum = 0;
    for (size_t i = out.frames; i-- > 0;)
      sum = sum * turn + out.samples[out.channels - 1][i];
    ripple = fmax(ripple, fabs(20 * log10(cabs(sum))));
  }
  test_audio_free(&click);
  test_audio_free(&out);
  pinfold_ir_free(ir);
  return ripple;
}

static void dry_and_wet_add_flat_between_any_two_rates(void **state) {
  (void)state;
  static const uint32_t rates[] = {8000, 22050, 44100, 48000, 88200, 96000, 192000, 768000};
  for (size_t from = 0; from < COUNT_OF(rates); from++) {
    const char *path = save_taps("one.wav", rates[from], TAPS(1));
    for (size_t to = 0; to < COUNT_OF(rates); to++)
      assert_near(ripple_db(OPTIONS(path, .rate = rates[to]), 0.41 * MIN(rates[from], rates[to])),
                  0, 0.1);
  }
}

static void shaping_and_further_rates_keep_it_flat(void **state) {
  (void)state;
  const char *files[] = {save_taps("44.wav", 44100, TAPS(1)), save_taps("96.wav", 96000, TAPS(1)),
                         save_taps("48.wav", 48000, TAPS(1))};
  assert_near(
      ripple_db(&(PinfoldIrOptions){.files = files, .file_count = 3, .inputs = 1, .rate = 48000},
                18000),
      0, 0.1);
  assert_near(ripple_db(OPTIONS(files[0], .rate = 48000,
                                .shaping = {.trim = true, .normalise = PINFOLD_NORMALISE_PEAK}),
                        18000),
              0, 0.1);
  assert_near(
      ripple_db(OPTIONS(files[2], .rate = 48000, .shaping = {.stretch_percent = 100}), 9000), 0,
      0.1);
  assert_near(
      ripple_db(OPTIONS(files[0], .rate = 48000, .shaping = {.stretch_percent = -30}), 18000), 0,
      0.1);
}

static void bypass_is_the_input_bit_for_bit(void **state) {
  (void)state;
  enum { SWITCH = 3000, GLIDE = 960 };
  PinfoldIr *ir = must_load(OPTIONS(save_taps("44.wav", 44100, TAPS(1)), .rate = 48000));
  TestAudio in = noise_for(ir), out = mixed(ir, &in, 1, 0);
  assert_memory_equal(out.samples[0], in.samples[0], in.frames * sizeof(float));
  PinfoldEngine *engine = start(ir, PINFOLD_TIMING_DIRECT, 1, 1);
  play(engine, &in, &out, 0, SWITCH);
  pinfold_set_mix(engine, 1, 0);
  play(engine, &in, &out, SWITCH, in.frames);
  assert_memory_equal(out.samples[0] + SWITCH + GLIDE, in.samples[0] + SWITCH + GLIDE,
                      (in.frames - SWITCH - GLIDE) * sizeof(float));
  pinfold_engine_free(engine);
  test_audio_free(&in);
  test_audio_free(&out);
  pinfold_ir_free(ir);
}

static void latency_a_swap_and_a_reset_leave_no_trace(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(save_taps("44.wav", 44100, TAPS(1)), .rate = 48000));
  TestAudio in = noise_for(ir), expected = mixed(ir, &in, 1, 0.25F);
  TestAudio out = test_audio_silence(1, in.frames, in.rate);
  PinfoldEngine *engine = start(ir, PINFOLD_TIMING_PIPELINED, 1, 0.25F);
  play(engine, &in, &out, 1000, 2000);
  pinfold_reset(engine);
  play(engine, &in, &out, 0, 2000);
  const PinfoldSettings same = {.backend = PINFOLD_BACKEND_CPU,
                                .timing = PINFOLD_TIMING_PIPELINED,
                                .late = PINFOLD_LATE_WAIT,
                                .block = 64};
  assert_int_equal(pinfold_load(engine, ir->filter, &same, NULL), PINFOLD_OK);
  play(engine, &in, &out, 2000, in.frames);
  PinfoldStats stats;
  pinfold_stats(engine, &stats);
  assert_true(stats.latency > 0);
  for (size_t i = 0; i < in.frames; i++)
    assert_near(out.samples[0][i], i < stats.latency ? 0 : expected.samples[0][i - stats.latency],
                1e-6);
  pinfold_engine_free(engine);
  test_audio_free(&in);
  test_audio_free(&out);
  test_audio_free(&expected);
  pinfold_ir_free(ir);
}

static void a_slice_has_the_dry_signal_of_the_whole(void **state) {
  (void)state;
  static const uint32_t matrices[][2] = {{4, 4}, {1, 4}, {2, 4}, {6, 2}, {6, 6}};
  for (size_t m = 0; m < COUNT_OF(matrices); m++) {
    const uint32_t inputs = matrices[m][0], outputs = matrices[m][1];
    const char *path = save_numbered("matrix.wav", inputs * outputs, 1);
    PinfoldIr *whole = must_load(OPTIONS(path, .inputs = inputs, .layout = PINFOLD_LAYOUT_MATRIX));
    TestAudio in = noise_for(whole), expected = mixed(whole, &in, 1, 0);
    for (uint32_t first = 0; first < outputs; first++) {
      PinfoldIr *slice = must_load(
          OPTIONS(path, .inputs = inputs, .layout = PINFOLD_LAYOUT_MATRIX, .slice_first = first,
                  .slice_count = MIN(2, outputs - first), .shaping = {.gain_db = 3}));
      TestAudio out = mixed(slice, &in, 1, 0);
      for (uint32_t c = 0; c < out.channels; c++)
        for (size_t i = 0; i < in.frames; i++)
          assert_near(out.samples[c][i], expected.samples[first + c][i], 0);
      test_audio_free(&out);
      pinfold_ir_free(slice);
    }
    test_audio_free(&in);
    test_audio_free(&expected);
    pinfold_ir_free(whole);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(dry_and_wet_add_flat_between_any_two_rates),
      cmocka_unit_test(shaping_and_further_rates_keep_it_flat),
      cmocka_unit_test(bypass_is_the_input_bit_for_bit),
      cmocka_unit_test(latency_a_swap_and_a_reset_leave_no_trace),
      cmocka_unit_test(a_slice_has_the_dry_signal_of_the_whole),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
