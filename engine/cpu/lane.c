// SPDX-License-Identifier: ISC
#include "cpu/lane.h"

#include "base/error.h"
#include "base/floats.h"
#include "base/samples.h"
#include "cpu/costs.h"

static Split split_of(size_t units, double ns) {
  const size_t pieces = MIN(units, (size_t)(ns / PIECE_NS) + 1);
  return (Split){units, (uint32_t)pieces, (int64_t)(ns / (double)pieces) + 1};
}

PinfoldStatus cpu_lane_init(CpuLane *lane, const LaneGeometry *geometry, const History *history,
                            PinfoldError *why) {
  const uint32_t size = geometry->partition;
  const uint32_t inputs = geometry->input_count, outputs = geometry->output_count;
  lane->geometry = geometry;
  lane->history = history;
  lane->submitted = lane->completed = FIRST_JOB;
  lane->splits[PHASE_INPUTS] = split_of(inputs, inputs * cost_of_transform(size));
  lane->splits[PHASE_OUTPUTS] = split_of(outputs, outputs * cost_of_transform(size));
  lane->fft = fft_acquire(kernels_for(size), size);
  if (!lane->fft)
    return FAIL_NO_MEMORY(why);
  lane->work = floats_new_zero(MAX(inputs, lane_sums(geometry)) * fft_spectrum_floats(lane->fft));
  // Left untouched, as only a reset needs it.
  lane->trimmed = malloc((size_t)inputs * size * sizeof(float));
  lane->met = calloc(inputs, sizeof(Span));
  lane->controls = touched_new(lane_most_jobs(geometry) * sizeof(Control));
  size_t bytes = 0;
  lane->transitions = lane_transitions(geometry, &bytes);
  if (geometry->is_bank && !(lane->transitions.first = touched_new(bytes)))
    return FAIL_NO_MEMORY(why);
  const bool has_line = delay_line_init(&lane->line, lane->fft, inputs,
                                        lane_depth(size, geometry->partitions, geometry->offset));
  return has_line && lane->work && lane->trimmed && lane->met && lane->controls
             ? PINFOLD_OK
             : FAIL_NO_MEMORY(why);
}

void cpu_lane_free(CpuLane *lane) {
  delay_line_free(&lane->line);
  free(lane->work);
  free(lane->trimmed);
  free(lane->met);
  free(lane->controls);
  free(lane->transitions.first);
  fft_release(lane->fft);
}

bool cpu_target_init(CpuTarget *target, const FilterSpectra *filter) {
  const SpectraTable *table = filter->table;
  const uint32_t size = table->level.partition;
  const uint32_t blocks = lane_result_blocks(size, table->level.offset);
  const uint32_t stride = table->output_count * size;
  *target =
      (CpuTarget){.filter = filter,
                  .results = {floats_new_zero((size_t)blocks * stride), size, blocks, stride, size},
                  .sums = split_of((size_t)filter->fft->twiddles.tiles * table->output_count,
                                   cost_of_products(table, (double)table->products * size))};
  return target->results.samples &&
         (!table->rows || (target->selected = selected_terms_new(table)));
}

void cpu_target_free(CpuTarget *target) {
  free(target->results.samples);
  free(target->selected);
}

uint32_t cpu_lane_backlog(const CpuLane *lane) {
  const uint32_t completed = atomic_load(&lane->completed); // First, so that it is never ahead.
  return atomic_load(&lane->submitted) - completed;
}

uint32_t cpu_lane_vacancies(const CpuLane *lane) {
  return atomic_load(&lane->open) ? atomic_load(&lane->unclaimed) : cpu_lane_backlog(lane) > 0;
}

static void open_phase(CpuLane *lane, Phase phase) {
  lane->phase = phase;
  atomic_store(&lane->unfinished, lane->splits[phase].pieces);
  atomic_store(&lane->unclaimed, lane->splits[phase].pieces);
}

static void close_job(CpuLane *lane) {
  atomic_store_explicit(&lane->job_spent_ns, 0, memory_order_relaxed);
  atomic_fetch_add(&lane->completed, 1);
  atomic_store(&lane->open, false);
}

static void skip_stale(CpuLane *lane) {
  control_skip_stale(&lane->job, atomic_load(&lane->first_audible), lane->geometry->partitions);
}

static void select_rows(CpuLane *lane, const CpuTarget *target) {
  selected_terms_list(target->selected, target->filter,
                      transition_of_job(&lane->transitions, lane->completed));
  selected_terms_apply(target->selected, &lane->products);
  selected_terms_apply(target->selected, &lane->compact);
  const double bins = (double)target->selected->products * lane->fft->size;
  lane->splits[PHASE_SUMS] =
      split_of(products_sum_count(&lane->products), cost_of_products(target->filter->table, bins));
}

/// The job's window may lie some blocks behind the newest.
static void open_sums(CpuLane *lane) {
  const CpuTarget *target = lane->job.target;
  const uint32_t lag = (uint32_t)(lane->newest_block - lane->job.block);
  for (uint32_t i = 0; i < lane->line.inputs; i++) {
    const Span sounding = lane->line.sounding[i];
    lane->met[i] = (Span){MAX(sounding.from, lag) - lag,
                          MIN(MAX(sounding.to, lag) - lag, (uint32_t)lane->job.ages)};
  }
  lane->products = products_of(target->filter, &target->filter->full, &lane->line, lane->work);
  lane->products.sounding = lane->met;
  lane->products.newest = (lane->line.newest + lag) % lane->line.depth;
  const SpectraStore *compact = &target->filter->compact;
  lane->compact = products_of(target->filter, compact, &lane->line, lane->work);
  lane->compact.sounding = lane->met;
  lane->compact.newest = lane->products.newest;
  lane->compact.addend = lane->work;
  lane->splits[PHASE_SUMS] = target->sums;
  if (target->selected)
    select_rows(lane, target);
  int64_t job_ns = 0;
  for (Phase phase = 0; phase < PHASE_COUNT; phase++)
    job_ns += lane->splits[phase].pieces * lane->splits[phase].piece_ns;
  atomic_store_explicit(&lane->job_ns, job_ns, memory_order_relaxed);
  open_phase(lane, PHASE_SUMS);
}

