// SPDX-License-Identifier: ISC
// The KEMAR set that comes with libmysofa. It has no delays, so a wrapper of the reader adds some.
#include "loading.h"

#include <mysofa.h>
#include <unistd.h>

#define KEMAR "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa"

static float ear_delays[2];

struct MYSOFA_HRTF *real_load(const char *path, int *error) __asm__("__real_mysofa_load");
struct MYSOFA_HRTF *load_with_delays(const char *path, int *error) __asm__("__wrap_mysofa_load");

struct MYSOFA_HRTF *load_with_delays(const char *path, int *error) {
  struct MYSOFA_HRTF *hrtf = real_load(path, error);
  if (hrtf && hrtf->DataDelay.elements == 2)
    memcpy(hrtf->DataDelay.values, ear_delays, sizeof ear_delays);
  return hrtf;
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
  struct MYSOFA_HRTF *hrtf = real_load(KEMAR, &error);
  for (size_t r = 0; r < COUNT(rooms); r++) {
    PinfoldIr *ir = must_load(OPTIONS(KEMAR, .inputs = rooms[r].inputs));
    assert_int_equal(ir->layout, PINFOLD_LAYOUT_SOFA);
    assert_shape(ir, rooms[r].inputs, 2, 2 * rooms[r].inputs);
    for (uint32_t path = 0; path < 2 * rooms[r].inputs; path++)
      assert_path(ir->filter, path / 2, path % 2,
                  measured(hrtf, rooms[r].azimuths[path / 2], path % 2), hrtf->N);
    pinfold_ir_free(ir);
  }
  mysofa_free(hrtf);
}

static void delays_are_applied_and_the_level_kept(void **state) {
  (void)state;
  PinfoldIr *plain = must_load(OPTIONS(KEMAR));
  assert_true(peak_position(plain->filter, 0, 0) < peak_position(plain->filter, 0, 1));
  ear_delays[0] = 3;
  ear_delays[1] = 20.8F;
  PinfoldIr *delayed = must_load(OPTIONS(KEMAR)),
            *faster = must_load(OPTIONS(KEMAR, .rate = 96000));
  assert_int_equal(peak_position(delayed->filter, 1, 0), peak_position(plain->filter, 1, 0) + 3);
  assert_int_equal(peak_position(delayed->filter, 1, 1), peak_position(plain->filter, 1, 1) + 21);
  assert_near(gain_db_at(faster->filter, 0, 0, 1000), gain_db_at(plain->filter, 0, 0, 1000), 0.01);
  ear_delays[0] = NAN;
  must_refuse(OPTIONS(KEMAR), PINFOLD_BAD_FILE, "delay");
  ear_delays[0] = ear_delays[1] = 0;
  pinfold_ir_free(faster);
  pinfold_ir_free(delayed);
  pinfold_ir_free(plain);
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
      cmocka_unit_test(delays_are_applied_and_the_level_kept),
      cmocka_unit_test(misfits_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
