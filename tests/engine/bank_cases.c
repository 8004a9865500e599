// SPDX-License-Identifier: ISC
// Banks: what sounds before, during and after a change of sets.
#include "engine/fake.h"

#include "support/require.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SETS = 5, TEN_MS = RATE / 100, FOLLOW = RATE / 20, NEVER_MS = 60000 };
#define EXACT_DB (-115.0)

typedef struct {
  Matrix sets[SETS];
  Matrix whole; ///< The bank itself, with no paths.
  size_t taps;
} Bank;

typedef struct {
  uint32_t inputs, outputs;
  size_t taps;
  float follow_ms;
  bool is_shared; ///< Each set has one input, which any may take.
} BankShape;

static void join_sets(Bank *bank, uint32_t inputs, float follow_ms) {
  PinfoldFilter *sets[SETS];
  for (uint32_t s = 0; s < SETS; ++s) {
    sets[s] = bank->sets[s].filter;
  }
  bank->whole = (Matrix){.inputs = inputs, .outputs = bank->sets[0].outputs};
  PinfoldError why;
  if (!check(!pinfold_bank_new(sets, SETS, inputs, follow_ms, &bank->whole.filter, &why), "%s",
             why.message)) {
    case_abandon();
  }
}

// One set lacks a path, and another's are shorter.
static Bank bank_of_noise(BankShape shape) {
  Bank bank = {.taps = shape.taps};
  for (uint32_t s = 0; s < SETS; ++s) {
    Matrix *set = &bank.sets[s];
    *set = matrix_new(shape.is_shared ? 1 : shape.inputs, shape.outputs, RATE);
    for (uint32_t c = s == 2; c < set->inputs * set->outputs; ++c) {
      matrix_add_noise(set, c / set->outputs, c % set->outputs, shape.taps / (s == 1 ? 3 : 1),
                       suite.seed + 1000 * s + c);
    }
  }
  join_sets(&bank, shape.inputs, shape.follow_ms);
  return bank;
}

static void finish(Stream *stream, Bank *bank) {
  stream_free(stream);
  pinfold_filter_unref(bank->whole.filter);
  for (uint32_t s = 0; s < SETS; ++s) {
    matrix_free(&bank->sets[s]);
  }
}

/// A mix of two sets for each input.
typedef struct {
  PinfoldWeight inputs[PINFOLD_MAX_CHANNELS][2];
} Mixes;

static Mixes all_take(uint32_t set) {
  Mixes mixes;
  for (uint32_t i = 0; i < PINFOLD_MAX_CHANNELS; ++i) {
    mixes.inputs[i][0] = (PinfoldWeight){set, 1};
    mixes.inputs[i][1] = (PinfoldWeight){1, 0};
  }
  return mixes;
}

static Mixes choose_any(const Stream *stream, TestRandom *random) {
  Mixes mixes = all_take(1);
  for (uint32_t i = 0; i < stream->input.channels; ++i) {
    for (uint32_t k = 0; k < 2; ++k) {
      mixes.inputs[i][k].set = test_random_between(random, 1, SETS);
      mixes.inputs[i][k].weight = (float)test_random_between(random, 1, 8) / 4 - 0.625f;
    }
    check(pinfold_choose_sets(stream->engine, i, mixes.inputs[i], 2), "a choice was refused");
  }
  return mixes;
}

static void add_set(Matrix *mixed, const Matrix *set, uint32_t input, float weight) {
  for (const TestPath *path = set->paths; path < set->paths + set->path_count; ++path) {
    float *taps = (float *)mixed->paths[input * set->outputs + path->output].taps;
    for (size_t t = 0; path->input == input % set->inputs && t < path->length; ++t) {
      taps[t] += weight * path->taps[t];
    }
  }
}

