// SPDX-License-Identifier: ISC
// A plugin's callback and its activate never allocate, lock or open a file, whatever is asked
// meanwhile.
#include "engine/guard.h"
#include "plugin/host.h"
#include "plugin/ladspa_host.h"
#include "plugin/rig.h"
#include "plugin/sounds.h"

#include <stdlib.h>

enum { PERIOD = 4096, CALLS = 600 };

static void assert_unnoticed(const char *call) {
  if (call)
    fail_msg("the callback called %s", call);
}

static void lv2_run_is_clean(void **state) {
  const Rig *rig = *state;
  TestAudio out = test_audio_silence(2, PERIOD, HOST_RATE);
  for (int variant = 0; variant < 2; variant++) {
    Host *host = host_new((HostSetup){.worker = variant ? WORKER_NONE : WORKER_THREAD});
    host_run(host, &rig->noise, &out, 0, 64);
    for (unsigned call = 0; call < CALLS; call++) {
      if (call % 50 == 0)
        host_set(host, URN "ir", rig->files[call / 50 % 2]);
      if (call % 7 == 0)
        host_get(host, NULL);
      *host_port(host, "next") = call % 90 == 20 ? 1 : 0;
      *host_port(host, "gain") = call % 60 < 30 ? 0 : -3;
      *host_port(host, "wet") = -(float)(call % 10);
      if (call % 130 == 10)
        host_set(host, URN "layer2", call / 130 % 2 ? "" : rig->files[0]);
      host_set_tempo(host, 60 + (float)call);
      *host_port(host, "predelay_note") = (float)(call / 40 % 14);
      *host_port(host, "listen") = call % 100 == 5 ? 1 : 0;
      *host_port(host, "bell1_gain") = (float)(call % 7);
      *host_port(host, "layer2_delay") = 0.01F * (float)(call % 30);
      host->notify.sequence.atom.size = host->notify_capacity;
      guard_begin();
      lilv_instance_run(host->instance, call < CALLS / 2 ? 64 : 200);
      assert_unnoticed(guard_end());
      if (call % 25 == 24)
        assert_int_equal(host_settle(host), READY);
      // This empties the control port and connects the audio again.
      host_run(host, &rig->noise, &out, 0, 0);
    }
    host_free(host);
  }
  test_audio_free(&out);
}

static void ladspa_run_is_clean(void **state) {
  const Rig *rig = *state;
  TestAudio out = test_audio_silence(2, PERIOD, HOST_RATE);
  Ladspa *plugin = ladspa_new("pinfold_stereo");
  *ladspa_port(plugin, "slot") = 1;
  ladspa_activate(plugin);
  for (unsigned swap = 0; swap < 6; swap++) {
    const double deadline = test_now() + 60;
    *ladspa_port(plugin, "slot") = (float)(1 + swap % 2);
    do {
      guard_begin();
      ladspa_play(plugin, &rig->noise, &out, 64);
      assert_unnoticed(guard_end());
      assert_true(test_pause_before(deadline));
    } while (!rig_hears(rig, &out, swap % 2, 0));
  }
  ladspa_free(plugin);
  test_audio_free(&out);
}

/// Ardour deactivates and activates in its process cycle, also while a file is loading.
static void lv2_activate_is_clean(void **state) {
  const Rig *rig = *state;
  TestAudio out = test_audio_silence(2, PERIOD, HOST_RATE);
  for (int variant = 0; variant < 2; variant++) {
    Host *host =
        host_new((HostSetup){.worker = variant ? WORKER_NONE : WORKER_THREAD, .inactive = true});
    for (unsigned round = 0; round < 40; round++) {
      guard_begin();
      if (round)
        lilv_instance_deactivate(host->instance);
      lilv_instance_activate(host->instance);
      assert_unnoticed(guard_end());
      host_play(host, &rig->noise, &out, 0, PERIOD, 64);
      host_set(host, URN "ir", rig->files[round % 2]);
      host_run(host, &rig->noise, &out, 0, 64);
      if (round % 2)
        assert_int_equal(host_settle(host), READY);
    }
    assert_db_below(host_error(host, rig->files[1], 1), EXACT_DB);
    host_free(host);
  }
  test_audio_free(&out);
}

static void ladspa_activate_is_clean(void **state) {
  const Rig *rig = *state;
  TestAudio out = test_audio_silence(2, PERIOD, HOST_RATE);
  // The first activate has nothing to wait for here. Later ones find a new slot, or an old one.
  setenv("PINFOLD_IR", rig->files[0], 1);
  Ladspa *plugin = ladspa_new("pinfold_stereo");
  unsetenv("PINFOLD_IR");
  for (unsigned round = 0; round < 40; round++) {
    const unsigned which = round / 2 % 2;
    *ladspa_port(plugin, "slot") = round ? (float)(1 + which) : 0;
    guard_begin();
    ladspa_activate(plugin);
    assert_unnoticed(guard_end());
    for (const double deadline = test_now() + 60;
         ladspa_play(plugin, &rig->noise, &out, 64), !rig_hears(rig, &out, which, 0);)
      assert_true(test_pause_before(deadline));
  }
  ladspa_free(plugin);
  test_audio_free(&out);
}

int main(void) {
  if (!guard_works)
    test_skip_program("a sanitizer has taken over the allocator");
  Rig rig = rig_new(PERIOD);
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(lv2_run_is_clean, &rig),
                                     cmocka_unit_test_prestate(ladspa_run_is_clean, &rig),
                                     cmocka_unit_test_prestate(lv2_activate_is_clean, &rig),
                                     cmocka_unit_test_prestate(ladspa_activate_is_clean, &rig)};
  const int failed = cmocka_run_group_tests(tests, NULL, NULL);
  rig_free(&rig);
  return failed;
}
