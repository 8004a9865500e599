// SPDX-License-Identifier: ISC
// The LADSPA plugin with slot swaps under way, on the back end and timing that the environment
// names.
#include "plugin/ladspa_host.h"
#include "plugin/rig.h"

enum { PERIOD = 16384, SWAPS = REPEATS(40), BLOCK = 64 };

static void every_sample_is_right_through_swaps(void **state) {
  (void)state;
  Rig rig = rig_new(PERIOD);
  TestAudio out = test_audio_silence(2, PERIOD, 48000);
  Ladspa *plugin = ladspa_new("pinfold_stereo");
  const float *latency = ladspa_port(plugin, "latency");
  *ladspa_port(plugin, "slot") = 1;
  ladspa_activate(plugin);
  ladspa_play(plugin, &rig.noise, &out, BLOCK);
  rig_need_backend(*ladspa_port(plugin, "backend"));
  ladspa_play(plugin, &rig.noise, &out, BLOCK);

  for (unsigned swap = 0; swap <= SWAPS; swap++) {
    const double deadline = test_now() + 60;
    *ladspa_port(plugin, "slot") = (float)(1 + swap % 2);
    do {
      assert_true(test_pause_before(deadline));
      ladspa_play(plugin, &rig.noise, &out, BLOCK);
      assert_true(rig_hears_a_blend(&rig, &out, *latency));
    } while (!rig_hears(&rig, &out, swap % 2, *latency));
    assert_true(rig_is_on_backend(*ladspa_port(plugin, "backend")));
  }
  assert_true(*ladspa_port(plugin, "misses") == 0);
  print_message("%d swaps on back end %.0f, latency %.0f\n", SWAPS,
                (double)*ladspa_port(plugin, "backend"), (double)*latency);
  ladspa_free(plugin);
  test_audio_free(&out);
  rig_free(&rig);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_sample_is_right_through_swaps)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
