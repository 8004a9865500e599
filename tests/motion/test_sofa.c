// SPDX-License-Identifier: ISC
// SOFA files: every convention and way of storing, the geometry, and the corpora.
#include "sofa_files.h"

#include <hdf5.h>
#include <pthread.h>

#define KEMAR need_corpus("headphones/MIT_KEMAR_normal_pinna.sofa")

/// Ahead, left, behind, right, above and below.
#define SIX_PLACES "SourcePosition = 0,0,1, 90,0,1, 180,0,1, 270,0,1, 0,90,1, 0,-90,1;"

/// The path has the taps that HDF5 itself reads for a measurement, from 0.
static void assert_measured(const char *path, const PinfoldIr *ir, uint32_t input, hsize_t set) {
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t data = H5Dopen2(file, "Data.IR", H5P_DEFAULT), space = H5Dget_space(data);
  hsize_t sizes[3];
  H5Sget_simple_extent_dims(space, sizes, NULL);
  sizes[0] = 1;
  const hid_t block = H5Screate_simple(3, sizes, NULL);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){set, 0, 0}, NULL, sizes, NULL);
  float *taps = test_zeros(sizes[1] * sizes[2], sizeof *taps);
  assert_true(H5Dread(data, H5T_NATIVE_FLOAT, block, space, H5P_DEFAULT, taps) >= 0);
  H5Sclose(block);
  H5Sclose(space);
  H5Dclose(data);
  H5Fclose(file);
  for (uint32_t r = 0; r < sizes[1]; r++)
    assert_path(ir->filter, input, r, taps + r * sizes[2], sizes[2]);
  free(taps);
}

/// KEMAR's horizon starts at measurement 260, from 0, and goes round in steps of 5 degrees.
static void each_speaker_has_its_measurement(void **state) {
  (void)state;
  static const struct {
    uint32_t inputs, sets[12];
  } rooms[] = {{1, {260}},
               {2, {266, 326}},
               {6, {266, 326, 260, 260, 282, 310}},
               {8, {266, 326, 260, 260, 287, 305, 278, 314}},
               {12, {266, 326, 260, 260, 287, 305, 278, 314, 483, 528, 498, 513}}};
  for (size_t r = 0; r < COUNT_OF(rooms); r++) {
    PinfoldIr *ir = must_load(OPTIONS(KEMAR, .inputs = rooms[r].inputs));
    assert_int_equal(ir->layout, PINFOLD_LAYOUT_SOFA);
    assert_dimensions(ir, rooms[r].inputs, 2, 2 * rooms[r].inputs);
    assert_true(ir->bank->takes_speakers && !ir->warning_count && ir->file_count == 1);
    for (uint32_t input = 0; input < rooms[r].inputs; input++) {
      assert_int_equal(ir->bank->chosen[input].set, rooms[r].sets[input] + 1);
      if (input + 8 >= rooms[r].inputs || input < 2)
        assert_measured(KEMAR, ir, input, rooms[r].sets[input]);
    }
    pinfold_ir_free(ir);
  }
}

static void the_result_describes_the_bank(void **state) {
  (void)state;
  PinfoldIr *ir =
      must_load(OPTIONS(KEMAR, .motion = moved("directions=30 pose=42 interpolate=linear")));
  const PinfoldBankInfo *bank = ir->bank;
  assert_string_equal(ir->format, "SOFA, 710 directions");
  assert_string_equal(bank->convention, "SimpleFreeFieldHRIR 1.0");
  assert_string_equal(bank->grid, "azimuth -176 to 180, elevation -40 to 90, distance 1.4 m");
  assert_true(bank->sets == 710 && bank->chosen_count == 2 && !bank->takes_speakers);
  assert_string_equal(bank->chosen[0].place, "azimuth -10, elevation 0, distance 1.4 m");
  assert_string_equal(bank->chosen[1].place, "azimuth -15, elevation 0, distance 1.4 m");
  assert_near(bank->chosen[0].weight, 0.6, 1e-6);
  pinfold_ir_free(ir);
}