static void expect_mixes(Stream *stream, const Bank *bank, const Mixes *mixes, size_t first,
                         size_t end) {
  Matrix mixed = {.outputs = bank->whole.outputs};
  mixed.path_count = (size_t)bank->whole.inputs * mixed.outputs;
  mixed.paths = test_zeros(mixed.path_count, sizeof *mixed.paths);
  float *taps = test_zeros(mixed.path_count * bank->taps, sizeof *taps);
  for (uint32_t c = 0; c < mixed.path_count; ++c) {
    mixed.paths[c] =
        (TestPath){c / mixed.outputs, c % mixed.outputs, taps + c * bank->taps, bank->taps};
  }
  for (uint32_t k = 0; k < 2 * bank->whole.inputs; ++k) {
    const PinfoldWeight part = mixes->inputs[k / 2][k % 2];
    add_set(&mixed, &bank->sets[part.set - 1], k / 2, part.weight);
  }
  TestReference expected = stream_reference(stream, &mixed);
  const TestDifference found = test_difference(&stream->output, &expected, 0, first, end);
  const double limit = stream->settings.precision == PINFOLD_PRECISION_COMPACT
                           ? -85
                           : fmax(stream_limit(stream), EXACT_DB);
  check(found.error_db <= limit, "error of %.1f dB in frames %zu to %zu; bad from %td\n    %s",
        found.error_db, first, end, (ptrdiff_t)found.first_bad_frame, stream_describe(stream));
  test_reference_free(&expected);
  free(taps);
  free(mixed.paths);
}

static const uint32_t blocks[] = {64, 1024, 96, 16, 128, 513, 256, 1, 4096};
enum { BLOCKS = sizeof blocks / sizeof *blocks };

// Plays on to a frame, in calls that end on the host's grid again.
static void play_to(Stream *stream, size_t end) {
  const size_t to_grid = (stream->call - stream->done % stream->call) % stream->call;
  stream_play(stream, to_grid < end - stream->done ? to_grid : end - stream->done);
  stream_play(stream, end - stream->done);
}

static void early_taps_follow_within_ten_milliseconds_and_a_block(void) {
  TestRandom random = {suite.seed};
  for (uint32_t round = 0; round < rounds(2 * BLOCKS, 4); ++round) {
    const bool follows_all = round % 2;
    Bank bank = bank_of_noise((BankShape){3, 2, follows_all ? 9000 : FOLLOW,
                                          follows_all ? INFINITY : 0, test_random(&random) % 2});
    Stream stream = stream_new(&bank.whole, blocks[round / 2 % BLOCKS]);
    stream.settings.offline = test_random(&random) % 4 == 0;
    stream_load(&stream, &bank.whole);
    const size_t change = bank.taps + test_random_between(&random, 500, 5000);
    const size_t settled = change + TEN_MS + stream.call + stream_stats(&stream).latency;
    const Mixes old = choose_any(&stream, &random);
    play_to(&stream, change);
    const Mixes new = choose_any(&stream, &random);
    play_to(&stream, settled + 2000);
    expect_mixes(&stream, &bank, &old, 0, change);
    expect_mixes(&stream, &bank, &new, settled, stream.done);
    expect_healthy(&stream);
    finish(&stream, &bank);
  }
}

// With a constant input, the output is the fade itself.
static void expect_straight_line(Stream *stream, size_t change, size_t settled) {
  const float *out = stream->output.samples[0];
  const float small = 2e-5f;
  size_t from = 0;
  size_t to = stream->done;
  while (from + 2 < to && out[from + 1] < small) {
    ++from;
  }
  while (to > from + 1 && out[to - 1] > 1 - small) {
    --to;
  }
  bool is_straight = from >= change && to <= settled && to - from >= 64;
  for (size_t f = 0; is_straight && f < stream->done; ++f) {
    const float line = fminf(fmaxf(((float)f - (float)from) / (float)(to - from), 0), 1);
    is_straight = fabsf(out[f] - line) <= 3 * small;
  }
  check(is_straight, "no straight fade from frame %zu to %zu, but from %zu to %zu\n    %s", change,
        settled, from, to, stream_describe(stream));
}

