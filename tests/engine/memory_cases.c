// SPDX-License-Identifier: ISC
// A card that is nearly full, and spectra in pinned memory.
#include "engine/crew.h"
#include "engine/fake.h"
#include "engine/witness.h"

#include <inttypes.h>
#include <string.h>

enum { TAPS = 5000 };

static Matrix large_matrix(uint64_t seed) {
  return on_real_gpu() ? matrix_dense(12, 12, 10 * RATE, seed) : matrix_dense(4, 4, 40000, seed);
}

static void a_swap_on_a_full_card_stays_on_it(void) {
  const Witness *witness = on_real_gpu() ? witness_open() : NULL;
  if (on_real_gpu() && !witness) {
    return;
  }
  Matrix from = large_matrix(suite.seed);
  Matrix to = large_matrix(suite.seed + 1);
  Stream stream = stream_of(&from, 256);
  stream_play(&stream, 2048);
  const PinfoldPlan before = stream_plan(&stream);
  if (witness) {
    const char *problem = witness->fill_device(before.device_bytes / 4);
    check(!problem, "%s", problem);
  } else {
    fake_gpu()->room = fake_gpu()->device_bytes + before.device_bytes / 4;
  }
  check(!stream_load_while_playing(&stream, &to), "the load failed");
  const PinfoldPlan after = stream_plan(&stream);
  check(after.device_bytes == before.device_bytes && after.host_bytes == before.host_bytes,
        "%" PRIu64 " bytes are on the card and %" PRIu64 " on the host, not %" PRIu64
        " and %" PRIu64,
        after.device_bytes, after.host_bytes, before.device_bytes, before.host_bytes);
  stream_play(&stream, 2048);
  Row row = stream_row(&stream, &to, 1);
  expect_exact_from(&row.stream, &row.matrix, stream.done - 2048);
  row_free(&row);
  expect_healthy(&stream);
  stream_free(&stream);
  if (witness) {
    witness->empty_device();
  }
  matrix_free(&from);
  matrix_free(&to);
}

static void a_spill_must_fit_the_link(void) {
  Matrix playing = matrix_heavy(0, 1, 1);
  Matrix heavy = matrix_heavy(0, RATE, 1);
  Stream stream = stream_of(&playing, 256);
  stream_play(&stream, 512);
  PinfoldSettings settings = stream.settings;
  settings.gpu_memory = 1;
  PinfoldError why = {""};
  check(pinfold_load(stream.engine, heavy.filter, &settings, &why) == PINFOLD_TOO_LARGE &&
            strstr(why.message, "cross the bus"),
        "the load should be refused, but says \"%s\"", why.message);
  stream_play(&stream, 512);
  Row row = stream_row(&stream, &playing, 3);
  expect_exact_from(&row.stream, &row.matrix, 0);
  row_free(&row);

  // A file can take its time.
  stream_reset(&stream);
  settings.offline = true;
  check(!pinfold_load(stream.engine, heavy.filter, &settings, &why), "%s", why.message);
  stream_free(&stream);
  matrix_free(&playing);
  matrix_free(&heavy);
}

static void load_and_free_pinned(Crew *crew, uint32_t member) {
  (void)member;
  for (int round = 0; round < 3; ++round) {
    Stream stream = stream_new(crew->context, 256);
    stream.settings.gpu_memory = 1;
    stream.settings.offline = true;
    stream_load(&stream, crew->context);
    stream_free(&stream);
  }
}

static void pinned_memory_disturbs_no_neighbour(void) {
  Matrix large = large_matrix(suite.seed + 1);
  Matrix matrix = matrix_dense(2, 2, 4 * TAPS, suite.seed);
  Stream neighbour = stream_of(&matrix, 64);
  neighbour.paced = true;
  stream_play(&neighbour, 10 * 64);
  const unsigned before = on_real_gpu() ? 0 : fake_gpu()->stalling_calls;
  pinfold_set_pace(neighbour.engine, on_real_gpu() ? PINFOLD_PACE_LIVE : PINFOLD_PACE_UNKNOWN);
  Crew crew;
  crew_start(&crew, 1, load_and_free_pinned, &large);
  while (crew.working) {
    stream_play(&neighbour, 64);
  }
  crew_join(&crew);
  check(on_real_gpu() || fake_gpu()->stalling_calls == before, "a call held up the driver");
  finish_exact(&neighbour, &matrix);
  matrix_free(&large);
}

static void an_older_driver_pins_through_the_runtime(void) {
  fake_gpu()->maps_host_only = true;
  suite.settings.gpu_memory = 1;
  Matrix matrix = large_matrix(suite.seed);
  Stream stream = stream_of(&matrix, 256);
  unsigned calls = 0;
  for (int round = 0; round < 4; ++round) {
    calls = fake_gpu()->stalling_calls;
    stream_reset(&stream);
    stream_load(&stream, &matrix);
  }
  check(calls > 0 && fake_gpu()->stalling_calls == calls, "pinned memory is not used again");
  stream_play(&stream, TAPS);
  finish_exact(&stream, &matrix);
  expect_fake_gpu_left_clean();
}

const Case memory_cases[] = {
    {"memory/full-card", a_swap_on_a_full_card_stays_on_it, CASE_GPU | CASE_ONCE},
    {"memory/link", a_spill_must_fit_the_link, CASE_GPU | CASE_ONCE},
    {"memory/neighbour", pinned_memory_disturbs_no_neighbour, CASE_GPU | CASE_ONCE},
    {"memory/older-driver", an_older_driver_pins_through_the_runtime, CASE_FAKE_GPU | CASE_ONCE},
    {0},
};
