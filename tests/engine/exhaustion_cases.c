// SPDX-License-Identifier: ISC
// test-engine-exhaustion: the same runner, on a copy of the library in which each allocation and
// each new thread fails in turn.
#include "engine/fake.h"

#include "support/files.h"
#include "support/scarcity.h"

enum { TAPS = 3500 };

static void fail_each_in_turn(void (*attempt)(const Matrix *matrix, long count)) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  long count = 0;
  do {
    attempt(&matrix, count++);
  } while (test_stop_failing());
  check(count > 5, "there were only %ld allocations", count);
  check(!on_gpu() || fake_gpu()->stages() == 0, "a stage was left");
  matrix_free(&matrix);
}

static bool succeeded(PinfoldStatus status, const PinfoldError *why) {
  check(status == PINFOLD_OK || (status == PINFOLD_NO_MEMORY && why->message[0]),
        "status %d: \"%s\"", (int)status, why->message);
  return status == PINFOLD_OK;
}

static void make_objects(const Matrix *matrix, long count) {
  PinfoldError why = {""};
  PinfoldEngine *engine = NULL;
  PinfoldFilter *filter = NULL;
  PinfoldFilter *dry = NULL;
  test_fail_after(count);
  if (succeeded(pinfold_engine_new(2, 2, RATE, &engine, &why), &why) &&
      succeeded(pinfold_filter_new_dry(2, 2, RATE, &dry, &why), &why) &&
      succeeded(pinfold_filter_new(2, 2, RATE, &filter, &why), &why) &&
      succeeded(pinfold_filter_set_path(filter, 0, 1, matrix->paths[0].taps, TAPS, &why), &why) &&
      succeeded(pinfold_filter_share_path(filter, 1, 0, 0, 1, &why), &why)) {
    succeeded(pinfold_load(engine, filter, &suite.settings, &why), &why);
  }
  pinfold_engine_free(engine);
  pinfold_filter_unref(filter);
  pinfold_filter_unref(dry);
}

static void swap_and_change_period(const Matrix *matrix, long count) {
  PinfoldError why = {""};
  Stream stream = stream_of(matrix, 64);
  stream_play(&stream, 1000);
  test_fail_after(count);
  succeeded(pinfold_load(stream.engine, matrix->filter, &stream.settings, &why), &why);
  pinfold_set_block(stream.engine, stream.call = 256);
  stream.paced = true;
  stream_play(&stream, 512);
  stream.paced = false;
  stream_play(&stream, TAPS);
  expect_exact(&stream, matrix);
  stream_free(&stream);
}

// Silence is all that can be had where the CPU's plan cannot be made, but it must be said.
static void rescue(const Matrix *matrix, long count) {
  Stream stream = stream_of(matrix, 64);
  stream_play(&stream, 1000);
  test_fail_after(count);
  fake_gpu()->condition = FAKE_LOST;
  stream_play(&stream, TAPS);
  const bool muted = stream_stats(&stream).health == PINFOLD_HEALTH_MUTED;
  expect_on_cpu(&stream, muted ? PINFOLD_HEALTH_MUTED : PINFOLD_HEALTH_FALLBACK, "was lost");
  if (muted) {
    expect_silence_from(&stream, stream.done - 100);
  } else {
    expect_exact_from(&stream, matrix, 0);
  }
  fake_gpu()->condition = FAKE_WELL;
  stream_free(&stream);
}

static void play_file(const Matrix *matrix, long count) {
  (void)matrix;
  const char *file = test_scratch("ir.wav");
  if (count == 0) {
    TestAudio ir = test_audio_ir(2, TAPS, 44100, 30, suite.seed);
    test_audio_write(&ir, file);
    test_audio_free(&ir);
  }
  const PinfoldPlayerSetup setup = {2, 2, RATE, suite.settings, .own_thread = true};
  const PinfoldRequest request = {.options = {.files = &file, .file_count = 1}};
  PinfoldError why = {""};
  PinfoldPlayer *player = NULL;
  PinfoldReport *report = NULL;
  test_fail_after(count);
  if (succeeded(pinfold_player_new(&setup, &player, &why), &why) &&
      succeeded(pinfold_player_request(player, &request, &why), &why)) {
    float block[64] = {1};
    succeeded(pinfold_player_work(player, &why), &why);
    pinfold_player_process(player, (const float *[]){block, block}, (float *[]){block, NULL}, 64);
    pinfold_player_step(player, 1);
    succeeded(pinfold_player_work(player, &why), &why);
    succeeded(pinfold_player_report(player, &report, &why), &why);
  }
  pinfold_report_free(report);
  pinfold_player_free(player);
}

static void while_making(void) {
  fail_each_in_turn(make_objects);
}

static void while_swapping(void) {
  fail_each_in_turn(swap_and_change_period);
}

static void while_rescuing(void) {
  fail_each_in_turn(rescue);
}

static void in_the_player(void) {
  fail_each_in_turn(play_file);
}

static const Case cases[] = {
    {"exhaustion/making", while_making, 0},
    {"exhaustion/swapping", while_swapping, CASE_ONCE},
    {"exhaustion/rescuing", while_rescuing, CASE_FAKE_GPU | CASE_ONCE},
    {"exhaustion/player", in_the_player, CASE_CPU | CASE_ONCE},
    {0},
};

const Case *const case_tables[] = {cases, NULL};
