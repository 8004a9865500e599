// SPDX-License-Identifier: ISC
// The kernels that go around cuFFT.
#include "base/numbers.h"
#include "engine/fake_gpu/job.h"
#include "support/require.h"

#include <string.h>

// It keeps no copy of the filter, and so leaves the last sums for a cancelled run to send again.
static void multiply_head(const void *arguments) {
  const HeadJob *head = arguments;
  HeadProgress *progress = REACH(head->progress);
  const size_t bytes = (size_t)BIN_BYTES << head->line.shift;
  const Product *kept = REACH(head->kept.products);
  const bool is_cancelled = *(const _Atomic uint32_t *)REACH(head->cancel);
  progress->verdict = is_cancelled ? VERDICT_CANCELLED : VERDICT_NEW_FILTER;
  if (!is_cancelled) {
    const Control *job = REACH(head->control);
    const Target *target = REACH((const Target *)job->target);
    if (head->kept.tile_shift != target->tile_shift)
      test_die("the head's graph is for another width of tile");
    fake_multiply(&head->line, target, job);
  }
  for (uint32_t output = 0; output < head->line.outputs; output++) {
    float *sum = fake_spectrum(head->line.sums, head->line.stride, output);
    float *last = fake_reach(kept[output].spectrum, bytes);
    memcpy(is_cancelled ? sum : last, is_cancelled ? last : sum, bytes);
  }
}

static void commit_head(const void *arguments) {
  const HeadJob *head = arguments;
  HeadProgress *progress = REACH(head->progress);
  if (progress->verdict != VERDICT_CANCELLED)
    fake_complete(head->completed, FIRST_JOB + ++progress->jobs);
}

cudaError_t launch_head_multiply(HeadJob head, cudaStream_t stream) {
  return fake_launch(stream, multiply_head, &head, sizeof head);
}

cudaError_t launch_head_commit(HeadJob head, cudaStream_t stream) {
  return fake_launch(stream, commit_head, &head, sizeof head);
}

typedef struct {
  BatchStep step;
  BatchSpace space;
} Step;

static uint32_t count_units(const BatchList *list, const BatchJob *job, BatchUnit unit) {
  return (job + 1 < list->jobs + list->count ? job[1].first : list->units)[unit] - job->first[unit];
}

static void run_step(const Step *step, const BatchList *list, const BatchJob *job) {
  const BatchSpace *space = &step->space;
  const uint32_t size = 1U << space->shift;
  InputSpectra line = job->line;
  for (uint32_t i = 0; i < count_units(list, job, UNIT_INPUT); i++) {
    const size_t row = job->first[UNIT_INPUT] + i;
    if (step->step == BATCH_GATHER)
      fake_read_window(&job->input, &line, i, &job->control,
                       fake_spectrum(space->windows, size / 2, row));
    if (step->step == BATCH_STORE)
      memcpy(fake_spectrum(line.delay_line, line.stride, i * line.depth + job->control.place),
             fake_spectrum(space->spectra, line.stride, row), (size_t)size * BIN_BYTES);
  }
  if (step->step == BATCH_GATHER && job->transition)
    fake_copy_transition(&line, job->transition);
  const uint32_t tiles = count_units(list, job, UNIT_TILE) + count_units(list, job, UNIT_BUS_TILE);
  if (step->step == BATCH_MULTIPLY && tiles) {
    if (!(space->kinds & (line.bank ? BATCH_BANKS : BATCH_FIXED)) || (line.bank && !list->banks))
      test_die("no kernel multiplies for this kind of filter");
    if (tiles != tiles_of(&line, job->target.tile_shift))
      test_die("a job has %u tiles in its batch", tiles);
    line.sums = (char *)space->spectra + (size_t)job->first[UNIT_SUM] * line.stride * QUAD_BYTES;
    fake_multiply(&line, &job->target, &job->control);
  }
  for (uint32_t o = 0; step->step == BATCH_SCATTER && tiles && o < line.outputs; o++) {
    const size_t row = job->first[UNIT_SUM] + o;
    float *block = fake_spectrum(space->windows, size / 2, row) + size;
    if (line.bank)
      fake_fade(&line, fake_spectrum(space->windows, size / 2, row + line.outputs) + size, block);
    fake_write_block(&job->target.results, job->control.block, space->shift, o, block);
  }
  if (step->step == BATCH_COMMIT && job->completed)
    fake_complete(job->completed, job->next_job);
}

static void list_solo(SoloLane *lane, BatchList *list) {
  memset(list, 0, offsetof(BatchList, jobs));
  if (*(const _Atomic uint32_t *)REACH(lane->cancel))
    return;
  Control control = *REACH(&lane->controls[lane->job.next_job & lane->job_mask]);
  const uint32_t number = lane->job.next_job++;
  if (lane->first_audible)
    control_skip_stale(&control, *(const _Atomic uint64_t *)REACH(lane->first_audible),
                       lane->partitions);
  else
    control.block = 1;
  BatchJob *job = &list->jobs[list->count++];
  *job = lane->job;
  job->control = control;
  if (control.target)
    job->target = *REACH((const Target *)control.target);
  if (control.target && job->line.bank)
    job->transition = transition_of_job(&lane->transitions, number);
  list->banks = job->transition != NULL;
  batch_job_units(job, list->units);
}

static void run_batch_step(const void *arguments) {
  const Step *step = arguments;
  const BatchSpace *space = &step->space;
  BatchList *list = fake_reach(space->list, offsetof(BatchList, jobs) +
                                                (space->solo ? 1 : space->rows) * sizeof(BatchJob));
  uint32_t *number = space->solo ? NULL : REACH(space->number);
  if (step->step == BATCH_FETCH && !number) {
    list_solo(REACH(space->solo), list);
  } else if (step->step == BATCH_FETCH) {
    const BatchList *from = REACH(&space->lists[*number % BATCH_LISTS]);
    if (MAX(from->count, MAX(from->units[UNIT_INPUT], from->units[UNIT_SUM])) > space->rows)
      test_die("a batch does not fit its graph");
    memcpy(list, from, offsetof(BatchList, jobs) + from->count * sizeof(BatchJob));
  }
  const size_t window_bytes = space->rows * sizeof(float) * 2 << space->shift;
  if (step->step == BATCH_GATHER)
    memset(fake_reach(space->windows, window_bytes), 0, window_bytes);
  // Once a solo lane's job is complete, its next may run on another stream.
  for (uint32_t j = 0, count = list->count; j < count; j++)
    run_step(step, list, &list->jobs[j]);
  if (step->step == BATCH_COMMIT && number)
    *(_Atomic uint32_t *)REACH(space->finished) = ++*number;
}

cudaError_t launch_batch_step(BatchStep step, BatchSpace batch, cudaStream_t stream) {
  return fake_launch(stream, run_batch_step, &(Step){step, batch}, sizeof(Step));
}
