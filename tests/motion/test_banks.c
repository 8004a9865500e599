// SPDX-License-Identifier: ISC
// Motion as text, and the banks that are made of sound files: rings of channels, and patterns.
#include "listening.h"

#include <pinfold/pinfold.h>

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static void fields_are_read_from_text(void **state) {
  (void)state;
  const PinfoldMotion expected = {.direction_count = 2,
                                  .directions = {{30, 0}, {-110.5F, 45}},
                                  .pose = {40, -5, 0},
                                  .has_position = 1,
                                  .position = {0, 0, 1.5F},
                                  .set = 7,
                                  .interpolation = PINFOLD_INTERPOLATE_LINEAR};
  PinfoldMotion motion = *moved("directions=1:2:3 directions=+30:-110.5,45 pose=1,2,3 pose=40,-5 "
                                "position=0,0,1.5 set=7 interpolate=Linear");
  assert_memory_equal(&motion, &expected, sizeof motion);
  static const char *const bad[PINFOLD_MOTION_COUNT][6] = {
      {"", "30:", "30,0,1", "0,91", "30;-30", "nan"},
      {"", "1,2,3,4", "1,", "left", "inf", "1e99"},
      {"", "1,2", "1,2,3,", "1 2 3", "1,2,x", "1,2,nan"},
      {"", "0", "-1", "1.5", "5e9", "1,2"},
      {"", "cubic", "1", "linear,", "near", " "},
      {"", "-1", "al", "inf", "nan", "5 Hz"},
      {"", "-1", "all", "1e99", "nan", "1,2"}};
  for (PinfoldMotionId id = 0; id < PINFOLD_MOTION_COUNT; id++)
    for (size_t i = 0; i < COUNT_OF(bad[id]); i++)
      assert_int_equal(pinfold_motion_parse(&motion, id, bad[id][i], NULL), PINFOLD_BAD_ARGUMENT);
  char many[2 * PINFOLD_MAX_CHANNELS + 2] = "0";
  for (uint32_t i = 0; i < PINFOLD_MAX_CHANNELS; i++)
    memcpy(many + 2 * i + 1, ":0", 3);
  assert_int_not_equal(pinfold_motion_parse(&motion, PINFOLD_MOTION_DIRECTIONS, many, NULL), 0);
  assert_memory_equal(&motion, &expected, sizeof motion);
  assert_int_equal(pinfold_motion_parse(&motion, PINFOLD_MOTION_DIRECTIONS, many + 2, NULL), 0);
  assert_int_equal(motion.direction_count, PINFOLD_MAX_CHANNELS);
  assert_null(pinfold_motion_info(PINFOLD_MOTION_COUNT));
}

/// The first tap of each path, by input and then output; 0 where there is no path.
static void assert_starts(const PinfoldIrOptions *options, const float *expected, size_t count) {
  PinfoldIr *ir = must_load(options);
  const uint32_t outputs = pinfold_filter_outputs(ir->filter);
  assert_int_equal(pinfold_filter_inputs(ir->filter) * outputs, count);
  for (uint32_t path = 0; path < count; path++) {
    float *taps = read_path(ir->filter, path / outputs, path % outputs);
    assert_near(taps[0], expected[path], 1e-3);
    free(taps);
  }
  pinfold_ir_free(ir);
}

static void a_ring_of_sources_turns_against_the_head(void **state) {
  (void)state;
  const char *path = save_numbered("ring.wav", 24, 3);
  PinfoldIrOptions *options = OPTIONS(path, .layout = PINFOLD_LAYOUT_HRIR_RING);
  assert_starts(options, TAPS(300, 400, 2300, 2400));
  options->motion = moved("directions=30 pose=90");
  assert_starts(options, TAPS(2100, 2200));
  options->motion = moved("directions=-10,60 interpolate=linear");
  assert_starts(options, TAPS((2 * 100 + 2300) / 3.0F, (2 * 200 + 2400) / 3.0F));
  options->files = (const char *[]){path, save_numbered("other.wav", 24, 5)};
  options->file_count = 2;
  options->motion = moved("directions=60:90");
  PinfoldIr *ir = must_load(options);
  assert_path(ir->filter, 0, 0, TAPS(500, 501, 502));
  assert_path(ir->filter, 1, 1, TAPS(800, 801, 802, 803, 804));
  assert_true(ir->layout == PINFOLD_LAYOUT_HRIR_RING && ir->file_count == 2);
  pinfold_ir_free(ir);
  options->motion = moved("directions=60");
  must_refuse(options, PINFOLD_BAD_LAYOUT, "here are files for 2");
}

