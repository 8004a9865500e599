// SPDX-License-Identifier: ISC
// Motion as text, and the banks that are made of sound files: rings of channels, and patterns.
#include "listening.h"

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
      {"", "cubic", "1", "linear,", "near", " "}};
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
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