static void the_level_is_kept_at_another_rate(void **state) {
  (void)state;
  PinfoldIr *plain = must_load(OPTIONS(KEMAR)), *faster = must_load(OPTIONS(KEMAR, .rate = 96000));
  assert_true(peak_position(plain->filter, 0, 0) < peak_position(plain->filter, 0, 1));
  assert_near(gain_db_at(faster->filter, 0, 0, 1000), gain_db_at(plain->filter, 0, 0, 1000), 0.01);
  pinfold_ir_free(faster);
  pinfold_ir_free(plain);
}

static void the_other_files_of_the_corpora_load(void **state) {
  (void)state;
  static const char *const numbered[] = {"../faults/float32.sofa",
                                         "../faults/ears-behind-centre.sofa"};
  for (size_t i = 0; i < COUNT_OF(numbered); i++) {
    PinfoldIr *ir = must_load(OPTIONS(need_corpus(numbered[i])));
    assert_path(ir->filter, 0, 0, (float[32]){7.0F / 128}, 32);
    assert_path(ir->filter, 1, 1, (float[32]){0, 67.0F / 128}, 32);
    pinfold_ir_free(ir);
  }
  const char *path = need_corpus("../faults/chunk-per-direction.sofa");
  PinfoldIr *ir = must_load(OPTIONS(path));
  assert_measured(path, ir, 1, 66);
  pinfold_ir_free(ir);
  path = need_corpus("../corpus2/spatial/hrirs_ctf_inverted_smoothed.sofa");
  ir = must_load(OPTIONS(path));
  assert_measured(path, ir, 0, 0);
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(path, .inputs = 2));
  assert_dimensions(ir, 2, 2, 2);
  assert_int_equal(pinfold_filter_path_length(ir->filter, 1, 1), 256);
  pinfold_ir_free(ir);
  ir = must_load(
      OPTIONS(need_corpus("../corpus2/spatial/latTestAziBeRTA_Resamp1_Fran.sofa"), .inputs = 1));
  assert_true(ir->bank->sets == 41527 &&
              strstr(ir->bank->chosen->place, "azimuth 0, elevation 0,"));
  pinfold_ir_free(ir);
}

/// Response k, by direction and then ear, is one tap of k + 1. `rows` is "I" for one delay for each
/// ear, or "M" for one for each response.
static const char *save_small_set(const char *rows, const char *delays) {
  char *declare = test_format(THREE_SOURCES "double Data.Delay(%s, R);", rows);
  char *data = test_format(THREE_PLACES "Data.Delay = %s;", delays);
  const char *path = SOFA(.m = 3, .declare = declare, .data = data,
                          .taps = "1,0,0,0, 2,0,0,0, 3,0,0,0, 4,0,0,0, 5,0,0,0, 6,0,0,0");
  free(data);
  free(declare);
  return path;
}

static void a_delay_for_each_ear_is_applied(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(save_small_set("I", "1, 2.8")));
  assert_path(ir->filter, 0, 0, TAPS(0, 5, 0, 0, 0));
  assert_path(ir->filter, 0, 1, TAPS(0, 0, 0, 6, 0, 0, 0));
  assert_path(ir->filter, 1, 0, TAPS(0, 3, 0, 0, 0));
  assert_path(ir->filter, 1, 1, TAPS(0, 0, 0, 4, 0, 0, 0));
  pinfold_ir_free(ir);
  must_refuse(OPTIONS(save_small_set("I", "NaN, 0")), PINFOLD_BAD_FILE, "delay");
  must_refuse(OPTIONS(save_small_set("I", "0, -3")), PINFOLD_BAD_FILE, "delay");
}

static void a_delay_for_each_response_is_applied_at_any_rate(void **state) {
  (void)state;
  static const size_t delays[2][2] = {{10, 40}, {30, 20}};
  const char *path = save_small_set("M", "0, 0, 30, 20, 10, 40");
  PinfoldIr *ir = must_load(OPTIONS(path)), *faster = must_load(OPTIONS(path, .rate = 96000));
  const size_t earliest = peak_position(faster->filter, 0, 0);
  for (uint32_t input = 0; input < 2; input++) {
    for (uint32_t ear = 0; ear < 2; ear++) {
      assert_int_equal(peak_position(ir->filter, input, ear), delays[input][ear]);
      assert_int_equal(peak_position(faster->filter, input, ear) - earliest,
                       2 * (delays[input][ear] - delays[0][0]));
    }
  }
  pinfold_ir_free(faster);
  pinfold_ir_free(ir);
}

