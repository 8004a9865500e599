// SPDX-License-Identifier: ISC
// Neighbours in a folder, and partners by name.
#include "loading.h"

#include <sys/stat.h>

static void assert_list(const PinfoldFileList *list, const char *const *names, size_t count) {
  assert_int_equal(list->count, count);
  for (size_t i = 0; i < count; i++)
    assert_string_equal(list->paths[i], test_scratch(names[i]));
}

static void neighbours_are_in_natural_order(void **state) {
  (void)state;
  static const char *const names[] = {"cabs/1x12.wav",   "cabs/Cab.WAV",    "cabs/cab 2.flac",
                                      "cabs/Cab 03.irs", "cabs/cab 10.wav", "cabs/room.conf"};
  assert_int_equal(mkdir(test_scratch("cabs"), 0700), 0);
  assert_int_equal(mkdir(test_scratch("cabs/folder.wav"), 0700), 0);
  test_scratch_text("cabs/._cab 2.wav", "");
  test_scratch_text("cabs/cover.jpg", "");
  for (size_t i = 0; i < COUNT_OF(names); i++)
    test_scratch_text(names[i], "");
  static const struct {
    const char *asked;
    size_t position;
    bool found;
  } cases[] = {{"cabs/Cab 03.irs", 3, true}, {"cabs/cab 4.wav", 4, false}, {"cabs", 0, false}};
  PinfoldFileList *list;
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    assert_int_equal(pinfold_ir_neighbours(test_scratch(cases[c].asked), &list, NULL), PINFOLD_OK);
    assert_list(list, names, COUNT_OF(names));
    assert_int_equal(list->position, cases[c].position);
    assert_int_equal(list->found, cases[c].found);
    pinfold_file_list_free(list);
  }
  assert_int_equal(pinfold_ir_neighbours(test_scratch("gone/a.wav"), &list, NULL),
                   PINFOLD_IO_ERROR);
}

static void partners_are_found_from_any_member(void **state) {
  (void)state;
  static const char *const sets[][4] = {
      {"Large Hall L.wav", "Large Hall R.wav"},
      {"plate-Left-48.wav", "plate-Right-48.wav"},
      {"EQv2L48.wav", "EQv2R48.wav"},
      {"drc.l.pcm", "drc.r.pcm"},
      {"a_ll.wav", "a_lr.wav", "a_rl.wav", "a_rr.wav"},
      {"left_fl.flac", "left_fr.flac", "right_fl.flac", "right_fr.flac"},
      {"York 1-1.wav", "York 1-2.wav", "York 2-1.wav", "York 2-2.wav"},
  };
  for (size_t s = 0; s < COUNT_OF(sets); s++) {
    const size_t count = sets[s][2] ? 4 : 2;
    for (size_t i = 0; i < count; i++)
      test_scratch_text(sets[s][i], "");
    for (size_t i = 0; i < count; i++) {
      PinfoldFileList *list;
      assert_int_equal(pinfold_ir_partners(test_scratch(sets[s][i]), &list, NULL), PINFOLD_OK);
      assert_list(list, sets[s], count);
      assert_int_equal(list->position, i);
      pinfold_file_list_free(list);
    }
  }
}

static void like_names_are_no_partners(void **state) {
  (void)state;
  static const char *const names[] = {"Lock.wav", "Rock.wav", "take 1.wav", "take 2.wav",
                                      "lone L.wav"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    test_scratch_text(names[i], "");
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    PinfoldFileList *list;
    assert_int_equal(pinfold_ir_partners(test_scratch(names[i]), &list, NULL), PINFOLD_OK);
    assert_int_equal(list->count, 0);
    pinfold_file_list_free(list);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(neighbours_are_in_natural_order),
      cmocka_unit_test(partners_are_found_from_any_member),
      cmocka_unit_test(like_names_are_no_partners),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