// Only one tap differs between the sets, and their length keeps the plan long.
static void a_later_tap_follows_within_twice_its_time(void) {
  enum { LENGTH = 30000 };
  TestRandom random = {suite.seed};
  for (uint32_t round = 0; round < rounds(2 * BLOCKS, 3); ++round) {
    const size_t tap = round % 4 ? test_random_size(&random, 40, LENGTH - 1) : round;
    const float follow_ms = round % 2 ? 5 : 50;
    Bank bank = {.taps = LENGTH};
    float *taps = test_zeros(LENGTH, sizeof *taps);
    for (uint32_t s = 0; s < SETS; ++s) {
      taps[tap] = s == 1 ? 1.0f : 0.0f;
      bank.sets[s] = matrix_new(1, 2, RATE);
      matrix_add(&bank.sets[s], 0, 0, taps, LENGTH);
    }
    free(taps);
    join_sets(&bank, 3, follow_ms);
    Stream stream = stream_of(&bank.whole, blocks[round % BLOCKS]);
    const size_t latency = stream_stats(&stream).latency;
    const size_t change = tap + latency + test_random_between(&random, 1, 20000);
    const size_t settled = change + TEN_MS + stream.call + latency +
                           ((float)tap < follow_ms * RATE / 1000 ? 0 : 2 * tap);
    const size_t ends[] = {change, (change / stream.call + 1) * stream.call, settled + 500};
    for (size_t e = 0; e < sizeof ends / sizeof *ends; ++e) {
      for (size_t f = stream_feed(&stream, ends[e] - stream.done, 0); f < ends[e]; ++f) {
        stream.input.samples[0][f] = 1;
      }
      stream_process(&stream);
      pinfold_choose_sets(stream.engine, 0, &(PinfoldWeight){2, 1}, 1);
    }
    expect_straight_line(&stream, change, settled);
    finish(&stream, &bank);
  }
}

// The mixes differ, and all come to the fourth set. So any fault in a fade shows, whenever it runs.
static void play_restlessly(Stream *stream, size_t frames) {
  for (const size_t end = stream->done + frames; stream->done < end;) {
    for (uint32_t i = 0; i < stream->input.channels; ++i) {
      const uint32_t other = test_random_between(&stream->random, 1, SETS);
      const float share = (float)test_random_between(&stream->random, 1, 7) / 8;
      const PinfoldWeight weights[] = {{other, share}, {4, share}, {other, -share}, {4, 1 - share}};
      pinfold_choose_sets(stream->engine, i, weights, 4);
    }
    stream_play(stream, test_random_between(&stream->random, 1, 100));
  }
}

static void finish_restless(Stream *stream, Bank *bank) {
  const Mixes fourth = all_take(4);
  expect_mixes(stream, bank, &fourth, 0, stream->done);
  finish(stream, bank);
}

static void a_change_in_every_block_is_exact(void) {
  static const struct {
    BankShape shape;
    PinfoldPrecision precision;
    uint64_t gpu_memory;
  } variants[] = {{{11, 1, 1500, INFINITY, false}, PINFOLD_PRECISION_FULL, 0},
                  {{2, 2, 20000, 0, false}, PINFOLD_PRECISION_COMPACT, 1},
                  {{3, 2, 24000, 0, true}, PINFOLD_PRECISION_FULL, 0},
                  {{2, 19, 3000, 10, false}, PINFOLD_PRECISION_FULL, 0},
                  // The rest is too much for a fake.
                  {{256, 2, 6000, INFINITY, true}, PINFOLD_PRECISION_FULL, 0},
                  {{37, 3, 40000, INFINITY, false}, PINFOLD_PRECISION_COMPACT, 0},
                  {{5, 128, 30000, 0, true}, PINFOLD_PRECISION_FULL, 0}};
  const uint32_t count = suite.small ? 2 : on_real_gpu() ? sizeof variants / sizeof *variants : 4;
  for (uint32_t v = 0; v < count; ++v) {
    Bank bank = bank_of_noise(variants[v].shape);
    Stream stream = stream_new(&bank.whole, 64);
    stream.settings.precision = variants[v].precision;
    stream.settings.gpu_memory = variants[v].gpu_memory;
    stream_load(&stream, &bank.whole);
    play_restlessly(&stream, bank.taps + 3000);
    expect_healthy(&stream);
    finish_restless(&stream, &bank);
  }
}

