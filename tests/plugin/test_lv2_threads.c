// SPDX-License-Identifier: ISC
// Restoring and saving while audio runs, as hosts do with state:threadSafeRestore.
#include "plugin/host.h"
#include "plugin/rig.h"
#include "plugin/sounds.h"

enum { PERIOD = 4096, RESTORES = REPEATS(60), BLOCK = 64, HOSTS = 3 };

static Rig rig;

typedef struct {
  Host *host;
  atomic_int hearing; ///< The IR of the last period, or -1 during a fade.
  atomic_bool quit;
  pthread_t thread;
} Stream;

static void *play(void *context) {
  Stream *stream = context;
  TestAudio out = test_audio_silence(2, PERIOD, HOST_RATE);
  host_play(stream->host, &rig.noise, &out, 0, PERIOD, BLOCK);
  while (!atomic_load(&stream->quit)) {
    host_play(stream->host, &rig.noise, &out, 0, PERIOD, BLOCK);
    if (!rig_hears_a_blend(&rig, &out, 0))
      test_die("a sample is from neither IR");
    const int second = rig_hears(&rig, &out, 1, 0) ? 1 : -1;
    atomic_store(&stream->hearing, rig_hears(&rig, &out, 0, 0) ? 0 : second);
    test_sleep(0.001);
  }
  test_audio_free(&out);
  return NULL;
}

static void wait_to_hear(Stream *stream, int which) {
  const double deadline = test_now() + 60;
  while (atomic_load(&stream->hearing) != which)
    assert_true(test_pause_before(deadline));
}

/// State with no controls, as those are the audio thread's to change.
static LilvState *state_of(Host *host) {
  return lilv_state_new_from_instance(host->plugin, host->instance, &host_map, NULL, NULL, NULL,
                                      NULL, NULL, NULL, 0, NULL);
}

static void restore(Host *host, const LilvState *state, bool schedule) {
  const LV2_Feature worker = {LV2_WORKER__schedule, &host->schedule};
  const LV2_Feature *features[] = {schedule ? &worker : NULL, NULL};
  lilv_state_restore(state, host->instance, NULL, NULL, 0, features);
}

static void restores_fade_while_instances_run_on_their_own_threads(void **state) {
  (void)state;
  static const WorkerKind workers[HOSTS] = {WORKER_THREAD, WORKER_INLINE, WORKER_NONE};
  rig = rig_new(PERIOD);
  Stream streams[HOSTS];
  LilvState *states[2];
  for (unsigned i = 0; i < HOSTS; i++)
    streams[i] = (Stream){.host = host_new((HostSetup){.worker = workers[i]}), .hearing = -1};
  for (unsigned which = 0; which < 2; which++) {
    assert_int_equal(host_load(streams[0].host, rig.files[which]), READY);
    states[which] = state_of(streams[0].host);
  }
  for (unsigned i = 0; i < HOSTS; i++) {
    restore(streams[i].host, states[0], false);
    assert_int_equal(pthread_create(&streams[i].thread, NULL, play, &streams[i]), 0);
    wait_to_hear(&streams[i], 0);
  }

  TestRandom random = {1};
  for (unsigned turn = 0; turn < RESTORES; turn++) {
    Stream *stream = &streams[turn % HOSTS];
    unsigned which = 0;
    for (unsigned burst = test_random_between(&random, 1, 4); burst > 0; burst--) {
      which = test_random_between(&random, 0, 1);
      restore(stream->host, states[which],
              stream->host->setup.worker != WORKER_NONE && test_random(&random) % 2);
    }
    LilvState *saved = state_of(stream->host);
    assert_true(lilv_state_equals(saved, states[which]));
    lilv_state_free(saved);
    wait_to_hear(stream, (int)which);
  }

  for (unsigned i = 0; i < HOSTS; i++) {
    atomic_store(&streams[i].quit, true);
    pthread_join(streams[i].thread, NULL);
    host_free(streams[i].host);
  }
  lilv_state_free(states[0]);
  lilv_state_free(states[1]);
  rig_free(&rig);
}

/// Carla holds the callback meanwhile, but not the worker.
static void the_rate_may_change_while_a_file_loads(void **state) {
  (void)state;
  const char *files[] = {write_ir("one.wav", 2, 20000, 1), write_ir("two.wav", 2, 20000, 2)};
  TestAudio audio = test_audio_silence(2, BLOCK, HOST_RATE);
  Host *host = host_new((HostSetup){0});
  for (unsigned round = 0; round < REPEATS(20); round++) {
    host_set(host, URN "ir", files[round % 2]);
    host_run(host, &audio, &audio, 0, BLOCK);
    assert_int_equal(host_set_rate(host, 44100), 0);
    assert_int_equal(host_set_rate(host, HOST_RATE), 0);
    assert_int_equal(host_settle(host), READY);
    assert_db_below(host_error(host, files[round % 2], 1), EXACT_DB);
  }
  host_free(host);
  test_audio_free(&audio);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(restores_fade_while_instances_run_on_their_own_threads),
      cmocka_unit_test(the_rate_may_change_while_a_file_loads)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
