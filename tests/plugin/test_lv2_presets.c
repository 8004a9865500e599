// SPDX-License-Identifier: ISC
// The bundle's presets.
#include "plugin/sessions.h"

#include <stdlib.h>
#include <string.h>

static void rooms_load_and_survive_two_saves(void **state) {
  (void)state;
  static const char *const rooms[] = {"room", "plate", "hall", "cathedral"};
  static const char *const plugins[] = {URN "mono-to-stereo", URN "stereo"};
  for (size_t i = 0; i < 8; i++) {
    Host *host = host_new((HostSetup){.uri = plugins[i / 4]});
    char *preset = test_format("%s:preset:%s", plugins[i / 4], rooms[i % 4]);
    host_apply_preset(host, preset);
    assert_int_equal(host_settle(host), READY);
    assert_non_null(strstr(host_heard(host, URN "ir"), rooms[i % 4]));
    assert_null(host_heard(host, URN "warning"));
    free(preset);
    host_free(host);
  }
  Host *host = host_new((HostSetup){0});
  host_apply_preset(host, URN "stereo:preset:hall");
  host_settle(host);
  *host_port(host, "dry") = -60;
  *host_port(host, "wet") = 0;
  *host_port(host, "level_by") = 0;
  for (int save = 0; save < 2; save++) {
    const char *session = test_scratch(save ? "preset-2" : "preset-1");
    host_save(host, session);
    host_free(host);
    host = opened(session, READY);
  }
  char *hall = test_format("%s/hall.flac", getenv("PINFOLD_BUNDLE"));
  assert_db_below(host_error(host, hall, 1), EXACT_DB);
  free(hall);
  host_free(host);
}

static void the_cabinet_preset_levels_the_file_that_is_there(void **state) {
  (void)state;
  Host *host = host_new((HostSetup){.uri = URN "mono"});
  host_load(host, write_tap("quiet.wav", 0.01F));
  host_apply_preset(host, URN "mono:preset:cabinets");
  assert_int_equal(host_settle(host), READY);
  assert_db_below(host_error(host, NULL, 1), -100);
  host_free(host);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rooms_load_and_survive_two_saves),
      cmocka_unit_test(the_cabinet_preset_levels_the_file_that_is_there),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