static void the_choice_outlasts_a_swap_a_new_plan_a_silence_and_a_reset(void) {
  enum { SPAN = 12000 };
  Bank bank = bank_of_noise((BankShape){3, 2, 6000, 0, true});
  suite.settings.slack_ms = 16; // So that pipelined timing has one latency at all periods.
  Stream stream = stream_of(&bank.whole, 64);
  TestRandom random = {suite.seed};
  Mixes mixes = choose_any(&stream, &random);
  for (uint32_t block = 64; block <= 256; block *= 2) {
    stream_play(&stream, SPAN / 4);
    stream.settings.block = block;
    stream_load(&stream, &bank.whole);
  }
  stream_play(&stream, SPAN / 4);
  stream_rest(&stream, 2 * SPAN);
  expect_mixes(&stream, &bank, &mixes, 0, stream.done);
  // A stream that is asleep must not wake with the old choice.
  mixes = choose_any(&stream, &random);
  stream_rest(&stream, on_gpu() ? 2 * SPAN : 1000);
  stream_play(&stream, SPAN);
  expect_mixes(&stream, &bank, &mixes, stream.done - SPAN, stream.done);
  stream_reset(&stream);
  pinfold_choose_sets(stream.engine, PINFOLD_ALL, &(PinfoldWeight){SETS + 9, 1}, 1);
  stream_play(&stream, SPAN);
  mixes = all_take(SETS);
  expect_mixes(&stream, &bank, &mixes, 0, SPAN);
  finish(&stream, &bank);
}

static void a_rescue_changes_no_sample(void) {
  Bank bank = bank_of_noise((BankShape){2, 2, 5000, 0, false});
  Stream stream = stream_of(&bank.whole, 64);
  play_restlessly(&stream, 6000);
  fake_gpu()->condition = FAKE_LOST;
  play_restlessly(&stream, 6000);
  expect_on_cpu(&stream, PINFOLD_HEALTH_FALLBACK, FAKE_LOST_TEXT);
  finish_restless(&stream, &bank);
  expect_fake_gpu_left_clean();
}

// Frees the other.
static void expect_same(Stream *stream, Stream *other, const Bank *bank) {
  TestReference expected = stream_reference(other, &bank->whole);
  for (size_t f = 0; f < 2 * other->done; ++f) {
    expected.samples[f % 2][f / 2] = other->output.samples[f % 2][f / 2];
  }
  expect_frames(stream, &expected, 0, other->done);
  test_reference_free(&expected);
  stream_free(other);
}

// The stalls are too short to fill the input ring, so every block is looked at in its usual time.
static Stream play_with_stalls(const Bank *bank, uint32_t call, bool stalls) {
  Stream stream = stream_new(&bank->whole, 64);
  stream.settings.timeout_ms = NEVER_MS;
  stream.settings.slack_ms = 5;
  stream.call = call;
  stream_load(&stream, &bank->whole);
  TestRandom random = {suite.seed};
  const size_t stall = stream_stats(&stream).latency + 64;
  while (stream.done < 12000) {
    const bool is_stalled = stalls && stream.done % 1024 >= 1024 - stall;
    fake_gpu()->stalled = is_stalled;
    pinfold_set_pace(stream.engine, is_stalled ? PINFOLD_PACE_LIVE : PINFOLD_PACE_FREEWHEEL);
    choose_any(&stream, &random);
    stream_play(&stream, call);
  }
  fake_gpu()->stalled = false;
  return stream;
}

static void a_standby_fades_as_the_gpu_would(void) {
  for (uint32_t round = 0; round < 4; ++round) {
    const uint32_t call = round % 2 ? 24 : 64;
    suite.settings.timing = round < 2 ? PINFOLD_TIMING_DIRECT : PINFOLD_TIMING_PIPELINED;
    Bank bank = bank_of_noise((BankShape){2, 2, 128, 0, false});
    Stream calm = play_with_stalls(&bank, call, false);
    Stream stalled = play_with_stalls(&bank, call, true);
    const PinfoldStats stats = stream_stats(&stalled);
    check(stats.stand_ins >= 8 && stats.misses == 0, "%s", stream_describe(&stalled));
    expect_same(&stalled, &calm, &bank);
    finish(&stalled, &bank);
  }
}

static void a_standby_follows_through_a_long_stall(void) {
  suite.settings.timing = suite.settings.backend == PINFOLD_BACKEND_CUFFT ? PINFOLD_TIMING_PIPELINED
                                                                          : PINFOLD_TIMING_DIRECT;
  suite.settings.timeout_ms = NEVER_MS;
  Bank bank = bank_of_noise((BankShape){2, 2, 128, 0, false});
  Stream stream = stream_of(&bank.whole, 64);
  TestRandom random = {suite.seed};
  play_restlessly(&stream, 1000);
  fake_gpu()->stalled = true;
  pinfold_set_pace(stream.engine, PINFOLD_PACE_LIVE);
  play_restlessly(&stream, 3000);
  const Mixes fourth = all_take(4);
  expect_mixes(&stream, &bank, &fourth, 0, stream.done);
  const size_t settled = stream.done + TEN_MS + 128;
  const Mixes mixes = choose_any(&stream, &random);
  stream_play(&stream, 2000);
  fake_gpu()->stalled = false;
  pinfold_set_pace(stream.engine, PINFOLD_PACE_FREEWHEEL);
  stream_play(&stream, 2000);
  expect_mixes(&stream, &bank, &mixes, settled, stream.done);
  expect_healthy(&stream);
  finish(&stream, &bank);
}

