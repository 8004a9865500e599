// SPDX-License-Identifier: ISC
// Stages in series, a filter's own latency, and reloading.
#include "circuits.h"

#include "base/clock.h"
#include "ir/shaping/lag.h"

#include <stdio.h>
#include <sys/stat.h>

static const char *crossover(void) {
  return test_scratch_text(
      "crossover.yml",
      "devices: {samplerate: 48000}\n"
      "mixers: {split: {channels: {in: 2, out: 4}, mapping: [\n"
      "  {dest: 0, sources: [{channel: 0}]}, {dest: 1, sources: [{channel: 1}]},\n"
      "  {dest: 2, sources: [{channel: 0}]}, {dest: 3, sources: [{channel: 1}]}]}}\n"
      "filters:\n"
      "  low: {type: BiquadCombo, parameters: {type: LinkwitzRileyLowpass, freq: 2000, order: 4}}\n"
      "  high: {type: BiquadCombo, parameters: {type: LinkwitzRileyHighpass, freq: 2000, order: "
      "4}}\n"
      "pipeline: [{type: Mixer, name: split}, {type: Filter, channels: [0, 1], names: [low]},\n"
      "  {type: Filter, channels: [2, 3], names: [high]}]\n");
}

static void matrices_multiply(void **state) {
  (void)state;
  enum { A = 300, B = 170, C = 5, ALL = A + B + C - 2 };
  TestAudio a = test_audio_ir(6, A, 48000, 40, 1), b = test_audio_ir(6, B, 48000, 40, 2);
  TestAudio c = test_audio_ir(2, C, 48000, 10, 3);
  const char *paths[] = {test_scratch("a.wav"), test_scratch("b.wav"), test_scratch("c.wav")};
  test_audio_write(&a, paths[0]);
  test_audio_write(&b, paths[1]);
  test_audio_write(&c, paths[2]);
  PinfoldIr *ir = must_load(OPTIONS(paths[0], .inputs = 2, THEN(paths[1], paths[2])));
  assert_dimensions(ir, 2, 2, 4);
  for (uint32_t cell = 0; cell < 4; cell++) {
    const uint32_t i = cell / 2, o = cell % 2;
    double taps[ALL] = {0}, size = 0;
    for (uint32_t k = 0; k < 3; k++)
      for (size_t n = 0; n < (size_t)A * B * C; n++)
        taps[n % A + n / A % B + n / A / B] += (double)a.samples[3 * i + k][n % A] *
                                               b.samples[2 * k + o][n / A % B] *
                                               c.samples[o][n / A / B];
    for (size_t n = 0; n < ALL; n++)
      size += fabs(taps[n]);
    assert_int_equal(pinfold_filter_path_length(ir->filter, i, o), ALL);
    assert_follows(ir->filter, i, o, taps, ALL, 6e-8 * size);
  }
  assert_int_equal(ir->stage_count, 3);
  assert_int_equal(ir->file_count, 3);
  for (size_t s = 0; s < 3; s++) {
    assert_string_equal(ir->stages[s].name, paths[s]);
    assert_string_equal(ir->files[s].name, paths[s]);
  }
  assert_true(ir->stages[1].inputs == 3 && ir->stages[1].outputs == 2 && ir->stages[1].frames == B);

  // Too large to hold, or sliced, it has the same taps.
  PinfoldIr *part = must_load(OPTIONS(paths[0], .inputs = 2, THEN(paths[1], paths[2]),
                                      .memory_limit = 64, .slice_first = 1, .slice_count = 1));
  assert_false(part->in_memory);
  assert_part_of(part->filter, ir->filter, 1);
  pinfold_ir_free(part);
  pinfold_ir_free(ir);
  test_audio_free(&a);
  test_audio_free(&b);
  test_audio_free(&c);
}

static void ringing_is_cut_once(void **state) {
  (void)state;
  enum { COUNT = 96000 };
  const char *dip = test_scratch_text("dip.txt", "Filter: ON PK Fc 40 Hz Gain -12 dB Q 5\n");
  const char *lift = test_scratch_text("lift.txt", "Filter: ON PK Fc 45 Hz Gain 9 dB Q 2\n");
  const char *taps_path = save_taps("two.wav", 48000, TAPS(0.5F, 0.25F));
  double *taps = test_zeros(COUNT, sizeof *taps);
  taps[0] = 0.5;
  taps[1] = 0.25;
  run_peak(taps, COUNT, 40, -12, 5, 48000);
  run_peak(taps, COUNT, 45, 9, 2, 48000);
  size_t needed = COUNT;
  for (double rest = 0; rest < 1e-6;)
    rest += fabs(taps[--needed]);
  for (uint64_t memory = 0; memory < 2; memory++) {
    PinfoldIr *ir = must_load(OPTIONS(dip, THEN(taps_path, lift), .memory_limit = memory));
    assert_dimensions(ir, 2, 2, 2);
    assert_follows(ir->filter, 1, 1, taps, COUNT, 1.2e-6);
    assert_in_range(pinfold_filter_length(ir->filter), needed, needed + 2);
    pinfold_ir_free(ir);
  }
  free(taps);
}

