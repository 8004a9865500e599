// SPDX-License-Identifier: ISC
// A forked child makes and runs engines, whatever its parent was doing. Its checks end it with a
// message, and an alarm ends one that hangs.
#include "motion/sofa_files.h"
#include "support/support.h"

#include <pinfold/pinfold.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RATE = 48000, TAPS = 12000, FRAMES = 16384, BLOCK = 64, PATIENCE_SECONDS = 50 };

#define CHECK(condition) check(condition, #condition)

static TestAudio input, room;
static TestReference expected;
static PinfoldFilter *filter;
static const char *room_file, *slow_file, *sofa_file;

static void check(bool holds, const char *condition) {
  if (!holds) {
    print_error("not so: %s\n", condition);
    _exit(EXIT_FAILURE);
  }
}

static void in_child(void (*run)(void *), void *argument) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(PATIENCE_SECONDS);
    run(argument);
    _exit(EXIT_SUCCESS);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK(!WIFSIGNALED(status));
  CHECK(status == 0);
}

static PinfoldEngine *start(PinfoldFilter *loaded, PinfoldSettings settings) {
  PinfoldEngine *engine;
  CHECK(!pinfold_engine_new(1, 1, RATE, &engine, NULL));
  CHECK(!pinfold_load(engine, loaded, &settings, NULL));
  return engine;
}

static bool sounds_right(PinfoldEngine *engine) {
  float out[FRAMES];
  pinfold_reset(engine);
  for (size_t at = 0; at < FRAMES; at += BLOCK)
    pinfold_process(engine, (const float *[]){input.samples[0] + at}, (float *[]){out + at}, BLOCK);
  return test_error_db(out, expected.samples[0], FRAMES) < -120;
}

static void run_engine(void *loaded) {
  PinfoldEngine *engine = start(loaded, (PinfoldSettings){.backend = PINFOLD_BACKEND_CPU});
  CHECK(sounds_right(engine));
  pinfold_engine_free(engine);
}

static PinfoldIr *read_file(const char *file, uint64_t memory_limit) {
  PinfoldIr *ir;
  const PinfoldIrOptions options = {
      .files = &file, .file_count = 1, .inputs = 1, .rate = RATE, .memory_limit = memory_limit};
  CHECK(!pinfold_ir_load(&options, &ir, NULL));
  return ir;
}

static void read_files(void *unused) {
  (void)unused;
  pinfold_ir_free(read_file(slow_file, 0));
  if (sofa_file)
    pinfold_ir_free(read_file(sofa_file, 0));
}

static bool is_served(PinfoldPlayer *player) {
  const double deadline = test_now() + PATIENCE_SECONDS;
  while (pinfold_player_busy(player) && test_pause_before(deadline))
    continue;
  return !pinfold_player_busy(player);
}

static PinfoldPlayer *start_player(void) {
  const PinfoldPlayerSetup setup = {.inputs = 1, .outputs = 1, .rate = RATE, .own_thread = true};
  PinfoldPlayer *player;
  CHECK(!pinfold_player_new(&setup, &player, NULL));
  CHECK(pinfold_player_set_file(player, 0, room_file) && is_served(player));
  return player;
}

/// Only workers finish the jobs of a live stream, and only maintenance makes a new plan.
static void check_own_threads(void) {
  PinfoldEngine *engine =
      start(filter, (PinfoldSettings){.backend = PINFOLD_BACKEND_CPU, .late = PINFOLD_LATE_DROP});
  const double deadline = test_now() + PATIENCE_SECONDS;
  float out[BLOCK];
  PinfoldStats stats = {0};
  for (size_t on_time = 0; on_time < 16 && test_pause_before(deadline);) {
    const uint64_t misses = stats.misses;
    pinfold_process(engine, (const float *[]){input.samples[0]}, (float *[]){out}, BLOCK);
    pinfold_stats(engine, &stats);
    on_time = stats.misses == misses ? on_time + 1 : 0;
  }
  pinfold_set_block(engine, 4096);
  while (stats.plans < 2 && test_pause_before(deadline))
    pinfold_stats(engine, &stats);
  CHECK(test_now() < deadline);
  pinfold_engine_free(engine);
}

typedef struct {
  PinfoldEngine *unused, *used;
  PinfoldPlayer *player;
} Heirlooms;

static void inherit(void *argument) {
  const Heirlooms *old = argument;
  PinfoldError why;
  CHECK(pinfold_load(old->used, filter, NULL, &why) == PINFOLD_UNAVAILABLE);
  CHECK(strstr(why.message, "forked"));
  CHECK(sounds_right(old->unused));
  PinfoldStats stats;
  const bool is_right = sounds_right(old->used);
  pinfold_stats(old->used, &stats);
  CHECK(is_right == (stats.misses == 0));

  PinfoldPlayer *player = start_player();
  pinfold_engine_free(old->used);
  pinfold_player_free(old->player);
  check_own_threads();
  in_child(run_engine, filter);
  CHECK(sounds_right(pinfold_player_engine(player)));
  pinfold_player_free(player);
  run_engine(filter);
}

