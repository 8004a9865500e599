// SPDX-License-Identifier: ISC
// Plugins come and go on many threads, on the back end that the environment names. With
// PINFOLD_LATE=drop, it also shows that their neighbour keeps its deadlines.
#include "plugin/host.h"
#include "plugin/ladspa_host.h"
#include "plugin/rig.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = REPEATS(1000), PERIOD = 2048, BLOCK = 64 };

static Rig rig;
static atomic_uint rounds_begun, rounds_done;

static void check_round(bool heard, float backend) {
  if (!heard)
    test_die("a new instance did not come to the right sound");
  if (!rig_is_on_backend(backend))
    test_die("a new instance is on back end %.0f", (double)backend);
}

static void lv2_round(LilvWorld *world, WorkerKind worker, TestAudio *out) {
  Host *host = host_new((HostSetup){.world = world, .worker = worker});
  for (unsigned which = 0; which < 2; which++) {
    const double deadline = test_now() + 120;
    bool heard;
    host_set(host, URN "ir", rig.files[which]);
    host_settle(host);
    do {
      host_play(host, &rig.noise, out, 0, PERIOD, BLOCK);
      heard = rig_hears(&rig, out, which, *host_port(host, "latency"));
    } while (!heard && test_pause_before(deadline));
    check_round(heard, *host_port(host, "backend"));
  }
  // It goes with a load under way.
  host_set(host, URN "ir", rig.files[0]);
  host_run(host, &rig.noise, out, 0, BLOCK);
  host_free(host);
}

static void ladspa_round(TestAudio *out) {
  Ladspa *plugin = ladspa_new("pinfold_stereo");
  ladspa_activate(plugin);
  for (unsigned which = 0; which < 2; which++) {
    const double deadline = test_now() + 120;
    bool heard;
    *ladspa_port(plugin, "slot") = (float)(1 + which);
    do {
      ladspa_play(plugin, &rig.noise, out, BLOCK);
      heard = rig_hears(&rig, out, which, *ladspa_port(plugin, "latency"));
    } while (!heard && test_pause_before(deadline));
    check_round(heard, *ladspa_port(plugin, "backend"));
  }
  *ladspa_port(plugin, "slot") = 1;
  ladspa_play(plugin, &rig.noise, out, PERIOD);
  ladspa_free(plugin);
}

static void one_round(LilvWorld *world, unsigned round) {
  TestAudio out = test_audio_silence(2, PERIOD, HOST_RATE);
  if (round % 3 == 0)
    ladspa_round(&out);
  else
    lv2_round(world, round % 3 == 1 ? WORKER_THREAD : WORKER_NONE, &out);
  test_audio_free(&out);
}

static void *do_rounds(void *world) {
  for (unsigned round; (round = atomic_fetch_add(&rounds_begun, 1)) < ROUNDS;) {
    one_round(world, round);
    atomic_fetch_add(&rounds_done, 1);
  }
  return NULL;
}

static int count_entries(const char *folder) {
  DIR *list = opendir(folder);
  if (!list)
    test_die("cannot list %s", folder);
  int count = 0;
  while (readdir(list))
    count++;
  closedir(list);
  return count;
}

static bool is_loaded(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
  if (library)
    dlclose(library);
  return library != NULL;
}

/// Plays at the pace of a sound card until the rounds are over.
static void be_the_neighbour(Host *host, TestAudio *out) {
  for (unsigned period = 0; atomic_load(&rounds_done) < ROUNDS; period++) {
    for (size_t at = 0; at < PERIOD; at += BLOCK) {
      host_run(host, &rig.noise, out, at, BLOCK);
      test_sleep((double)BLOCK / HOST_RATE);
    }
    if (*host_port(host, "misses") != 0)
      test_die("the neighbour missed a deadline in period %u", period);
    if (period >= 2 && !rig_hears(&rig, out, 0, *host_port(host, "latency")))
      test_die("the neighbour's output is wrong in period %u", period);
  }
}

static void crowd_around_a_neighbour(LilvWorld *const *worlds) {
  TestAudio out = test_audio_silence(2, PERIOD, HOST_RATE);
  Host *neighbour = host_new((HostSetup){0});
  host_load(neighbour, rig.files[0]);
  pthread_t threads[THREADS];
  for (unsigned i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, do_rounds, worlds[i]), 0);
  be_the_neighbour(neighbour, &out);
  for (unsigned i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  host_free(neighbour);
  test_audio_free(&out);
}

static void a_thousand_rounds_leave_nothing_behind(void **state) {
  (void)state;
  rig = rig_new(PERIOD);
  // A GPU's driver starts threads and opens files of its own at first use, and keeps them.
  Host *first = host_new((HostSetup){0});
  host_load(first, rig.files[0]);
  rig_need_backend(*host_port(first, "backend"));
  host_free(first);
  const int threads = count_entries("/proc/self/task");
  const int files = count_entries("/proc/self/fd");

  LilvWorld *worlds[THREADS];
  // lilv reads Turtle at first use, which only one thread at a time may do.
  for (unsigned i = 0; i < THREADS; i++) {
    worlds[i] = host_world_new();
    host_free(host_new((HostSetup){.world = worlds[i]}));
  }
  crowd_around_a_neighbour(worlds);
  // Alone, each round really unloads its binary.
  char *binary = test_format("%s/pinfold.so", getenv("PINFOLD_BUNDLE"));
  for (unsigned round = 0; round < 12; round++) {
    one_round(worlds[0], round);
    assert_false(is_loaded(binary) || is_loaded(getenv("PINFOLD_LADSPA")));
  }
  free(binary);
  for (unsigned i = 0; i < THREADS; i++)
    lilv_world_free(worlds[i]);
  rig_free(&rig);

  // The kernel lists a thread for a moment after it was joined.
  const double deadline = test_now() + 10;
  while (count_entries("/proc/self/task") > threads)
    assert_true(test_pause_before(deadline));
  assert_in_range(count_entries("/proc/self/fd"), 0, files);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_thousand_rounds_leave_nothing_behind)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