enum { WIDTH = 3, SPAN = 4096, FIR_TAPS = 70 };

/// Writes a random line, and does the same to the response from one input.
static void take_step(TestRandom random, const TestAudio *fir, double (*signals)[SPAN],
                      FILE *file) {
  const uint32_t to = test_random_between(&random, 0, WIDTH - 1);
  const uint32_t from = test_random_between(&random, 0, WIDTH - 1);
  const uint32_t number = test_random_between(&random, 1, 40);
  double *signal = signals[to];
  (void)fprintf(file, "Channel: %u\n", to + 1);
  switch (test_random_between(&random, 0, 3)) {
  case 0:
    (void)fprintf(file, "Copy: %u=0.5*%u+-0.75*%u\n", to + 1, to + 1, from + 1);
    for (size_t i = 0; i < SPAN; i++)
      signal[i] = 0.5 * signal[i] - 0.75 * signals[from][i];
    break;
  case 1:
    (void)fprintf(file, "Delay: %u samples\n", number);
    memmove(signal + number, signal, (SPAN - number) * sizeof *signal);
    memset(signal, 0, number * sizeof *signal);
    break;
  case 2:
    (void)fprintf(file, "Filter: ON PK Fc %u Hz Gain -6 dB Q 2\n", 2000 + 300 * number);
    run_peak(signal, SPAN, 2000 + 300 * number, -6, 2, 48000);
    break;
  default:
    (void)fprintf(file, "Convolution: fir.wav\n");
    for (size_t i = SPAN; i-- > 0;) {
      signal[i] *= fir->samples[0][0];
      for (size_t k = 1; k <= MIN(i, FIR_TAPS - 1); k++)
        signal[i] += fir->samples[0][k] * signal[i - k];
    }
  }
}

static void random_stages_match_the_reference(void **state) {
  (void)state;
  TestAudio fir = test_audio_ir(1, FIR_TAPS, 48000, 30, 4);
  test_audio_write(&fir, test_scratch("fir.wav"));
  const char *paths[] = {test_scratch("0.txt"), test_scratch("1.txt"), test_scratch("2.txt")};
  static double signals[WIDTH][SPAN];
  for (uint32_t seed = 0; seed < 30; seed++) {
    const uint32_t input = seed % WIDTH;
    memset(signals, 0, sizeof signals);
    signals[input][0] = 1;
    TestRandom random = {seed};
    for (size_t stage = 0; stage < COUNT_OF(paths); stage++) {
      FILE *file = fopen(paths[stage], "w");
      assert_non_null(file);
      for (int step = 0; step < 8; step++)
        take_step((TestRandom){test_random(&random)}, &fir, signals, file);
      assert_int_equal(fclose(file), 0);
    }
    PinfoldIr *ir = must_load(
        OPTIONS(paths[0], THEN(paths[1], paths[2]), .inputs = WIDTH, .memory_limit = seed % 2));
    for (uint32_t output = 0; output < WIDTH; output++) {
      double size = 0;
      for (size_t i = 0; i < SPAN; i++)
        size += fabs(signals[output][i]);
      assert_follows(ir->filter, input, output, signals[output], SPAN, 1e-6 + 6e-8 * size);
    }
    pinfold_ir_free(ir);
  }
  test_audio_free(&fir);
}

