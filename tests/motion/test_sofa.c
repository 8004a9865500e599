// SPDX-License-Identifier: ISC
// The KEMAR set that comes with libmysofa, and small sets with delays, written by netCDF's ncgen.
#include "loading.h"

#include <mysofa.h>
#include <unistd.h>

#define KEMAR "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa"

/// Three directions. Response k, by direction and then ear, is one tap of k + 1.
static const char small_set[] =
    "netcdf set { dimensions: I = 1; C = 3; R = 2; E = 1; N = 2; M = 3;\n"
    "variables:\n"
    "  double ListenerPosition(I, C); ListenerPosition:Type = \"cartesian\";\n"
    "  double ListenerUp(I, C); double ListenerView(I, C); ListenerView:Type = \"cartesian\";\n"
    "  double ReceiverPosition(R, C, I); ReceiverPosition:Type = \"cartesian\";\n"
    "  double EmitterPosition(E, C, I); EmitterPosition:Type = \"cartesian\";\n"
    "  double SourcePosition(M, C); SourcePosition:Type = \"spherical\";\n"
    "  double Data.IR(M, R, N); double Data.SamplingRate(I); double Data.Delay(%s, R);\n"
    "  :Conventions = \"SOFA\"; :Version = \"1.0\"; :DataType = \"FIR\";\n"
    "  :SOFAConventions = \"SimpleFreeFieldHRIR\"; :SOFAConventionsVersion = \"1.0\";\n"
    "  :RoomType = \"free field\"; :APIName = \"ncgen\"; :APIVersion = \"1\"; :Title = \"Test\";\n"
    "data:\n"
    "  ListenerPosition = 0, 0, 0; ListenerUp = 0, 0, 1; ListenerView = 1, 0, 0;\n"
    "  ReceiverPosition = 0, 0.09, 0, 0, -0.09, 0; EmitterPosition = 0, 0, 0;\n"
    "  SourcePosition = 0, 0, 1, 330, 0, 1, 30, 0, 1;\n"
    "  Data.IR = 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0;\n"
    "  Data.SamplingRate = 48000; Data.Delay = %s; }\n";

/// `rows` is "I" for one delay for each ear, or "M" for one for each response.
static const char *save_small_set(const char *rows, const char *delays) {
  char *text = test_format(small_set, rows, delays);
  const char *path = test_scratch("small.sofa");
  const bool ran = run_program((const char *[]){"ncgen", "-k", "nc4", "-o", path,
                                                test_scratch_text("small.cdl", text), NULL});
  free(text);
  if (!ran)
    skip_because("ncgen is not installed");
  return path;
}

static const float *measured(const struct MYSOFA_HRTF *hrtf, float azimuth, uint32_t ear) {
  for (size_t m = 0; m < hrtf->M; m++)
    if (hrtf->SourcePosition.values[3 * m] == azimuth &&
        hrtf->SourcePosition.values[3 * m + 1] == 0)
      return hrtf->DataIR.values + (2 * m + ear) * hrtf->N;
  test_die("no measurement at %g degrees", azimuth);
}

static void each_speaker_has_its_measurement(void **state) {
  (void)state;
  static const struct {
    uint32_t inputs;
    float azimuths[8];
  } rooms[] = {{1, {0}},
               {2, {30, 330}},
               {6, {30, 330, 0, 0, 110, 250}},
               {8, {30, 330, 0, 0, 135, 225, 90, 270}}};
  int error;
  struct MYSOFA_HRTF *hrtf = mysofa_load(KEMAR, &error);
  for (size_t r = 0; r < COUNT_OF(rooms); r++) {
    PinfoldIr *ir = must_load(OPTIONS(KEMAR, .inputs = rooms[r].inputs));
    assert_int_equal(ir->layout, PINFOLD_LAYOUT_SOFA);
    assert_dimensions(ir, rooms[r].inputs, 2, 2 * rooms[r].inputs);
    for (uint32_t path = 0; path < 2 * rooms[r].inputs; path++)
      assert_path(ir->filter, path / 2, path % 2,
                  measured(hrtf, rooms[r].azimuths[path / 2], path % 2), hrtf->N);
    pinfold_ir_free(ir);
  }
  mysofa_free(hrtf);
}

static void the_level_is_kept_at_another_rate(void **state) {
  (void)state;
  PinfoldIr *plain = must_load(OPTIONS(KEMAR)), *faster = must_load(OPTIONS(KEMAR, .rate = 96000));
  assert_true(peak_position(plain->filter, 0, 0) < peak_position(plain->filter, 0, 1));
  assert_near(gain_db_at(faster->filter, 0, 0, 1000), gain_db_at(plain->filter, 0, 0, 1000), 0.01);
  pinfold_ir_free(faster);
  pinfold_ir_free(plain);
}

static void a_delay_for_each_ear_is_applied(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(save_small_set("I", "1, 2.8")));
  assert_path(ir->filter, 0, 0, TAPS(0, 5, 0));
  assert_path(ir->filter, 0, 1, TAPS(0, 0, 0, 6, 0));
  assert_path(ir->filter, 1, 0, TAPS(0, 3, 0));
  assert_path(ir->filter, 1, 1, TAPS(0, 0, 0, 4, 0));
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
  assert_path(ir->filter, 4, 0, TAPS(5, 0));
  assert_true(has_warning(ir, "to 110 degrees is 80 degrees away"));
  pinfold_ir_free(ir);
}

static void misfits_are_refused(void **state) {
  (void)state;
  must_refuse(OPTIONS(KEMAR, .inputs = 3), PINFOLD_BAD_LAYOUT, "not 3");
  must_refuse(OPTIONS(test_scratch_text("cut.sofa", "\x89HDF\r\n\x1a\n")), PINFOLD_BAD_FILE,
              "damaged");
  const char *files[] = {KEMAR, KEMAR};
  must_refuse(&(PinfoldIrOptions){.files = files, .file_count = 2}, PINFOLD_BAD_LAYOUT, "combined");
}

int main(void) {
  if (access(KEMAR, R_OK) != 0)
    test_skip_program("libmysofa's KEMAR set is not installed");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_speaker_has_its_measurement),
      cmocka_unit_test(the_level_is_kept_at_another_rate),
      cmocka_unit_test(a_delay_for_each_ear_is_applied),
      cmocka_unit_test(a_delay_for_each_response_is_applied_at_any_rate),
      cmocka_unit_test(a_direction_that_the_set_lacks_is_warned_of),
      cmocka_unit_test(misfits_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
