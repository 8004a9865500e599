// SPDX-License-Identifier: ISC
// Where a filter goes when it is loaded: a GPU that is missing, unfit, full or shared, and `auto`.
#include "engine/fade.h"
#include "engine/fake.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TAPS = 5000, FADE = RATE / 50 };

// A back end that was named fails, or with `fallback` gives way to the CPU. Both say why.
static void expect_unusable(const char *words) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_new(&matrix, 64);
  PinfoldError why = {""};
  check(pinfold_load(stream.engine, matrix.filter, &stream.settings, &why) != PINFOLD_OK &&
            strstr(why.message, words),
        "a load should fail because of \"%s\", but says \"%s\"", words, why.message);
  stream.settings.fallback = true;
  stream_load(&stream, &matrix);
  expect_on_cpu(&stream, PINFOLD_HEALTH_FALLBACK, words);
  stream_play(&stream, 2 * TAPS);
  expect_exact_from(&stream, &matrix, 0);
  stream_free(&stream);
  matrix_free(&matrix);
}

// The devices are listed once in a process, so each kind of card has its own.
static void with_card(void (*try_card)(int kind), int kind) {
  const pid_t child = case_fork();
  if (child == 0) {
    try_card(kind);
    _exit(EXIT_SUCCESS);
  }
  int status = -1;
  waitpid(child, &status, 0);
  check(status == 0, "card %d ended its process with status %#x", kind, (unsigned)status);
}

enum { OLD_DRIVER, OLD_CARD, NO_MAPPING, NO_ADDRESSING, NO_POOLS, NO_SUCH_CARD, NO_CUFFT };

static void try_unusable_card(int kind) {
  static const char *const words[] = {"driver is for CUDA 11.8",
                                      "7.5",
                                      "map host memory",
                                      "unified addressing",
                                      "memory pools",
                                      "GPU 3",
                                      "cuFFT"};
  FakeGpu *gpu = fake_gpu();
  gpu->driver_version = kind == OLD_DRIVER ? 11080 : gpu->driver_version;
  gpu->device.capability = kind == OLD_CARD ? 61 : 90;
  gpu->device.maps_host_memory = kind != NO_MAPPING;
  gpu->device.unified_addressing = kind != NO_ADDRESSING;
  gpu->device.lacks_memory_pools = kind == NO_POOLS;
  gpu->device.has_cufft = kind != NO_CUFFT;
  suite.settings.device = kind == NO_SUCH_CARD ? 3 : 0;
  expect_unusable(words[kind]);
}

static void unusable_gpus(void) {
  for (int kind = 0; kind < NO_CUFFT + (suite.settings.backend == PINFOLD_BACKEND_CUFFT); ++kind) {
    with_card(try_unusable_card, kind);
  }
}

static void refused_stages(void) {
  fake_gpu()->out_of_memory = true;
  expect_unusable("out of memory");
  expect_fake_gpu_left_clean();
  fake_gpu()->condition = FAKE_CRASHED;
  expect_unusable(FAKE_CRASHED_TEXT);
  check(fake_gpu()->stages() == 0, "a stage was left");
}

static void missing_module(void) {
  setenv("PINFOLD_GPU_MODULE", "/nonexistent/pinfold-cuda.so", 1);
  expect_unusable("/nonexistent/pinfold-cuda.so");
  setenv("PINFOLD_GPU_MODULE", "libm.so.6", 1);
  expect_unusable("libm.so.6");
}

static void small_filters_that_do_not_fit(void) {
  Matrix from = matrix_dense(2, 2, TAPS, suite.seed);
  Matrix to = matrix_dense(2, 2, TAPS, suite.seed + 1);
  Stream stream = stream_of(&from, 64);
  stream_play(&stream, TAPS);
  fake_gpu()->room = fake_gpu()->device_bytes;
  check(!stream_load_while_playing(&stream, &to), "the load failed");
  stream_play(&stream, TAPS);
  expect_linear_fade(&stream, &from, &to, TAPS, FADE);
  expect_healthy(&stream);
  stream_free(&stream);
  matrix_free(&from);
  matrix_free(&to);
}

static void large_filters_that_do_not_fit(void) {
  Matrix from = matrix_heavy(0, 1, 1);
  Matrix to = matrix_heavy(0, 1, -1);
  Stream stream = stream_of(&from, 256);
  stream_play(&stream, 1024);
  fake_gpu()->room = fake_gpu()->device_bytes;
  check(!stream_load_while_playing(&stream, &to), "the load failed");
  stream_play(&stream, 1024);
  Row row = stream_row(&stream, &to, 0);
  expect_exact_from(&row.stream, &row.matrix, stream.done - 1024);
  expect_smooth_gain(&row.stream, &row.matrix, -1, 1, 1.0 / FADE);
  row_free(&row);
  expect_healthy(&stream);
  stream_free(&stream);
  matrix_free(&from);
  matrix_free(&to);
}

static void no_room_keeps_the_sound(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Matrix other = matrix_dense(2, 2, TAPS, suite.seed + 1);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, TAPS);
  fake_gpu()->out_of_memory = true;
  check(stream_load_while_playing(&stream, &other) == PINFOLD_NO_MEMORY, "the load did not fail");
  stream_play(&stream, TAPS);
  expect_exact_from(&stream, &matrix, 0);
  stream_free(&stream);
  matrix_free(&matrix);
  matrix_free(&other);
}