static void a_direction_that_the_set_lacks_is_warned_of(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(save_small_set("I", "0, 0"), .inputs = 6));
  assert_path(ir->filter, 4, 0, TAPS(5, 0, 0, 0));
  assert_true(has_warning(ir, "to 110 degrees is 80 degrees away"));
  pinfold_ir_free(ir);
}

static void delays_and_rates_follow_their_dimensions(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(
      OPTIONS(SOFA("GeneralFIR-E", "FIR-E", "MRNE", .m = 1, .e = 2,
                   .declare = "double Data.Delay(M, R, E);", .data = "Data.Delay = 0, 1, 2, 3;")));
  assert_path(ir->filter, 1, 0, TAPS(0, 1, 1, 2, 1));
  assert_path(ir->filter, 0, 1, TAPS(0, 0, 1, 2, 1, 1));
  pinfold_ir_free(ir);
  const char *path = SOFA("GeneralFIR", .m = 2, .rates = "48000, 96000");
  ir = must_load(OPTIONS(path, .motion = moved("set=2")));
  assert_int_equal(pinfold_filter_rate(ir->filter), 96000);
  pinfold_ir_free(ir);
}

static void storage_makes_no_difference(void **state) {
  (void)state;
  static const SofaFile ways[] = {
      {.sample = "float"},
      {.sample = "short", .declare = "Data.IR:_Endianness = \"big\";"},
      {.declare = "Data.IR:_ChunkSizes = 2, 1, 3; Data.IR:_DeflateLevel = 9;"
                  "Data.IR:_Shuffle = \"true\"; Data.IR:_Fletcher32 = \"true\";"},
      {.declare = "string SourcePosition:Units = \"degree, degree, metre\";"},
      {.axes = "NRM"},
      {.axes = "MREN"}};
  for (size_t i = 0; i < COUNT_OF(ways); i++) {
    SofaFile file = ways[i];
    char *declare = test_format(THREE_SOURCES "%s", file.declare ? file.declare : "");
    file.m = 3;
    file.declare = declare;
    file.data = THREE_PLACES;
    assert_takes(save_sofa(file), 2, "", "3.1 2.1", NULL);
    free(declare);
  }
}

static void the_pose_turns_a_free_field(void **state) {
  (void)state;
  const char *path = SOFA(.m = 6, .declare = THREE_SOURCES, .data = SIX_PLACES);
  assert_takes(path, 0, "directions=0:90:-90:0,90", "1.1 2.1 4.1 5.1", NULL);
  assert_takes(path, 0, "directions=0:90 pose=90", "4.1 1.1", NULL);
  assert_takes(path, 0, "directions=0:0,90 pose=0,90", "6.1 1.1", NULL);
  // With the right ear down, the left ear points up.
  assert_takes(path, 0, "directions=0,90:-90 pose=0,0,90", "2.1 5.1", NULL);
  assert_takes(path, 0, "directions=0:90:0,90 pose=90,90,90", "5.1 4.1 1.1", NULL);
  assert_takes(path, 3, "set=4 pose=10", "4.1 4.1 4.1", NULL);
  assert_takes(path, 1, "position=1,0,0", "1.1", "--position is not used");
  PinfoldIr *ir = must_load(OPTIONS(path, .motion = moved("directions=22.5 interpolate=linear")));
  assert_path(ir->filter, 0, 1, TAPS(1.25F, 2, 1, 1));
  assert_int_equal(ir->warning_count, 0);
  pinfold_ir_free(ir);
}

