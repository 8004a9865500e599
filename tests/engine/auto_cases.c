// SPDX-License-Identifier: ISC
// When `auto` takes a GPU, and when it gives it back.
#include "engine/fake.h"

#include "support/wait.h"

#include <string.h>

enum { TAPS = 12000, MOST_INSTANCES = 64 };

static bool is_on_gpu(Stream *stream) {
  return stream_stats(stream).backend != PINFOLD_BACKEND_CPU;
}

static bool is_on_cpu(Stream *stream) {
  return !is_on_gpu(stream);
}

static void expect_card_released(void) {
  const double deadline = test_now() + 30;
  while (fake_gpu()->contexts > 0 && test_pause_before(deadline)) {
  }
  check(fake_gpu()->contexts == 0, "the card was not released");
}

static void the_process_moves_together(void) {
  if (!case_can_run()) {
    return;
  }
  suite.settings = (PinfoldSettings){0};
  static Stream others[MOST_INSTANCES];
  Matrix hall = matrix_dense(2, 2, 10 * RATE, suite.seed);
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed + 1);
  Stream stream = stream_of(&matrix, 64);
  uint32_t count = 0;
  for (; count < MOST_INSTANCES && (count == 0 || is_on_cpu(&others[count - 1])); ++count) {
    check(on_real_gpu() || !fake_gpu_is_loaded(), "the module was loaded for %u halls", count);
    stream_play(&stream, 640);
    others[count] = stream_of(&hall, 64);
  }
  check(count > 4 && count < MOST_INSTANCES, "a GPU was taken for %u halls", count);
  stream_play_until(&stream, is_on_gpu, "the move to the GPU");
  stream_play(&stream, TAPS);
  check(stream_stats(&stream).backend == PINFOLD_BACKEND_CUFFT, "%s", stream_plan(&stream).reason);
  while (count > 1) {
    stream_free(&others[--count]);
  }
  stream_play_until(&stream, is_on_cpu, "the move back to the CPU");
  stream_play(&stream, TAPS);
  if (!on_real_gpu()) {
    expect_card_released(); // Although the last hall has had no call.
  }
  expect_exact_from(&stream, &matrix, 0);
  stream_free(&others[0]);
  stream_free(&stream);
  matrix_free(&matrix);
  matrix_free(&hall);
}

static void a_guessed_block_takes_no_gpu(void) {
  suite.settings = (PinfoldSettings){0};
  Matrix matrix = matrix_dense(40, 40, 1000, suite.seed);
  Stream stream = stream_new(&matrix, 64);
  stream.settings.block = 0;
  stream_load(&stream, &matrix);
  expect_on_cpu(&stream, PINFOLD_HEALTH_OK, "small");
  check(!fake_gpu_is_loaded(), "the module was loaded");
  pinfold_set_block(stream.engine, 64);
  stream_play_until(&stream, is_on_gpu, "the move to the GPU");
  stream_free(&stream);
  matrix_free(&matrix);
}

static void a_slow_card_admits_less(void) {
  fake_gpu()->memory_rate = 1e9;
  fake_gpu()->hollow = true;
  Matrix matrix = matrix_dense(2, 2, 10 * RATE, suite.seed);
  static Stream streams[MOST_INSTANCES];
  PinfoldError why = {""};
  uint32_t count = 0;
  double load = 0;
  for (PinfoldStatus status = PINFOLD_OK; !status && count < MOST_INSTANCES; ++count) {
    streams[count] = stream_new(&matrix, 64);
    status = pinfold_load(streams[count].engine, matrix.filter, &streams[count].settings, &why);
    load += stream_plan(&streams[count]).gpu_load;
  }
  check(strstr(why.message, "cannot carry") && load > 0.5 && load < 1,
        "%u instances were loaded, for %g of the card: %s", count, load, why.message);
  while (count > 0) {
    stream_free(&streams[--count]);
  }
  matrix_free(&matrix);
}

static void a_context_of_the_hosts_is_shared(void) {
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  for (int shares = 0; shares <= 1; ++shares) {
    fake_gpu()->host_uses_cuda = shares;
    Stream stream = stream_of(&matrix, 64);
    check(fake_gpu()->contexts == !shares, "%d contexts were made", fake_gpu()->contexts);
    stream_free(&stream);
    check(fake_gpu()->contexts == 0, "%d contexts are left", fake_gpu()->contexts);
  }
  matrix_free(&matrix);
}

const Case auto_cases[] = {
    {"auto/crowd", the_process_moves_together, CASE_GPU | CASE_ALONE | CASE_ONCE},
    {"auto/unknown-block", a_guessed_block_takes_no_gpu, CASE_FAKE_GPU | CASE_ONCE},
    {"auto/slow-card", a_slow_card_admits_less, CASE_FAKE_GPU | CASE_ONCE},
    {"auto/contexts", a_context_of_the_hosts_is_shared, CASE_FAKE_GPU | CASE_ONCE | CASE_SMALL},
    {0},
};