static PinfoldBackend other_executor(void) {
  return suite.settings.backend == PINFOLD_BACKEND_CUFFT ? PINFOLD_BACKEND_RESIDENT
                                                         : PINFOLD_BACKEND_CUFFT;
}

static void one_executor_at_a_time(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream first = stream_new(&matrix, 64);
  first.settings.backend = other_executor();
  stream_load(&first, &matrix);
  stream_play(&first, TAPS);

  Stream later = stream_of(&matrix, 64);
  later.settings.backend = other_executor();
  stream_play(&later, 2 * TAPS);
  expect_exact(&later, &matrix);
  stream_free(&later);

  // On its own again, the first may change.
  first.settings.backend = suite.settings.backend;
  check(!stream_load_while_playing(&first, &matrix), "the change of executor failed");
  stream_play(&first, TAPS);
  finish_exact(&first, &matrix);
}

static void small_load_leaves_cuda_alone(void) {
  suite.settings = (PinfoldSettings){0};
  Matrix cabinet = matrix_dense(1, 1, 2400, suite.seed);
  Stream stream = stream_of(&cabinet, 64);
  stream_play(&stream, TAPS);
  expect_on_cpu(&stream, PINFOLD_HEALTH_OK, "small");
  check(!fake_gpu_is_loaded(), "the GPU module was loaded");
  stream_free(&stream);
  matrix_free(&cabinet);
}

static void expect_auto(const Matrix *matrix, PinfoldBackend backend, const char *words) {
  static PinfoldDevice devices[PINFOLD_MAX_DEVICES];
  uint32_t count = 0;
  PinfoldPlan plan = {0};
  check(!pinfold_plan(matrix->filter, NULL, &plan, NULL) && plan.backend == backend &&
            plan.latency == 0 && plan.block == 64 && strstr(plan.reason, words),
        "auto should pick %s because of \"%s\", but: %s", pinfold_backend_name(backend), words,
        plan.reason);
  if (!pinfold_devices(devices, &count, NULL) && fake_gpu()->stages() == 0) {
    check(devices[0].choice == backend, "pinfold_devices says: %s", devices[0].reason);
  }
}

enum { HEADLESS, WATCHDOG, DISPLAY, DISPLAY_NO_CUFFT, NO_DRIVER, CARD_KINDS };

static void try_auto_on_card(int kind) {
  static const struct {
    PinfoldBackend backend;
    const char *words;
  } expected[] = {{PINFOLD_BACKEND_RESIDENT, "no display"},
                  {PINFOLD_BACKEND_CUFFT, "watchdog"},
                  {PINFOLD_BACKEND_CUFFT, "display"},
                  {PINFOLD_BACKEND_CPU, "cuFFT"},
                  {PINFOLD_BACKEND_CPU, "no NVIDIA driver"}};
  FakeGpu *gpu = fake_gpu();
  gpu->device.watchdog = kind == WATCHDOG;
  gpu->device.display = kind == DISPLAY || kind == DISPLAY_NO_CUFFT;
  gpu->device.has_cufft = kind != DISPLAY_NO_CUFFT;
  gpu->driver_version = kind == NO_DRIVER ? 0 : gpu->driver_version;
  Matrix heavy = matrix_heavy(0, 1, 1);
  expect_auto(&heavy, expected[kind].backend, expected[kind].words);
  if (kind == DISPLAY) {
    // Not even to join an instance that asked for it.
    suite.settings.backend = PINFOLD_BACKEND_RESIDENT;
    Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
    Stream resident = stream_of(&matrix, 64);
    expect_auto(&heavy, PINFOLD_BACKEND_CPU, "display");
    stream_free(&resident);
    matrix_free(&matrix);
  }
  matrix_free(&heavy);
}

static void auto_suits_the_device(void) {
  for (int kind = 0; kind < CARD_KINDS; ++kind) {
    with_card(try_auto_on_card, kind);
  }
}

const Case choice_cases[] = {
    {"choice/unusable-gpu", unusable_gpus, CASE_FAKE_GPU | CASE_ONCE},
    {"choice/refused-stage", refused_stages, CASE_FAKE_GPU},
    {"choice/missing-module", missing_module, CASE_FAKE_GPU | CASE_ONCE},
    {"choice/two-small-do-not-fit", small_filters_that_do_not_fit, CASE_FAKE_GPU | CASE_SMALL},
    {"choice/two-large-do-not-fit", large_filters_that_do_not_fit, CASE_FAKE_GPU | CASE_ONCE},
    {"choice/no-room", no_room_keeps_the_sound, CASE_FAKE_GPU},
    {"choice/one-executor", one_executor_at_a_time, CASE_GPU | CASE_ONCE},
    {"choice/small-load", small_load_leaves_cuda_alone, CASE_FAKE_GPU | CASE_ONCE},
    {"choice/auto", auto_suits_the_device, CASE_FAKE_GPU | CASE_ONCE},
    {0},
};