static void a_free_field_has_any_geometry(void **state) {
  (void)state;
  static const struct {
    const char *declare, *data;
  } files[] = {
      {CARTESIAN("SourcePosition", "M, C"), "SourcePosition = 2,0,0, 1.73,-1,0, 1.73,1,0;"},
      {CARTESIAN("SourcePosition", "C, M"), "SourcePosition = 2,1.73,1.73, 0,-1,1, 0,0,0;"},
      {THREE_SOURCES "SourcePosition:Units = \"radian, radian, metre\";",
       "SourcePosition = 0,0,1, -0.52,0,1, 0.52,0,1;"},
      {THREE_SOURCES, "SourcePosition = 0,0,0, -30,0,0, 30,0,0;"},
      {THREE_SOURCES, "SourcePosition = NaN,0,1, -30,0,1, 30,0,1;"},
      {THREE_SOURCES, "SourcePosition = 30,0,0.5, -30,0,1, 30,0,1;"},
      // The listener looks left, lies upside down, or stands away from the origin.
      {THREE_SOURCES CARTESIAN("ListenerView", "I, C"),
       "SourcePosition = 30,0,1, 60,0,1, 120,0,1; ListenerView = 0,1,0;"},
      {THREE_SOURCES SPHERICAL("ListenerView", "I, C") "double ListenerUp(I, C);",
       "SourcePosition = 0,0,1, 30,0,1, -30,0,1; ListenerView = 0,0,1; ListenerUp = 0,-90,1;"},
      {THREE_SOURCES SPHERICAL("ListenerView", "I, C") "double ListenerUp(I, C);",
       "SourcePosition = 30,0,1, 60,0,1, 120,0,1; ListenerView = 90,0,1; ListenerUp = 0,0,1;"},
      {CARTESIAN("SourcePosition", "M, C")
           CARTESIAN("ListenerPosition", "I, C") "ListenerPosition:Units = \"cm\";",
       "SourcePosition = 5,4,1, 4.73,3,1, 4.73,5,1; ListenerPosition = 300,400,100;"},
      // Its place is given, but the sources are plainly as seen from the head.
      {THREE_SOURCES CARTESIAN("ListenerPosition", "I, C"),
       THREE_PLACES "ListenerPosition = 3,4,1.2;"}};
  for (size_t i = 0; i < COUNT_OF(files); i++)
    assert_takes(SOFA(.m = 3, .declare = files[i].declare, .data = files[i].data), 0, "", "3.1 2.1",
                 NULL);
}

#define TURNING_ROOM                                                                               \
  .m = 12, .e = 3,                                                                                 \
  .declare = SPHERICAL("ListenerView", "M, C") SPHERICAL("EmitterPosition", "E, C, I"),            \
  .data = "EmitterPosition = 0,0,2, -30,0,2, 30,0,2; ListenerView = 0,0,1, 30,0,1, 60,0,1,"        \
          "90,0,1, 120,0,1, 150,0,1, 180,0,1, 210,0,1, 240,0,1, 270,0,1, 300,0,1, 330,0,1;"

static void the_pose_picks_the_view_in_each_convention(void **state) {
  (void)state;
  const char *paths[] = {SOFA("MultiSpeakerBRIR", "FIRE", "MREN", TURNING_ROOM),
                         SOFA("GeneralFIRE", "FIRE", "MREN", TURNING_ROOM),
                         SOFA("GeneralFIR-E", "FIR-E", "MRNE", TURNING_ROOM),
                         SOFA("SingleRoomMIMOSRIR", "FIR-E", "MRNE", .r = 4, TURNING_ROOM),
                         SOFA("MultiSpeakerBRIR", "FIRE", "MRNE", TURNING_ROOM)};
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    assert_takes(paths[i], 0, "", "1.1 1.2 1.3", NULL);
    assert_takes(paths[i], 3, "pose=-35", "12.1 12.2 12.3", NULL);
  }
  assert_takes(paths[0], 0, "set=5", "5.1 5.2 5.3", NULL);
  assert_takes(paths[0], 0, "pose=60,40", "3.1 3.2 3.3", "40 degrees away");
  assert_takes(paths[0], 0, "directions=30:-30 pose=60", "3.3 3.2", NULL);
  // The source at 30 is heard from 90 when the head turns 60 to the right.
  assert_takes(paths[0], 0, "directions=90", "11.3", NULL);
  assert_takes(paths[0], 2, "", "1.3 1.2", "has 3 sources for 2 inputs");
  must_refuse(OPTIONS(paths[3], .inputs = 2), PINFOLD_BAD_LAYOUT, "--directions picks");
  PinfoldIr *ir = must_load(OPTIONS(paths[0], .motion = moved("pose=-10 interpolate=linear")));
  assert_path(ir->filter, 2, 1, TAPS((2 * 1 + 12) / 3.0F, 2, 3, 1));
  assert_string_equal(ir->bank->grid, "yaw -150 to 180");
  assert_string_equal(ir->bank->chosen[1].place, "yaw -30, azimuth 30, elevation 0, distance 2 m");
  pinfold_ir_free(ir);
}