static void child_of_a_user(void **state) {
  (void)state;
  const PinfoldSettings settings = {.backend = PINFOLD_BACKEND_CPU};
  Heirlooms old = {start(filter, settings), start(filter, settings), start_player()};
  assert_true(sounds_right(old.used));
  in_child(inherit, &old);
  assert_true(sounds_right(old.used));
  pinfold_engine_free(old.unused);
  pinfold_engine_free(old.used);
  pinfold_player_free(old.player);
}

static atomic_bool is_over;
static PinfoldFilter *on_demand; ///< It reads its file, under a lock of its own.
static PinfoldEngine *running;

static void *keep_reading(void *unused) {
  while (!is_over)
    read_files(unused);
  return NULL;
}

static void *keep_starting(void *unused) {
  while (!is_over)
    pinfold_engine_free(start(on_demand, (PinfoldSettings){.backend = PINFOLD_BACKEND_CPU}));
  return unused;
}

static void *keep_playing(void *unused) {
  while (!is_over)
    CHECK(sounds_right(running));
  return unused;
}

static void do_all(void *unused) {
  PinfoldPlan plan;
  pinfold_current_plan(running, &plan);
  (void)sounds_right(running);
  read_files(unused);
  run_engine(on_demand);
  pinfold_engine_free(running);
}

static void child_of_a_busy_parent(void **state) {
  (void)state;
#ifdef __SANITIZE_ADDRESS__
  return; // Its own allocator does not survive a fork beside other threads.
#endif
#ifdef HAS_SOFA
  sofa_file = SOFA(.m = 1);
#endif
  PinfoldIr *ir = read_file(room_file, 1);
  assert_false(ir->in_memory);
  on_demand = ir->filter;
  running = start(filter, (PinfoldSettings){.backend = PINFOLD_BACKEND_CPU});
  void *(*const jobs[])(void *) = {keep_reading, keep_reading, keep_starting, keep_playing};
  pthread_t threads[4];
  for (size_t t = 0; t < 4; t++)
    assert_int_equal(pthread_create(&threads[t], NULL, jobs[t], NULL), 0);
  for (int round = 0; round < 20; round++)
    in_child(do_all, NULL);
  is_over = true;
  for (size_t t = 0; t < 4; t++)
    pthread_join(threads[t], NULL);
  pinfold_engine_free(running);
  pinfold_ir_free(ir);
}

static const PinfoldSettings on_gpu = {.backend = PINFOLD_BACKEND_CUFFT, .fallback = true};

static void take_gpu(void *unused) {
  (void)unused;
  PinfoldEngine *engine = start(filter, on_gpu);
  PinfoldPlan plan;
  pinfold_current_plan(engine, &plan);
  CHECK(plan.backend == PINFOLD_BACKEND_CUFFT && sounds_right(engine));
}

static void leave_gpu(void *inherited) {
  PinfoldStats stats;
  CHECK(!sounds_right(inherited));
  pinfold_stats(inherited, &stats);
  CHECK(stats.misses == FRAMES / BLOCK);
  pinfold_engine_free(inherited);

  PinfoldEngine *engine = start(filter, on_gpu);
  PinfoldPlan plan;
  pinfold_current_plan(engine, &plan);
  CHECK(plan.backend == PINFOLD_BACKEND_CPU && strstr(plan.reason, "forked"));
  CHECK(sounds_right(engine));
  PinfoldError why;
  const PinfoldSettings named = {.backend = PINFOLD_BACKEND_RESIDENT};
  CHECK(pinfold_load(engine, filter, &named, &why) && strstr(why.message, "forked"));
  pinfold_engine_free(engine);
}

static void gpu_belongs_to_whoever_starts_it(void **state) {
  (void)state;
  if (!getenv("PINFOLD_GPU_MODULE"))
    skip_because("the fake GPU needs the CUDA toolkit");
  in_child(take_gpu, NULL);
  PinfoldEngine *engine = start(filter, on_gpu);
  assert_true(sounds_right(engine));
  in_child(leave_gpu, engine);
  assert_true(sounds_right(engine));
  pinfold_engine_free(engine);
}

/// The plugin brings the shared library, beside the copy in this program.
static void fork_after_a_plugin_has_gone(void **state) {
  (void)state;
  void *plugin = dlopen(getenv("PINFOLD_LADSPA"), RTLD_NOW | RTLD_LOCAL);
  assert_non_null(plugin);
  assert_int_equal(dlclose(plugin), 0);
  in_child(run_engine, filter);
}

int main(void) {
  input = test_audio_noise(1, FRAMES, RATE, 1);
  room = test_audio_ir(1, TAPS, RATE, 20, 2);
  expected = test_reference_in_layout(&input, &room, "auto");
  test_audio_write(&room, room_file = test_scratch("room.wav"));
  TestAudio slow = test_audio_ir(1, 500, 44100, 20, 3);
  test_audio_write(&slow, slow_file = test_scratch("slow.wav"));
  test_audio_free(&slow);
  CHECK(!pinfold_filter_new(1, 1, RATE, &filter, NULL));
  CHECK(!pinfold_filter_set_path(filter, 0, 0, room.samples[0], TAPS, NULL));
  const struct CMUnitTest tests[] = {cmocka_unit_test(child_of_a_user),
                                     cmocka_unit_test(child_of_a_busy_parent),
                                     cmocka_unit_test(fork_after_a_plugin_has_gone),
                                     cmocka_unit_test(gpu_belongs_to_whoever_starts_it)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
