// SPDX-License-Identifier: ISC
// Changing the filter of a running stream.
#include "engine/fade.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TAPS = 7000, FADE = RATE / 50 };

static void swap_between(Matrix from, Matrix to, uint32_t call, float fade_ms) {
  Stream stream = stream_of(&from, 64);
  stream.call = call;
  stream_play(&stream, 2 * TAPS + 11);
  const size_t asked = stream.done;
  stream.settings.fade_ms = fade_ms;
  stream_load(&stream, &to);
  check(stream_stats(&stream).settling, "a filter that waits is not reported as settling");
  stream_settle(&stream);
  stream_play(&stream, TAPS + 1000);
  expect_linear_fade(&stream, &from, &to, asked,
                     fade_ms > 0 ? (size_t)fade_ms * RATE / 1000 : FADE);
  expect_healthy(&stream);
  stream_free(&stream);
  matrix_free(&from);
  matrix_free(&to);
}

static void fades_with_the_whole_tail(void) {
  swap_between(matrix_dense(2, 2, TAPS, suite.seed), matrix_dense(2, 2, TAPS, suite.seed + 1), 64,
               0);
}

static void fades_to_another_shape(void) {
  Matrix sparse = matrix_new(2, 3, RATE);
  matrix_add_noise(&sparse, 0, 2, TAPS, suite.seed);
  swap_between(sparse, matrix_dense(2, 3, TAPS / 3, suite.seed), CHANGING, 50);
}

static void fades_to_the_opposite_sign(void) {
  swap_between(matrix_gain(1), matrix_gain(-1), 37, 5);
}

// The history is shorter than the new filter, so the input starts within the old one's length.
static void fades_to_a_longer_filter(void) {
  Matrix shorter = matrix_dense(2, 2, TAPS, suite.seed);
  Matrix longer = matrix_dense(2, 2, 12 * TAPS, suite.seed + 1);
  Stream stream = stream_of(&shorter, 128);
  stream_rest(&stream, 3 * TAPS);
  stream_play(&stream, TAPS);
  const size_t asked = stream.done;
  stream_load(&stream, &longer);
  stream_settle(&stream);
  stream_play(&stream, 13 * TAPS);
  expect_linear_fade(&stream, &shorter, &longer, asked, FADE);
  stream_free(&stream);
  matrix_free(&shorter);
  matrix_free(&longer);
}

// As with a predelay, or a linear-phase filter: all that sounds lies beyond the old filter's end.
static void fades_to_a_later_peak(void) {
  Matrix now = matrix_gain(1);
  Matrix later = matrix_delay(RATE / 2);
  Stream stream = stream_of(&now, 256);
  stream_play(&stream, RATE);
  stream_load(&stream, &now); // The history also outlasts filters that have no use for it.
  stream_settle(&stream);
  const size_t asked = stream.done;
  stream_load(&stream, &later);
  stream_settle(&stream);
  stream_play(&stream, RATE);
  expect_linear_fade(&stream, &now, &later, asked, FADE);
  stream_free(&stream);
  matrix_free(&now);
  matrix_free(&later);
}

static void peak_beyond_the_history_fades_in(void) {
  Matrix quiet = matrix_gain(1e-6f);
  Matrix later = matrix_delay(RATE + RATE / 4);
  Stream stream = stream_of(&quiet, 256);
  stream_play(&stream, 2 * RATE);
  stream_load(&stream, &later);
  const size_t whole = stream.done + RATE;
  stream_play(&stream, RATE + TAPS);
  expect_smooth_gain(&stream, &later, 0, 1, 1.0 / FADE);
  expect_exact_from(&stream, &later, whole);
  stream_free(&stream);
  matrix_free(&quiet);
  matrix_free(&later);
}

// The history does not grow while a stream sleeps, so what lies before the sleep is older than it
// seems.
static void sound_before_a_silence_stays_gone(void) {
  Matrix now = matrix_gain(1);
  Matrix later = matrix_delay(RATE / 4);
  Stream stream = stream_of(&now, 256);
  stream_play(&stream, RATE / 2);
  stream_rest(&stream, RATE);
  stream_load(&stream, &later);
  const size_t asked = stream.done;
  stream_rest(&stream, RATE / 2);
  expect_silence_from(&stream, asked);
  stream_free(&stream);
  matrix_free(&now);
  matrix_free(&later);
}

static void fades_to_silence_and_back(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, TAPS);
  stream_load(&stream, NULL);
  stream_settle(&stream);
  stream_play(&stream, 100);
  expect_silence_from(&stream, stream.done - 100);
  stream_rest(&stream, TAPS); // Silence need not keep a history.
  stream_load(&stream, &matrix);
  stream_settle(&stream);
  const size_t back = stream.done;
  stream_play(&stream, TAPS);
  expect_exact_from(&stream, &matrix, back);
  expect_smooth_gain(&stream, &matrix, 0, 1, 1.0 / FADE);
  stream_free(&stream);
  matrix_free(&matrix);
}

static void itself_changes_nothing(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream.call = CHANGING;
  for (uint32_t round = 0; round < rounds(12, 3); ++round) {
    stream_play(&stream, test_random_size(&stream.random, 1, 2 * TAPS));
    if (stream.settings.timing != PINFOLD_TIMING_PIPELINED) {
      stream.settings.block = 32u << round % 5; // Another plan, at the same latency.
    }
    stream_load(&stream, &matrix);
  }
  stream_settle(&stream);
  stream_play(&stream, TAPS);
  finish_exact(&stream, &matrix);
}