static void misfits_name_both_stages(void **state) {
  (void)state;
  const char *three = save_numbered("three.wav", 3, 4), *split = crossover();
  must_refuse(OPTIONS(three, THEN(split)), PINFOLD_BAD_LAYOUT,
              "crossover.yml: takes 2 inputs, but");
  must_refuse(OPTIONS(three, THEN(split)), PINFOLD_BAD_LAYOUT, "three.wav before it has 3 outputs");
  must_refuse(OPTIONS(split, THEN(three)), PINFOLD_BAD_LAYOUT, "after the 4 outputs of");
  must_refuse(OPTIONS(split, THEN(three)), PINFOLD_BAD_LAYOUT,
              "three.wav: has 3 channels, but needs 1, 4");
  must_refuse(OPTIONS(split, .inputs = 1), PINFOLD_BAD_LAYOUT, "is for 2 inputs");
  PinfoldIr *ir;
  PinfoldError why;
  assert_int_equal(pinfold_ir_load(OPTIONS(three, THEN("/no/such.wav")), &ir, &why),
                   PINFOLD_IO_ERROR);
  assert_non_null(strstr(why.message, "/no/such.wav: No such file"));
  assert_int_equal(pinfold_ir_load(OPTIONS(three, THEN("")), &ir, &why), PINFOLD_BAD_ARGUMENT);
}

static void first_stages_adapt(void **state) {
  (void)state;
  const char *mono = save_taps("mono.wav", 48000, TAPS(0.5F)), *split = crossover();
  const char *half = test_scratch_text("half.txt", "Preamp: -6.0206 dB\n");
  PinfoldIr *ir = must_load(OPTIONS(mono, THEN(half, split)));
  assert_dimensions(ir, 2, 4, 4);
  for (int hz = 50; hz < 20000; hz *= 3)
    assert_near(cabs(response_at(ir->filter, 1, 1, hz) + response_at(ir->filter, 1, 3, hz)), 0.25,
                1e-5);
  pinfold_ir_free(ir);

  // In a plugin, the fit comes last.
  ir = must_load(OPTIONS(mono, THEN(split), .inputs = 16, .outputs = 16));
  assert_dimensions(ir, 16, 16, 4);
  assert_true(ir->own_inputs == 2 && ir->own_outputs == 4 && !ir->warning_count);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(split, .inputs = 2, .outputs = 2));
  assert_true(has_warning(ir, "only 2 and 2 are used"));
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(save_numbered("four.wav", 4, 1), THEN(half), .inputs = 1, .outputs = 2));
  assert_follows(ir->filter, 0, 1, (double[]){(200 + 400) / 2.0}, 1, 1e-4);
  pinfold_ir_free(ir);

  ir = must_load(OPTIONS(half, THEN(save_taps("slow.wav", 44100, TAPS(1)))));
  assert_true(pinfold_filter_rate(ir->filter) == 44100 && pinfold_filter_length(ir->filter) == 1);
  pinfold_ir_free(ir);
}

static void stages_keep_their_own_files(void **state) {
  (void)state;
  make_folder("first");
  make_folder("second");
  const char *text = "/impulse/read 1 1 1 0 0 0 1 taps.wav\n";
  const char *first = test_scratch_text("first/a.conf", text);
  const char *second = test_scratch_text("second/a.conf", text);
  const char *third = test_scratch_text("second/b.txt", "Convolution: taps.wav\n");
  const char *old[] = {save_taps("first/taps.wav", 48000, TAPS(2)),
                       save_taps("second/taps.wav", 48000, TAPS(3))};
  PinfoldIr *ir = must_load(OPTIONS(first, THEN(second, third)));
  assert_int_equal(ir->file_count, 6);
  PinfoldIrFile moved[6];
  const char *now[] = {test_scratch("x.wav"), test_scratch("y.wav")};
  for (size_t f = 0; f < 6; f++)
    moved[f] = (PinfoldIrFile){ir->files[f].name, f < 3 ? ir->files[f].path : now[f > 3]};
  assert_true(rename(old[0], now[0]) == 0 && rename(old[1], now[1]) == 0);
  PinfoldIr *again =
      must_load(OPTIONS(first, THEN(second, third), .moved = moved, .moved_count = 6));
  assert_path(again->filter, 0, 0, TAPS(18));
  pinfold_ir_free(again);
  pinfold_ir_free(ir);
}

/// A low-pass filter of linear phase, or else a flat one.
static const char *save_centred(const char *name, uint32_t rate, size_t length, bool flat) {
  TestAudio audio = test_audio_silence(1, length, rate);
  for (size_t i = 0; i < length; i++) {
    const double x = (double)i - (double)(length - 1) / 2;
    audio.samples[0][i] = (float)(x == 0 ? 1 : flat ? 0 : sin(x / 3) / (x / 3) * exp(-x * x / 900));
  }
  return save(name, audio);
}