static void a_ring_of_heads_turns_with_it(void **state) {
  (void)state;
  const char *files[] = {save_numbered("left.wav", 24, 3), save_numbered("right.wav", 24, 4)};
  PinfoldIrOptions options = {.files = files, .file_count = 2, .layout = PINFOLD_LAYOUT_BRS};
  assert_starts(&options, TAPS(100, 200, 100, 200));
  options.motion = moved("pose=-35");
  PinfoldIr *ir = must_load(&options);
  assert_path(ir->filter, 0, 0, TAPS(2300, 2301, 2302));
  assert_path(ir->filter, 1, 1, TAPS(2400, 2401, 2402, 2403));
  assert_string_equal(ir->bank->chosen[1].place, "yaw -30");
  pinfold_ir_free(ir);
  options.motion = moved("set=3");
  assert_starts(&options, TAPS(500, 600, 500, 600));
  options.inputs = 6;
  must_refuse(&options, PINFOLD_BAD_LAYOUT, "has 2 sources, but the stream has 6");
  options.outputs = 2;
  ir = must_load(&options);
  assert_int_equal(pinfold_filter_inputs(ir->filter), 6);
  pinfold_ir_free(ir);
  files[1] = save_numbered("fewer.wav", 8, 3);
  must_refuse(&options, PINFOLD_BAD_LAYOUT, "has 4 angles");
  files[1] = save_numbered("odd.wav", 3, 3);
  must_refuse(&options, PINFOLD_BAD_LAYOUT, "pairs of channels");
}

static void the_corpus_ring_has_its_left_on_the_left(void **state) {
  (void)state;
  const char *path = need_corpus("../corpus2/spatial/hrirs_fabian.wav");
  PinfoldIr *ir = must_load(
      OPTIONS(path, .layout = PINFOLD_LAYOUT_HRIR_RING, .motion = moved("directions=30 pose=-60")));
  TestAudio all = test_audio_read(path);
  assert_path(ir->filter, 0, 0, all.samples[180], all.frames);
  assert_path(ir->filter, 0, 1, all.samples[181], all.frames);
  assert_true(gain_db_at(ir->filter, 0, 0, 4000) > gain_db_at(ir->filter, 0, 1, 4000) + 6);
  test_audio_free(&all);
  pinfold_ir_free(ir);
}

/// Channel c, from 0, is one tap of `value` + c.
static const char *save_set(const char *name, uint32_t channels, float value) {
  TestAudio audio = test_audio_silence(channels, 1, 48000);
  for (uint32_t c = 0; c < channels; c++)
    audio.samples[c][0] = value + (float)c;
  return save(name, audio);
}

static void files_are_named_by_yaw(void **state) {
  (void)state;
  const char *first = save_set("[a]_-22.5.wav", 4, 10);
  save_set("[a]_000.wav", 4, 20);
  const char *last = save_set("[a]_+30.wav", 4, 30);
  save_set("[a]_notes.wav", 1, 0);
  PinfoldIrOptions *options = OPTIONS(test_scratch("[a]_$yaw$.wav"));
  assert_starts(options, TAPS(20, 21, 22, 23));
  options->motion = moved("pose=340");
  assert_starts(options, TAPS(10, 11, 12, 13));
  options->motion = moved("pose=6 interpolate=linear");
  assert_starts(options, TAPS(22, 23, 24, 25));
  options->motion = moved("pose=70 interpolate=linear");
  options->layout = PINFOLD_LAYOUT_PARALLEL;
  PinfoldIr *ir = must_load(options);
  assert_dimensions(ir, 4, 4, 4);
  assert_path(ir->filter, 3, 3, TAPS(33));
  assert_true(has_warning(ir, "a pose of 70 degrees is 40 degrees away"));
  assert_string_equal(ir->bank->grid, "yaw -22.5 to 30");
  assert_int_equal(ir->file_count, 2);
  pinfold_ir_free(ir);
  options->moved = (PinfoldIrFile[]){{first, test_scratch("first")}, {last, test_scratch("last")}};
  options->moved_count = 2;
  assert_int_equal(rename(first, options->moved[0].path) | rename(last, options->moved[1].path), 0);
  options->layout = PINFOLD_LAYOUT_AUTO;
  assert_starts(options, TAPS(30, 31, 32, 33));
}