static void between_gpu_and_cpu(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  for (uint32_t round = 0; round < 4; ++round) {
    stream_play(&stream, TAPS);
    stream.settings.backend = round % 2 ? suite.settings.backend : PINFOLD_BACKEND_CPU;
    stream_load(&stream, &matrix);
    stream_settle(&stream);
  }
  stream_play(&stream, TAPS);
  finish_exact(&stream, &matrix);
}

static void load_gain(Stream *stream, float gain) {
  Matrix matrix = matrix_gain(gain);
  stream_load(stream, &matrix);
  matrix_free(&matrix);
}

static void newest_request_wins(void) {
  Matrix first = matrix_gain(1);
  Matrix newest = matrix_gain(0.5f);
  Stream stream = stream_of(&first, 64);
  stream_play(&stream, 1000);
  load_gain(&stream, 100);
  load_gain(&stream, -100);
  stream_load(&stream, &newest);
  stream_settle(&stream);
  stream_play(&stream, 1000);
  expect_linear_fade(&stream, &first, &newest, 1000, FADE);
  stream_free(&stream);
  matrix_free(&first);
  matrix_free(&newest);
}

// As when a control is dragged: a request before every call, each for a gain of -1.
static void requests_that_never_stop(void) {
  Matrix first = matrix_gain(1);
  Matrix last = matrix_gain(-1);
  Stream stream = stream_of(&first, 256);
  stream.paced = true;
  stream_play(&stream, 1024);
  for (int request = 0; request < 40; ++request) {
    load_gain(&stream, -1);
    stream_play(&stream, 256);
  }
  expect_exact_from(&stream, &last, stream.done - 1024);
  expect_smooth_gain(&stream, &first, -1, 1, 2.0 / FADE);
  stream_free(&stream);
  matrix_free(&first);
  matrix_free(&last);
}

static PinfoldStatus read_nothing(void *context, uint32_t input, uint32_t output, size_t first,
                                  size_t count, float *taps, PinfoldError *why) {
  (void)context, (void)input, (void)output;
  memset(taps, 0, count * sizeof *taps);
  if (first + count < TAPS) {
    return PINFOLD_OK;
  }
  if (why) {
    snprintf(why->message, sizeof why->message, "the disk has gone");
  }
  return PINFOLD_IO_ERROR;
}

static void expect_refusal(Stream *stream, Matrix matrix, const char *words) {
  PinfoldError why = {""};
  const PinfoldStatus status = pinfold_load(stream->engine, matrix.filter, &stream->settings, &why);
  check(status != PINFOLD_OK && strstr(why.message, words),
        "a bad load gave status %d and \"%s\", which should name \"%s\"", (int)status, why.message,
        words);
  stream_play(stream, TAPS / 2);
  matrix_free(&matrix);
}

static void failed_load_keeps_the_sound(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, TAPS);
  expect_refusal(&stream, matrix_dense(3, 2, 10, 1), "3");
  expect_refusal(&stream, matrix_new(2, 2, 44100), "44100");
  Matrix unreadable = matrix_new(2, 2, RATE);
  pinfold_filter_set_source(unreadable.filter, &(PinfoldSource){.read = read_nothing}, NULL);
  pinfold_filter_set_sourced_path(unreadable.filter, 0, 1, TAPS, NULL);
  expect_refusal(&stream, unreadable, "the disk has gone");
  finish_exact(&stream, &matrix);
}

static void reset_ends_a_fade(void) {
  Matrix matrices[] = {matrix_dense(1, 2, 3000, suite.seed),
                       matrix_dense(1, 2, 2000, suite.seed + 1)};
  Stream stream = stream_of(&matrices[0], 64);
  for (uint32_t round = 1; round <= rounds(8, 2); ++round) {
    const Matrix *matrix = &matrices[round % 2];
    if (round % 4 == 0) {
      stream_reset(&stream); // Then the filter sounds from the first frame.
    }
    stream_load(&stream, matrix);
    if (round % 4 != 0) {
      stream_play(&stream, 300 * (round % 4 - 1));
      stream_reset(&stream);
    }
    stream_play(&stream, 3500);
    expect_exact(&stream, matrix);
  }
  stream_free(&stream);
  matrix_free(&matrices[0]);
  matrix_free(&matrices[1]);
}

const Case swap_cases[] = {
    {"swap/whole-tail", fades_with_the_whole_tail, CASE_SMALL},
    {"swap/another-shape", fades_to_another_shape, 0},
    {"swap/opposite-sign", fades_to_the_opposite_sign, 0},
    {"swap/longer-filter", fades_to_a_longer_filter, 0},
    {"swap/later-peak", fades_to_a_later_peak, 0},
    {"swap/beyond-the-history", peak_beyond_the_history_fades_in, 0},
    {"swap/after-a-silence", sound_before_a_silence_stays_gone, 0},
    {"swap/silence", fades_to_silence_and_back, 0},
    {"swap/itself", itself_changes_nothing, CASE_SMALL},
    {"swap/gpu-and-cpu", between_gpu_and_cpu, CASE_GPU},
    {"swap/newest-wins", newest_request_wins, 0},
    {"swap/endless-requests", requests_that_never_stop, 0},
    {"swap/failed-load", failed_load_keeps_the_sound, 0},
    {"swap/reset", reset_ends_a_fade, CASE_SMALL},
    {0},
};
