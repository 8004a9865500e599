// SPDX-License-Identifier: ISC
// A whole turn is a whole number of blocks and of cycles. So the output repeats with it, and its
// spectrum needs no window.
#include "motion/sidebands.h"

#include "base/error.h"
#include "base/numbers.h"
#include "child.h"
#include "row/row.h"

#include <pinfold/bank.h>
#include <pinfold/ir.h>

#include <math.h>

enum {
  TURN_FRAMES = BENCH_RATE * 360 / 100,
  TONE_BIN = 1000 * TURN_FRAMES / BENCH_RATE,
  SIDE_BINS = 200 * TURN_FRAMES / BENCH_RATE,
  BINS = 2 * SIDE_BINS + 1,
  EARS = 2,
};

/// Goertzel's recurrence for each bin around the tone.
typedef struct {
  double twice_cosine[BINS], last[BINS], before[BINS];
  double energy; ///< At all frequencies.
} Band;

static void band_init(Band *band) {
  *band = (Band){.energy = 0};
  for (int b = 0; b < BINS; b++)
    band->twice_cosine[b] = 2 * cos(2 * M_PI * (TONE_BIN - SIDE_BINS + b) / TURN_FRAMES);
}

static void band_add(Band *band, double sample) {
  band->energy += sample * sample;
  for (int b = 0; b < BINS; b++) {
    const double next = sample + band->twice_cosine[b] * band->last[b] - band->before[b];
    band->before[b] = band->last[b];
    band->last[b] = next;
  }
}

static double energy_outside(const Band *band) {
  double inside = 0;
  for (int b = 0; b < BINS; b++)
    inside += pow(band->last[b], 2) + pow(band->before[b], 2) -
              band->twice_cosine[b] * band->last[b] * band->before[b];
  return band->energy - 2 * inside / TURN_FRAMES;
}

/// The last turn counts, once every tap has had the time to follow.
static double play(PinfoldEngine *engine, size_t taps) {
  static Band bands[EARS];
  for (int ear = 0; ear < EARS; ear++)
    band_init(&bands[ear]);
  const size_t settled = round_up(3 * taps + BENCH_RATE / 10, USUAL_BLOCK);
  for (size_t frame = 0; frame < settled + TURN_FRAMES; frame += USUAL_BLOCK) {
    float tone[USUAL_BLOCK], ears[EARS][USUAL_BLOCK];
    for (size_t k = 0; k < USUAL_BLOCK; k++)
      tone[k] = (float)sin(2 * M_PI * TONE_BIN * (double)(frame + k) / TURN_FRAMES);
    pinfold_set_pose(engine,
                     (PinfoldPose){.yaw = (float)(frame % TURN_FRAMES) * 360 / TURN_FRAMES});
    pinfold_process(engine, (const float *[]){tone}, (float *[]){ears[0], ears[1]}, USUAL_BLOCK);
    for (size_t k = 0; frame >= settled && k < (size_t)EARS * USUAL_BLOCK; k++)
      band_add(&bands[k % EARS], ears[k % EARS][k / EARS]);
    child_progress();
  }
  const double outside = energy_outside(&bands[0]) + energy_outside(&bands[1]);
  return 10 * log10(fabs(outside) / (bands[0].energy + bands[1].energy));
}

PinfoldStatus sidebands_measure(const void *task, void *result, PinfoldError *why) {
  const Turn *turn = task;
  const PinfoldMotion motion = {
      .direction_count = 1, .interpolation = turn->interpolation, .moves = true};
  const PinfoldIrOptions options = {
      .files = &turn->path, .file_count = 1, .rate = BENCH_RATE, .motion = &motion};
  const PinfoldSettings settings = {
      .backend = PINFOLD_BACKEND_CPU, .late = PINFOLD_LATE_WAIT, .block = USUAL_BLOCK};
  PinfoldIr *ir = NULL;
  PinfoldEngine *engine = NULL;
  PinfoldStatus status = pinfold_ir_load(&options, &ir, why);
  if (!status &&
      (!pinfold_filter_sets(ir->filter) || ir->own_inputs != 1 || ir->own_outputs != EARS))
    status =
        FAIL(why, PINFOLD_BAD_LAYOUT, "%s: is no bank from one source to two ears", turn->path);
  if (!status)
    status = pinfold_engine_new(1, EARS, BENCH_RATE, &engine, why);
  if (!status)
    status = pinfold_load(engine, ir->filter, &settings, why);
  if (!status)
    *(double *)result = play(engine, pinfold_filter_length(ir->filter));
  pinfold_engine_free(engine);
  pinfold_ir_free(ir);
  return status;
}