static void files_are_named_by_set(void **state) {
  (void)state;
  assert_int_equal(mkdir(test_scratch("s1"), 0700) | mkdir(test_scratch("s10"), 0700), 0);
  save_set("s1/L1.wav", 1, 10);
  save_set("s1/R.wav", 1, 20);
  save_set("s10/L10.wav", 1, 30);
  save_set("s10/R.wav", 1, 40);
  const char *files[] = {test_scratch("s$set$/L$set$.wav"), test_scratch("s$set$/R.wav")};
  PinfoldIrOptions options = {.files = files, .file_count = 2};
  assert_starts(&options, TAPS(10, 0, 0, 20));
  options.motion = moved("set=10");
  assert_starts(&options, TAPS(30, 0, 0, 40));
  options.motion = moved("set=2");
  must_refuse(&options, PINFOLD_IO_ERROR, "no file has the number 2");
  save_set("five5.wav", 1, 5);
  assert_starts(OPTIONS(test_scratch("five$set$.wav"), .motion = moved("set=5")), TAPS(5));
  save_set("zero0.wav", 1, 1);
  save_set("zero1.wav", 1, 2);
  PinfoldIr *ir = must_load(OPTIONS(test_scratch("zero$set$.wav"), .motion = moved("set=2")));
  assert_path(ir->filter, 0, 0, TAPS(2));
  assert_true(has_warning(ir, "set 1 is the file with the number 0"));
  pinfold_ir_free(ir);
}

static void bad_patterns_are_refused(void **state) {
  (void)state;
  must_refuse(OPTIONS(test_scratch("none$yaw$.wav")), PINFOLD_IO_ERROR, "no file has this name");
  must_refuse(OPTIONS(test_scratch("$set$$yaw$.wav")), PINFOLD_BAD_ARGUMENT, "not both");
  save_set("twice5.wav", 1, 1);
  save_set("twice05.wav", 1, 1);
  must_refuse(OPTIONS(test_scratch("twice$yaw$.wav")), PINFOLD_BAD_FILE, "the same number");
  save_set("uneven1.wav", 2, 1);
  save_set("uneven2.wav", 3, 1);
  PinfoldIr *ir;
  PinfoldError why;
  const char *uneven = test_scratch("uneven$set$.wav");
  assert_int_equal(pinfold_ir_load(OPTIONS(uneven, .motion = moved("set=2")), &ir, &why),
                   PINFOLD_BAD_LAYOUT);
  assert_non_null(strstr(why.message, "uneven2.wav: takes 3 inputs"));
}

static void other_files_are_no_banks(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(save_set("real$yaw$.wav", 1, 1), .motion = moved("pose=10")));
  assert_true(!ir->bank && has_warning(ir, "is no bank of several sets, so --pose is not used"));
  pinfold_ir_free(ir);
  FILE *maps = fopen("/proc/self/maps", "re");
  assert_non_null(maps);
  for (char line[4096]; fgets(line, sizeof line, maps);)
    assert_null(strstr(line, "libhdf5"));
  (void)fclose(maps);
}

/// Twelve pairs of ears, each with its own noise after its own silence.
static const char *save_noisy_ring(const char *name, uint32_t rate) {
  TestAudio audio = test_audio_silence(24, 900, rate);
  for (uint32_t c = 0; c < audio.channels; c++)
    test_noise_ir(audio.samples[c] + 40 - c, 800, 20, c + (unsigned char)name[0]);
  return save(name, audio);
}