static void the_position_picks_the_place(void **state) {
  (void)state;
  static const char *const conventions[] = {"SingleRoomSRIR", "SingleRoomDRIR", "GeneralFIR"};
  const char *path = NULL;
  for (size_t i = 0; i < COUNT_OF(conventions); i++) {
    path =
        SOFA(conventions[i], .m = 6, .r = 4,
             .declare = CARTESIAN("ListenerPosition", "M, C") CARTESIAN("SourcePosition", "M, C"),
             .data = "ListenerPosition = 1,1,1.5, 2,1,1.5, 1,2,1.5, 1,1,1.5, 2,1,1.5, 1,2,1.5;"
                     "SourcePosition = 5,1,1.5, 5,1,1.5, 5,1,1.5, 1,5,1.5, 1,5,1.5, 1,5,1.5;");
    assert_takes(path, 0, "", "1.1", NULL);
    assert_takes(path, 1, "position=1.2,1.8,1.5", "3.1", NULL);
  }
  assert_takes(path, 2, "position=2,1,1.5", "2.1 5.1", NULL);
  assert_takes(path, 0, "position=2,1,1.5 directions=90", "5.1", "degrees away");
  assert_takes(path, 0, "position=2,1,0", "2.1", "150 cm away");
  assert_takes(path, 0, "pose=20", "1.1", "--pose is not used");
  PinfoldIr *ir =
      must_load(OPTIONS(path, .motion = moved("position=1.25,1.5,1.5 interpolate=linear")));
  assert_path(ir->filter, 0, 3, TAPS(0.25F * 1 + 0.25F * 2 + 0.5F * 3, 4, 1, 1));
  pinfold_ir_free(ir);
}

static void one_measurement_is_a_matrix(void **state) {
  (void)state;
  // The source looks left, so its emitters, ahead of it and to its left, are left and behind.
  const char *path =
      SOFA("GeneralFIR-E", "FIR-E", "MRNE", .m = 1, .r = 3, .e = 2,
           .declare = CARTESIAN("EmitterPosition", "E, C, I") CARTESIAN("SourceView", "I, C"),
           .data = "EmitterPosition = 1,0,0, 0,1,0; SourceView = 0,1,0;");
  assert_takes(path, 0, "", "1.1 1.2", NULL);
  assert_takes(path, 0, "directions=180:90:180", "1.2 1.1 1.2", NULL);
  assert_takes(path, 0, "directions=0 pose=-90", "1.1", NULL);
  must_refuse(OPTIONS(path, .inputs = 3), PINFOLD_BAD_LAYOUT, "has 2 sources");
  assert_takes(SOFA(.m = 1, .declare = THREE_SOURCES, .data = "SourcePosition = 0,0,1;"), 0, "",
               "1.1 1.1", "30 degrees away");
  PinfoldIr *ir =
      must_load(OPTIONS(SOFA("SimpleHeadphoneIR", .m = 3, .e = 2), .motion = moved("set=2")));
  assert_dimensions(ir, 2, 2, 2);
  assert_path(ir->filter, 1, 1, TAPS(2, 2, 1, 1));
  pinfold_ir_free(ir);
}