// A host that waits leaves the GPU behind. With no slack, that may not change when a level looks.
static void the_clock_changes_no_sample(void) {
  suite.settings.timing = on_gpu() ? PINFOLD_TIMING_DIRECT : PINFOLD_TIMING_AUTO;
  Bank bank = bank_of_noise((BankShape){2, 2, 2000, INFINITY, false});
  Stream streams[2];
  for (int paced = 0; paced < 2; ++paced) {
    Stream *stream = &streams[paced];
    *stream = stream_new(&bank.whole, 513);
    stream->settings.late = PINFOLD_LATE_WAIT;
    stream->call = 512;
    stream->paced = paced;
    stream_load(stream, &bank.whole);
    TestRandom random = {suite.seed};
    while (stream->done < 10000) {
      choose_any(stream, &random);
      stream_play(stream, stream->call);
    }
  }
  expect_same(&streams[0], &streams[1], &bank);
  finish(&streams[0], &bank);
}

static void expect_refusal(BankShape shape, uint64_t gpu_memory, const char *words) {
  Bank bank = bank_of_noise(shape);
  Stream stream = stream_new(&bank.whole, 64);
  stream.settings.gpu_memory = gpu_memory;
  PinfoldError why = {""};
  check(pinfold_load(stream.engine, bank.whole.filter, &stream.settings, &why) ==
                PINFOLD_TOO_LARGE &&
            strstr(why.message, words),
        "the load should be refused with \"%s\", but says \"%s\"", words, why.message);
  finish(&stream, &bank);
}

static void what_is_too_large_is_refused(void) {
  expect_refusal((BankShape){256, 2, RATE, INFINITY, true}, 1, "--still-after or --precision");
  if (suite.settings.backend == PINFOLD_BACKEND_CUFFT) {
    expect_refusal((BankShape){1, 129, 600, 0, true}, 0, "at most 128 outputs");
  }
}

static void many_sources_get_a_head_on_the_gpu(void) {
  suite.settings.timing = PINFOLD_TIMING_AUTO;
  for (uint32_t inputs = 16; inputs <= 256; inputs *= 16) {
    Bank bank = bank_of_noise((BankShape){inputs, 2, RATE, INFINITY, true});
    Stream stream = stream_of(&bank.whole, 64);
    check((stream_plan(&stream).timing == PINFOLD_TIMING_DIRECT) == (inputs == 256), "%s",
          stream_describe(&stream));
    finish(&stream, &bank);
  }
}

const Case bank_cases[] = {
    {"bank/early-taps", early_taps_follow_within_ten_milliseconds_and_a_block, CASE_SMALL},
    {"bank/later-tap", a_later_tap_follows_within_twice_its_time, CASE_SMALL},
    {"bank/every-block", a_change_in_every_block_is_exact, CASE_SMALL},
    {"bank/lasting-choice", the_choice_outlasts_a_swap_a_new_plan_a_silence_and_a_reset,
     CASE_SMALL},
    {"bank/any-pace", the_clock_changes_no_sample, CASE_SMALL | CASE_ONCE},
    {"bank/rescue", a_rescue_changes_no_sample, CASE_FAKE_GPU | CASE_SMALL},
    {"bank/standby", a_standby_fades_as_the_gpu_would, CASE_FAKE_GPU | CASE_SMALL | CASE_ONCE},
    {"bank/long-stall", a_standby_follows_through_a_long_stall,
     CASE_FAKE_GPU | CASE_SMALL | CASE_ONCE},
    {"bank/auto-timing", many_sources_get_a_head_on_the_gpu, CASE_GPU | CASE_ONCE},
    {"bank/too-large", what_is_too_large_is_refused, CASE_GPU | CASE_ONCE},
    {0},
};