/// The bank is loaded for a listener who looks ahead, and then steered to `settings`.
static void assert_moves_to(PinfoldIrOptions options, const char *settings) {
  PinfoldMotion there = *moved(settings), start = there;
  start.pose = (PinfoldPose){0};
  start.set = 0;
  start.moves = 1;
  options.motion = &there;
  PinfoldIr *fixed = must_load(&options);
  options.motion = &start;
  PinfoldIr *bank = must_load(&options);
  assert_int_equal(pinfold_filter_sets(bank->filter), bank->bank->sets);
  assert_true(bank->own_inputs == fixed->own_inputs && bank->latency == fixed->latency);
  const uint32_t inputs = pinfold_filter_inputs(fixed->filter);
  const uint32_t outputs = pinfold_filter_outputs(fixed->filter),
                 rate = pinfold_filter_rate(fixed->filter);
  TestAudio in = test_audio_noise(inputs, 4096, rate, 3), out[2];
  for (int k = 0; k < 2; k++) {
    PinfoldEngine *engine;
    const PinfoldSettings offline = {.backend = PINFOLD_BACKEND_CPU, .block = 256, .offline = true};
    assert_int_equal(pinfold_engine_new(inputs, outputs, rate, &engine, NULL), PINFOLD_OK);
    assert_int_equal(pinfold_load(engine, (k ? bank : fixed)->filter, &offline, NULL), PINFOLD_OK);
    assert_true(pinfold_set_pose(engine, there.pose));
    assert_true(
        pinfold_choose_sets(engine, PINFOLD_ALL, &(PinfoldWeight){there.set, 1}, there.set > 0));
    out[k] = test_audio_silence(outputs, in.frames, rate);
    pinfold_process(engine, (const float *const *)in.samples, out[k].samples, in.frames);
    pinfold_engine_free(engine);
  }
  double signal = 0, error = 0;
  for (size_t i = 0; i < outputs * in.frames; i++) {
    const double wanted = out[0].samples[i / in.frames][i % in.frames];
    signal += wanted * wanted;
    error += pow(out[1].samples[i / in.frames][i % in.frames] - wanted, 2);
  }
  if (!(error < 1e-11 * signal))
    fail_msg("%s: %.1f dB", settings, 10 * log10(error / signal));
  test_audio_free(&in);
  test_audio_free(&out[0]);
  test_audio_free(&out[1]);
  pinfold_ir_free(fixed);
  pinfold_ir_free(bank);
}

static void a_bank_that_has_moved_is_the_filter_of_that_place(void **state) {
  (void)state;
  const char *files[] = {save_noisy_ring("a.wav", 48000), save_noisy_ring("b.wav", 48000)};
  const char *then[] = {
      test_scratch_text("eq.txt", "Preamp: -3 dB\nFilter: ON PK Fc 3000 Hz Gain 6 dB Q 1\n")};
  const PinfoldIrOptions treatments[] = {
      {0},
      {.rate = 44100, .compensation = 5, .latency = 30},
      {.then = then, .then_count = 1},
      {.then = then, .then_count = 1, .inputs = 2, .outputs = 3},
      {.inputs = 2, .outputs = 1},
      {.slice_first = 1, .slice_count = 1},
      {.memory_limit = 1000, .shaping = {.gain_db = -6}},
      {.shaping = {.predelay_ms = 2, .high_cut_hz = 5000, .width_percent = -40, .length_ms = 10}}};
  const char *const places[] = {"pose=70", "pose=-100 interpolate=linear", "set=5",
                                "pose=50 still-after=4 follow=all"};
  for (size_t i = 0; i < 2 * COUNT_OF(treatments) * COUNT_OF(places); i++) {
    PinfoldIrOptions options = treatments[i / 2 / COUNT_OF(places)];
    options.files = files;
    options.file_count = 1 + i % 2;
    options.layout = i % 2 ? PINFOLD_LAYOUT_BRS : PINFOLD_LAYOUT_HRIR_RING;
    assert_moves_to(options, places[i / 2 % COUNT_OF(places)]);
  }
  save_set("mono1.wav", 1, 10);
  save_set("mono2.wav", 1, 20);
  assert_moves_to(*OPTIONS(test_scratch("mono$set$.wav"), .inputs = 3), "set=2");
  assert_moves_to(*OPTIONS(files[0], .layout = PINFOLD_LAYOUT_HRIR_RING),
                  "directions=10:100:-60 pose=20");
}