static void open_job(CpuLane *lane) {
  if (cpu_lane_backlog(lane) == 0) {
    atomic_store(&lane->open, false);
    return;
  }
  lane->job = lane->controls[lane->completed & (lane_most_jobs(lane->geometry) - 1)];
  skip_stale(lane);
  if (lane->job.fresh) {
    if (lane->job.block != lane->newest_block + 1)
      delay_line_clear(&lane->line);
    delay_line_advance(&lane->line);
    lane->newest_block = lane->job.block;
    open_phase(lane, PHASE_INPUTS);
  } else if (lane->job.target) {
    open_sums(lane);
  } else {
    close_job(lane);
  }
}

static void close_phase(CpuLane *lane) {
  skip_stale(lane);
  if (lane->phase == PHASE_OUTPUTS || !lane->job.target)
    close_job(lane);
  else if (lane->phase == PHASE_INPUTS)
    open_sums(lane);
  else
    open_phase(lane, PHASE_OUTPUTS);
}

/// Takes a piece of the open phase, which then stays open until that piece is finished.
static bool claim(CpuLane *lane, uint32_t *piece) {
  for (;;) {
    uint32_t unclaimed = atomic_load(&lane->unclaimed);
    if (unclaimed == 0) {
      if (cpu_lane_backlog(lane) == 0 || atomic_exchange(&lane->open, true))
        return false;
      open_job(lane);
    } else if (atomic_compare_exchange_weak(&lane->unclaimed, &unclaimed, unclaimed - 1)) {
      *piece = lane->splits[lane->phase].pieces - unclaimed;
      return true;
    }
  }
}

/// A block of an input, of which only the last `fresh` frames count.
static const float *input_block(CpuLane *lane, uint32_t input, uint64_t block, uint32_t fresh) {
  const uint32_t size = lane->fft->size;
  if (fresh == 0)
    return lane->fft->silence;
  const float *samples = history_at(lane->history, block * size) +
                         lane->geometry->inputs[input] * lane->history->channel_stride;
  if (fresh >= size)
    return samples;
  float *trimmed = lane->trimmed + (size_t)input * size;
  samples_clear(trimmed, size - fresh);
  samples_copy(trimmed + size - fresh, samples + size - fresh, fresh);
  return trimmed;
}

static void transform_inputs(CpuLane *lane, uint32_t from, uint32_t to) {
  const Control *job = &lane->job;
  const uint32_t older_fresh = job->fresh - MIN(job->fresh, lane->fft->size);
  float *work = lane->work + from * fft_spectrum_floats(lane->fft);
  for (uint32_t input = from; input < to; input++)
    delay_line_store(&lane->line, input, input_block(lane, input, job->block - 1, older_fresh),
                     input_block(lane, input, job->block, job->fresh), work);
}

static void sum_to_block(const CpuLane *lane, uint32_t sum, float *block) {
  const bool sounds = products_sound(&lane->products, sum) ||
                      (lane->compact.filter && products_sound(&lane->compact, sum));
  products_to_block(&lane->products, lane->fft, sum, sounds, block);
}

static void write_output(const CpuLane *lane, uint32_t output) {
  const CpuTarget *target = lane->job.target;
  const uint32_t size = lane->fft->size;
  float *block = ring_at(&target->results, lane->job.block * size) +
                 (size_t)output * target->results.channel_stride;
  sum_to_block(lane, output, block);
  if (target->selected && target->selected->fade_frames) {
    float *before = lane->work + output * fft_spectrum_floats(lane->fft); // That sum is spent.
    sum_to_block(lane, lane->geometry->output_count + output, before);
    selected_terms_fade(target->selected, before, block, 0, size);
  }
}

static void run_piece(CpuLane *lane, uint32_t piece) {
  const Split *split = &lane->splits[lane->phase];
  const size_t from = (size_t)((uint64_t)split->units * piece / split->pieces);
  const size_t to = (size_t)((uint64_t)split->units * (piece + 1) / split->pieces);
  if (lane->phase == PHASE_INPUTS) {
    transform_inputs(lane, (uint32_t)from, (uint32_t)to);
  } else if (lane->phase == PHASE_SUMS) {
    lane->fft->kernels->multiply(&lane->products, from, to);
    if (lane->compact.filter)
      lane->fft->kernels->multiply(&lane->compact, from, to);
  } else {
    for (size_t output = from; output < to; output++)
      write_output(lane, (uint32_t)output);
  }
}

bool cpu_lane_work(CpuLane *lane) {
  int64_t spent_ns = 0;
  uint32_t piece = 0;
  while (spent_ns < PIECE_NS / 2 && claim(lane, &piece)) {
    const int64_t piece_ns = lane->splits[lane->phase].piece_ns;
    run_piece(lane, piece);
    spent_ns += piece_ns;
    atomic_fetch_add_explicit(&lane->job_spent_ns, piece_ns, memory_order_relaxed);
    if (atomic_fetch_sub(&lane->unfinished, 1) == 1)
      close_phase(lane);
  }
  return spent_ns > 0;
}