static void latency_is_found(void **state) {
  (void)state;
  const char *odd = save_centred("odd.wav", 48000, 513, false);
  const char *flat = save_centred("flat.wav", 48000, 513, true);
  const char *late = test_scratch_text("late.txt", "Delay: 10 ms\n");
  const struct {
    const PinfoldIrOptions *options;
    uint32_t latency, suggested;
  } cases[] = {
      {OPTIONS(odd, .latency = 0), 0, 256},
      {OPTIONS(odd, .latency = 7), 7, 256},
      {OPTIONS(odd, .latency = PINFOLD_LATENCY_PEAK, .memory_limit = 1), 256, 256},
      {OPTIONS(odd, THEN(odd, late), .latency = PINFOLD_LATENCY_PEAK), 992, 992},
      {OPTIONS(save_centred("even.wav", 48000, 512, false), .latency = PINFOLD_LATENCY_PEAK), 255,
       255},
      {OPTIONS(flat, .latency = 0), 0, 256},
      {OPTIONS(odd, .rate = 96000, .latency = PINFOLD_LATENCY_PEAK), 512, 512},
      {OPTIONS(flat, THEN(test_scratch_text("cut.txt", "Filter: ON HP Fc 900 Hz\n"))), 0, 256},
      {OPTIONS(late, .latency = PINFOLD_LATENCY_PEAK), 480, 0},
      {OPTIONS(save("room.wav", test_audio_ir(1, 4000, 48000, 60, 1)), THEN(late)), 0, 0},
      {OPTIONS(test_scratch_text("sub.txt", "Filter: ON LP Fc 80 Hz\nFilter: ON LP Fc 80 Hz\n"),
               .latency = 0),
       0, 0},
  };
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    PinfoldIr *ir = must_load(cases[c].options);
    if (ir->latency != cases[c].latency || ir->suggested_latency != cases[c].suggested)
      fail_msg("case %zu has %u, and suggests %u", c, ir->latency, ir->suggested_latency);
    assert_int_equal(pinfold_filter_latency(ir->filter), ir->latency);
    pinfold_ir_free(ir);
  }
}

/// A flat filter of linear phase, less the dry signal, leaves nothing, whatever was resampled.
static void dry_signal_stays_aligned(void **state) {
  (void)state;
  const char *slow = save_centred("slow.wav", 44100, 2 * 147 + 1, true);
  const char *fast = save_centred("fast.wav", 96000, 2 * 100 + 1, true);
  const char *own = save_centred("own.wav", 48000, 2 * 30 + 1, true);
  const char *one_side = test_scratch_text("side.txt", "Channel: L\nConvolution: slow.wav\n"
                                                       "Channel: R\nDelay: 3.3333 ms\n");
  const char *two_rates = test_scratch_text("rates.txt", "Convolution: own.wav\n"
                                                         "Channel: L\nConvolution: slow.wav\n"
                                                         "Channel: R\nDelay: 160 samples\n");
  const struct {
    const char *first, *second;
    uint32_t latency;
    uint32_t matches; ///< All-pass filters that stand in for the resampler, each to within 3°.
  } cases[] = {{slow, own, 190, 1},
               {own, slow, 190, 1},
               {slow, fast, 210, 1},
               {own, one_side, 190, 1},
               {two_rates, own, 220, 2}};
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    PinfoldIr *ir = must_load(OPTIONS(cases[c].first, THEN(cases[c].second), .inputs = 2,
                                      .rate = 48000, .latency = PINFOLD_LATENCY_PEAK));
    assert_int_equal(ir->latency, cases[c].latency);
    PinfoldFilter *dry;
    assert_int_equal(pinfold_filter_new(1, 1, 48000, &dry, NULL), PINFOLD_OK);
    float taps[2048] = {0};
    taps[ir->latency] = 1;
    lag_apply(&ir->filter->dry.lag, taps, COUNT_OF(taps));
    assert_int_equal(pinfold_filter_set_path(dry, 0, 0, taps, COUNT_OF(taps), NULL), PINFOLD_OK);
    for (uint32_t side = 0; side < 2; side++)
      for (int hz = 125; hz <= 16000; hz *= 2)
        assert_near(cabs(response_at(ir->filter, side, side, hz) - response_at(dry, 0, 0, hz)), 0,
                    cases[c].matches * 3 * M_PI / 180);
    pinfold_filter_unref(dry);
    pinfold_ir_free(ir);
  }
}

static void one_channel_is_chosen(void **state) {
  (void)state;
  const char *three = save_numbered("three.wav", 3, 2);
  PinfoldIr *ir = must_load(OPTIONS(three, .inputs = 2, .channel = 3));
  assert_dimensions(ir, 2, 2, 2);
  assert_path(ir->filter, 1, 1, TAPS(300, 301));
  pinfold_ir_free(ir);
  must_refuse(OPTIONS(three, .channel = 4), PINFOLD_BAD_LAYOUT, "no channel 4");
  must_refuse(OPTIONS(crossover(), .channel = 1), PINFOLD_BAD_LAYOUT, "no channel can be chosen");
}

