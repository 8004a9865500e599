// SPDX-License-Identifier: ISC
#include "row/switching.h"

#include "base/error.h"
#include "child.h"
#include "plan/level_fade.h"

#include <math.h>
#include <stdlib.h>

enum { BLOCKS_TO_FIND_PHASE = 512 };

typedef struct {
  const RowSpec *spec;
  const PinfoldPlan *plan;
  Reference *parts; ///< By level, and then set.
  LevelFade fades[PINFOLD_MAX_LEVELS];
  int64_t phase; ///< The frames of the longest partition's block that came before the stream.
} Model;

/// A head looks at the choice when its block begins, and a lane when its block is full.
static uint32_t set_seen(const Model *model, const PinfoldLevel *level, int64_t block) {
  const int64_t frame =
      level->in_call ? block * level->partition : (block + 1) * level->partition - 1;
  return switching_set_at(model->spec, frame - model->phase);
}

static double level_sample(const Model *model, uint32_t l, uint32_t output, int64_t frame) {
  const PinfoldLevel *level = &model->plan->levels[l];
  const LevelFade fade = model->fades[l];
  const int64_t since = frame + model->phase - level->offset;
  const double faded = fmin((double)(since % level->partition) / fade.frames, 1);
  const size_t at =
      (size_t)output * NOISE_LOOP + (size_t)(frame - model->plan->latency) % NOISE_LOOP;
  double sum = 0;
  for (uint32_t age = 0; age <= fade.blocks; age++) {
    const uint32_t set = set_seen(model, level, since / level->partition - age);
    const double weight = age == 0 ? faded : age == fade.blocks ? 1 - faded : 1;
    sum += weight * model->parts[l * model->spec->sets + set].samples[at];
  }
  return sum / fade.blocks;
}

static double sample_at(const Model *model, uint32_t output, int64_t frame) {
  double sum = 0;
  for (uint32_t l = 0; l < model->plan->level_count; l++)
    sum += level_sample(model, l, output, frame);
  return sum;
}

/// An engine starts its blocks at a phase of its own choosing, and does not say which.
static void find_phase(Model *model, const Recording *recording) {
  const PinfoldPlan *plan = model->plan;
  const size_t block_samples = (size_t)model->spec->settings.block * model->spec->outputs;
  double least = INFINITY;
  Model trial = *model;
  for (; trial.phase < plan->levels[plan->level_count - 1].partition;
       trial.phase += plan->levels[0].partition) {
    double error = 0;
    for (size_t b = 0; b < MIN(recording->count, BLOCKS_TO_FIND_PHASE); b++)
      error += pow(
          recording->samples[b * block_samples] - sample_at(&trial, 0, recording->frames[b]), 2);
    if (error < least) {
      least = error;
      *model = trial;
    }
  }
}

static PinfoldStatus make_parts(Model *model, const NoiseMatrix *matrix, PinfoldError *why) {
  const PinfoldPlan *plan = model->plan;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t l = 0; l < plan->level_count; l++) {
    const PinfoldLevel *level = &plan->levels[l];
    const size_t reach = level->offset + (size_t)level->partitions * level->partition;
    const size_t first = MAX(level->offset, plan->latency) - plan->latency;
    const size_t end = MIN(MAX(reach, plan->latency) - plan->latency, matrix->noise->taps);
    model->fades[l] = level_fade(plan, level, BENCH_RATE);
    for (uint32_t set = 0; !status && set < model->spec->sets; set++) {
      const NoiseMatrix own = switching_set(*matrix, set);
      status =
          reference_steady_part(&model->parts[l * model->spec->sets + set], &own, first, end, why);
    }
  }
  return status;
}

static void compare_blocks(const Model *model, const Recording *recording, Tally *tally) {
  const RowSpec *spec = model->spec;
  double power = 0;
  for (uint32_t l = 0; l < model->plan->level_count; l++)
    power += model->parts[(size_t)l * spec->sets].power;
  const float *sample = recording->samples;
  for (size_t b = 0; b < recording->count; b++) {
    for (uint32_t output = 0; output < spec->outputs; output++)
      for (uint32_t k = 0; k < spec->settings.block; k++)
        tally_add(tally, *sample++, sample_at(model, output, recording->frames[b] + k), power,
                  row_wants_compact(spec));
    child_progress();
  }
}

PinfoldStatus switching_compare(const RowSpec *spec, const NoiseMatrix *matrix,
                                const PinfoldPlan *plan, const Recording *recording, Tally *tally,
                                PinfoldError *why) {
  const size_t count = (size_t)PINFOLD_MAX_LEVELS * spec->sets;
  Reference *parts = calloc(count, sizeof *parts);
  if (!parts)
    return FAIL_NO_MEMORY(why);
  Model model = {.spec = spec, .plan = plan, .parts = parts};
  const PinfoldStatus status = make_parts(&model, matrix, why);
  if (!status) {
    find_phase(&model, recording);
    compare_blocks(&model, recording, tally);
  }
  for (size_t p = 0; p < count; p++)
    reference_free(&parts[p]);
  free(parts);
  return status;
}
