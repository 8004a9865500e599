// SPDX-License-Identifier: ISC
// Where a filter goes when it is loaded: a GPU that is missing, unfit, full or shared, and `auto`.
#include "engine/crew.h"
#include "engine/fade.h"
#include "engine/fake.h"

#include <stdlib.h>
#include <string.h>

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

static void unusable_gpus(void) {
  FakeGpu *gpu = fake_gpu();
  const PinfoldDevice good = gpu->device;
  gpu->absent = "the NVIDIA driver is too old";
  expect_unusable("too old");
  gpu->absent = NULL;
  gpu->device.capability = 61;
  expect_unusable("7.5");
  gpu->device = good;
  gpu->device.maps_host_memory = false;
  expect_unusable("map host memory");
  gpu->device = good;
  gpu->device.unified_addressing = false;
  expect_unusable("unified addressing");
  gpu->device = good;
  if (suite.settings.backend == PINFOLD_BACKEND_CUFFT) {
    gpu->device.has_cufft = false;
    expect_unusable("cuFFT");
  }
  suite.settings.device = 3;
  expect_unusable("GPU 3");
}

static void refused_stages(void) {
  static const PinfoldStatus refusals[] = {PINFOLD_NO_MEMORY, PINFOLD_DEVICE_FAILED,
                                           PINFOLD_UNAVAILABLE, PINFOLD_BUSY};
  for (size_t i = 0; i < 2 * sizeof refusals / sizeof *refusals; ++i) {
    fake_gpu()->refuses_late = i % 2;
    fake_gpu_refuse(refusals[i / 2], "pinned memory is short");
    expect_unusable("pinned memory is short");
    check(fake_gpu()->stages == 0, "a stage was left after status %d", (int)refusals[i / 2]);
  }
}

static void missing_module(void) {
  setenv("PINFOLD_GPU_MODULE", "/nonexistent/pinfold-cuda.so", 1);
  expect_unusable("/nonexistent/pinfold-cuda.so");
  setenv("PINFOLD_GPU_MODULE", "libm.so.6", 1);
  expect_unusable("libm.so.6");
}

typedef struct {
  Stream *stream;
  const Matrix *matrix;
  PinfoldStatus status;
} Request;

static void load_request(Crew *crew, uint32_t member) {
  (void)member;
  Request *request = crew->context;
  request->status =
      pinfold_load(request->stream->engine, request->matrix->filter, &suite.settings, NULL);
}

static PinfoldStatus load_while_playing(Stream *stream, const Matrix *matrix) {
  Request request = {stream, matrix, PINFOLD_OK};
  Crew crew;
  crew_start(&crew, 1, load_request, &request);
  stream->paced = true;
  while (crew.working) {
    stream_play(stream, stream->call);
  }
  crew_join(&crew);
  stream->paced = false;
  stream_settle(stream);
  return request.status;
}

static void small_filters_that_do_not_fit(void) {
  fake_gpu()->most_stages = 1;
  Matrix from = matrix_dense(2, 2, TAPS, suite.seed);
  Matrix to = matrix_dense(2, 2, TAPS, suite.seed + 1);
  Stream stream = stream_of(&from, 64);
  stream_play(&stream, TAPS);
  check(!load_while_playing(&stream, &to), "the load failed");
  stream_play(&stream, TAPS);
  expect_linear_fade(&stream, &from, &to, TAPS, FADE);
  expect_healthy(&stream);
  stream_free(&stream);
  matrix_free(&from);
  matrix_free(&to);
}

static void large_filters_that_do_not_fit(void) {
  fake_gpu()->most_stages = 1;
  Matrix from = matrix_heavy(0, 1, 1);
  Matrix to = matrix_heavy(0, 1, -1);
  Stream stream = stream_of(&from, 256);
  stream_play(&stream, 1024);
  check(!load_while_playing(&stream, &to), "the load failed");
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
  fake_gpu()->most_stages = 0;
  check(load_while_playing(&stream, &other) == PINFOLD_NO_MEMORY, "the load did not fail");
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
  check(!load_while_playing(&first, &matrix), "the change of executor failed");
  first.settings.backend = suite.settings.backend;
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
  if (!pinfold_devices(devices, &count, NULL) && fake_gpu()->stages == 0) {
    check(devices[0].choice == backend, "pinfold_devices says: %s", devices[0].reason);
  }
}

static void auto_suits_the_device(void) {
  FakeGpu *gpu = fake_gpu();
  Matrix heavy = matrix_heavy(0, 1, 1);
  expect_auto(&heavy, PINFOLD_BACKEND_RESIDENT, "no display");
  gpu->device.watchdog = true;
  expect_auto(&heavy, PINFOLD_BACKEND_CUFFT, "watchdog");
  gpu->device.watchdog = false;
  gpu->device.display = true;
  expect_auto(&heavy, PINFOLD_BACKEND_CUFFT, "display");

  // Not even to join an instance that asked for it.
  suite.settings.backend = PINFOLD_BACKEND_RESIDENT;
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream resident = stream_of(&matrix, 64);
  expect_auto(&heavy, PINFOLD_BACKEND_CPU, "display");
  stream_free(&resident);
  matrix_free(&matrix);

  gpu->device.has_cufft = false;
  expect_auto(&heavy, PINFOLD_BACKEND_CPU, "cuFFT");
  gpu->absent = "no driver";
  expect_auto(&heavy, PINFOLD_BACKEND_CPU, "no driver");
  matrix_free(&heavy);
}

const Case choice_cases[] = {
    {"choice/unusable-gpu", unusable_gpus, CASE_FAKE_GPU},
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