static void ears_are_put_in_order(void **state) {
  (void)state;
#define EARS THREE_SOURCES CARTESIAN("ReceiverPosition", "R, C, I")
  static const struct {
    const char *declare, *taps;
    float left;
  } files[] = {{EARS, "1,0,0,0, 3,0,0,0", 3},
               {EARS, "3,0,0,0, 1,0,0,0", 3},
               {EARS ":APIName = \"ARI SOFA API for Matlab/Octave\"; :APIVersion = \"0.4.0\";",
                "1,0,0,0, 3,0,0,0", 1}};
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    const char *path =
        SOFA(.m = 1, .declare = files[i].declare, .taps = files[i].taps,
             .data = "SourcePosition = 90,0,1; ReceiverPosition = 0,-0.09,0, 0,0.09,0;");
    PinfoldIr *ir = must_load(OPTIONS(path, .motion = moved("directions=90")));
    assert_path(ir->filter, 0, 0, TAPS(files[i].left, 0, 0, 0));
    assert_int_equal(has_warning(ir, "right ear"), i < 2);
    pinfold_ir_free(ir);
  }
}

static void misfits_are_refused(void **state) {
  (void)state;
  const char *path = SOFA(.m = 3, .declare = THREE_SOURCES, .data = THREE_PLACES);
  must_refuse(OPTIONS(path, .inputs = 3), PINFOLD_BAD_LAYOUT, "not 3");
  must_refuse(OPTIONS(path, .inputs = 2, .motion = moved("directions=0")), PINFOLD_BAD_LAYOUT,
              "--directions is for 1 input, but the stream has 2");
  must_refuse(OPTIONS(path, .motion = moved("set=4")), PINFOLD_BAD_ARGUMENT, "no set 4");
  must_refuse(OPTIONS(path, .motion = &(PinfoldMotion){.pose.yaw = NAN}), PINFOLD_BAD_ARGUMENT,
              "finite");
  const char *files[] = {path, path};
  must_refuse(&(PinfoldIrOptions){.files = files, .file_count = 2}, PINFOLD_BAD_LAYOUT, "combined");
}

static void *load_often(void *path) {
  for (int round = 0; round < 10; round++) {
    PinfoldIr *ir = must_load(OPTIONS(path));
    float tap;
    if (pinfold_filter_read(ir->filter, 0, 0, 0, 1, &tap, NULL) || tap != 3)
      test_die("a thread read the wrong measurement");
    pinfold_ir_free(ir);
  }
  return NULL;
}

static void threads_load_at_once(void **state) {
  (void)state;
  const char *path = SOFA(.m = 3, .declare = THREE_SOURCES, .data = THREE_PLACES);
  pthread_t threads[4];
  for (size_t t = 0; t < COUNT_OF(threads); t++)
    assert_int_equal(pthread_create(&threads[t], NULL, load_often, (void *)path), 0);
  for (size_t t = 0; t < COUNT_OF(threads); t++)
    pthread_join(threads[t], NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_speaker_has_its_measurement),
      cmocka_unit_test(the_result_describes_the_bank),
      cmocka_unit_test(the_level_is_kept_at_another_rate),
      cmocka_unit_test(the_other_files_of_the_corpora_load),
      cmocka_unit_test(a_delay_for_each_ear_is_applied),
      cmocka_unit_test(a_delay_for_each_response_is_applied_at_any_rate),
      cmocka_unit_test(a_direction_that_the_set_lacks_is_warned_of),
      cmocka_unit_test(delays_and_rates_follow_their_dimensions),
      cmocka_unit_test(storage_makes_no_difference),
      cmocka_unit_test(the_pose_turns_a_free_field),
      cmocka_unit_test(a_free_field_has_any_geometry),
      cmocka_unit_test(the_pose_picks_the_view_in_each_convention),
      cmocka_unit_test(the_position_picks_the_place),
      cmocka_unit_test(one_measurement_is_a_matrix),
      cmocka_unit_test(ears_are_put_in_order),
      cmocka_unit_test(misfits_are_refused),
      cmocka_unit_test(threads_load_at_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