static void late_taps_stand_still(void **state) {
  (void)state;
  PinfoldIrOptions *options =
      OPTIONS(save_numbered("late.wav", 24, 5), .layout = PINFOLD_LAYOUT_BRS);
  options->motion = moved("pose=60 still-after=0.0625");
  PinfoldIr *ir = must_load(options);
  assert_path(ir->filter, 0, 1, TAPS(600, 601, 602, 103 + 100, 104 + 100));
  pinfold_ir_free(ir);
}

static void a_trim_spares_every_set(void **state) {
  (void)state;
  const PinfoldMotion moves = {.moves = 1};
  PinfoldIr *ir = must_load(OPTIONS(save_noisy_ring("t.wav", 48000), .layout = PINFOLD_LAYOUT_BRS,
                                    .motion = &moves, .shaping = {.trim = true}));
  assert_int_equal(pinfold_filter_length(ir->filter), 900 - (40 - 23));
  pinfold_ir_free(ir);
}

static void what_cannot_move_says_so(void **state) {
  (void)state;
  const PinfoldMotion moves = {.moves = 1};
  const char *ring = save_numbered("one.wav", 24, 3), *then[] = {test_scratch("later$set$.wav")};
  PinfoldIr *ir = must_load(
      OPTIONS(ring, .layout = PINFOLD_LAYOUT_BRS, .inputs = 2, .outputs = 2, .motion = &moves));
  assert_true(!pinfold_filter_sets(ir->filter) && has_warning(ir, "does not move"));
  pinfold_ir_free(ir);
  const char *first = save_set("later1.wav", 1, 1);
  save_set("later2.wav", 1, 2);
  ir = must_load(OPTIONS(first, .then = then, .then_count = 1, .motion = &moves));
  assert_true(!pinfold_filter_sets(ir->filter) && has_warning(ir, "only the first stage"));
  pinfold_ir_free(ir);
}

static void a_bank_too_large_is_refused_at_its_first_set(void **state) {
  (void)state;
  const char *path = save("long1.wav", test_audio_silence(16, 50000, 8000));
  for (int set = 2; set <= 3000; set++) {
    char name[4200];
    (void)snprintf(name, sizeof name, "%.*s%d.wav", (int)strlen(path) - 5, path, set);
    assert_int_equal(link(set == 2 ? test_scratch_text("bad", "") : path, name), 0);
  }
  const PinfoldMotion moves = {.moves = 1};
  PinfoldIrOptions *options =
      OPTIONS(test_scratch("long$set$.wav"), .rate = 384000, .motion = &moves);
  must_refuse(options, PINFOLD_TOO_LARGE, "--precision compact");
  must_refuse(options, PINFOLD_TOO_LARGE, "--still-after");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fields_are_read_from_text),
      cmocka_unit_test(a_ring_of_sources_turns_against_the_head),
      cmocka_unit_test(a_ring_of_heads_turns_with_it),
      cmocka_unit_test(the_corpus_ring_has_its_left_on_the_left),
      cmocka_unit_test(files_are_named_by_yaw),
      cmocka_unit_test(files_are_named_by_set),
      cmocka_unit_test(bad_patterns_are_refused),
      cmocka_unit_test(other_files_are_no_banks),
      cmocka_unit_test(a_bank_that_has_moved_is_the_filter_of_that_place),
      cmocka_unit_test(late_taps_stand_still),
      cmocka_unit_test(a_trim_spares_every_set),
      cmocka_unit_test(what_cannot_move_says_so),
      cmocka_unit_test(a_bank_too_large_is_refused_at_its_first_set),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