/// Until then a file's times do not show that it is unchanged.
static void let_settle(const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  clock_nap(status.st_ctim.tv_nsec ? 25 * NS_PER_MS : 2100 * NS_PER_MS);
}

/// A mark on the earlier taps shows which paths were taken from there.
static void reload_makes_only_what_changed(void **state) {
  (void)state;
  const char *gain = test_scratch_text("gain.txt", "Filter: ON PK Fc 900 Hz Gain 3 dB Q 1\n");
  const char *configs[] = {test_scratch_text("two.conf", "/impulse/read 1 1 1 0 0 0 1 left.txt\n"
                                                         "/impulse/read 2 2 1 0 0 0 1 right.wav\n"),
                           test_scratch_text("two.txt", "Channel: L\nConvolution: left.txt\n"
                                                        "Channel: R\nConvolution: right.wav\n")};
  for (size_t variant = 0; variant < 4; variant++) {
    test_scratch_text("left.txt", "1\n2\n");
    let_settle(save_taps("right.wav", 44100, TAPS(3, 4)));
    PinfoldIrOptions options = *OPTIONS(configs[variant % 2], .rate = 48000, THEN(gain));
    options.then_count = variant / 2;
    PinfoldIr *earlier = must_load(&options);
    earlier->filter->responses[filter_response_of(earlier->filter, 0, 0)].taps[0] = 77;
    save_taps("right.wav", 44100, TAPS(5, 6));
    PinfoldIr *fresh = must_load(&options);
    options.earlier = earlier;
    PinfoldIr *again = must_load(&options);
    float *mark = again->filter->responses[filter_response_of(again->filter, 0, 0)].taps;
    assert_true(mark[0] == 77);
    assert_int_equal(pinfold_filter_read(fresh->filter, 0, 0, 0, 1, mark, NULL), PINFOLD_OK);
    assert_part_of(again->filter, fresh->filter, 0);
    pinfold_ir_free(again);

    // With the earlier taps gone, or too many to hold, the files that were put off are read.
    options.memory_limit = 1;
    again = must_load(&options);
    options.memory_limit = 0;
    pinfold_filter_unref(earlier->filter);
    earlier->filter = NULL;
    PinfoldIr *unhelped = must_load(&options);
    pinfold_ir_free(earlier);
    assert_part_of(again->filter, fresh->filter, 0);
    assert_part_of(unhelped->filter, fresh->filter, 0);
    pinfold_ir_free(unhelped);
    pinfold_ir_free(again);
    pinfold_ir_free(fresh);
  }
}

static void reload_follows_the_options(void **state) {
  (void)state;
  const char *path = save_taps("same.wav", 48000, TAPS(1, 2, 3));
  let_settle(path);
  PinfoldIr *louder = must_load(OPTIONS(path, .shaping = {.gain_db = 6}));
  PinfoldIr *plain = must_load(OPTIONS(path, .earlier = louder));
  assert_path(plain->filter, 0, 0, TAPS(1, 2, 3));
  PinfoldIr *early = must_load(OPTIONS(path, .earlier = plain, .compensation = 1));
  assert_path(early->filter, 0, 0, TAPS(2, 3));
  PinfoldIr *twice = must_load(OPTIONS(path, THEN(path), .earlier = plain));
  PinfoldIr *cut = must_load(OPTIONS(path, THEN(path), .earlier = twice, .compensation = 2));
  assert_path(cut->filter, 0, 0, TAPS(10, 12, 9));
  PinfoldIr *all[] = {louder, plain, early, twice, cut};
  for (size_t i = 0; i < COUNT_OF(all); i++)
    pinfold_ir_free(all[i]);
}

int test_chains(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(matrices_multiply),
      cmocka_unit_test(ringing_is_cut_once),
      cmocka_unit_test(random_stages_match_the_reference),
      cmocka_unit_test(misfits_name_both_stages),
      cmocka_unit_test(first_stages_adapt),
      cmocka_unit_test(stages_keep_their_own_files),
      cmocka_unit_test(latency_is_found),
      cmocka_unit_test(dry_signal_stays_aligned),
      cmocka_unit_test(one_channel_is_chosen),
      cmocka_unit_test(reload_makes_only_what_changed),
      cmocka_unit_test(reload_follows_the_options),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
