// SPDX-License-Identifier: ISC
// The resident kernel, as one thread that runs the most urgent job each time.
#include "base/clock.h"
#include "base/numbers.h"
#include "engine/fake_gpu/job.h"

typedef struct {
  ResidentState *state;
  ResidentMailbox *mailbox;
  uint32_t number;
  uint64_t length_ns;
} Lease;

static uint32_t read_word(const uint32_t *word) {
  return *(const _Atomic uint32_t *)word;
}

static void run_job(ResidentLane *lane) {
  const InputSpectra *line = &lane->line;
  const uint32_t size = 1U << line->shift;
  Control job = *REACH(&lane->controls[lane->next_job & lane->job_mask]);
  if (lane->is_head)
    job.block = 1;
  else
    control_skip_stale(&job, *(const _Atomic uint64_t *)REACH(lane->first_audible),
                       lane->partitions);
  float window[2 * LARGEST_PARTITION];
  for (uint32_t input = 0; job.fresh && input < line->inputs; input++) {
    fake_read_window(&lane->input, line, input, &job, window);
    fake_forward(window, window + size, size,
                 fake_spectrum(line->delay_line, line->stride, input * line->depth + job.place));
  }
  if (job.target) {
    const Target *target = REACH((const Target *)job.target);
    if (line->bank)
      fake_copy_transition(line, transition_of_job(&lane->transitions, lane->next_job));
    fake_multiply(line, target, &job);
    for (uint32_t output = 0; output < line->outputs; output++) {
      fake_inverse(fake_spectrum(line->sums, line->stride, output), size, window);
      if (line->bank) {
        fake_inverse(fake_spectrum(line->sums, line->stride, line->outputs + output), size,
                     window + size);
        fake_fade(line, window + size, window);
      }
      fake_write_block(lane->is_head ? &lane->target.results : &target->results, job.block,
                       line->shift, output, window);
    }
  }
  fake_complete(lane->completed, ++lane->next_job);
}

/// Returns whether there was one.
static bool run_most_urgent(ResidentState *state, const ResidentMailbox *mailbox) {
  ResidentLane *best = NULL;
  uint32_t *seen = NULL;
  for (BellTableKind kind = 0; kind < TABLE_COUNT; kind++) {
    const BellTable *table = &mailbox->tables[kind];
    for (uint32_t bell = FIRST_BELL; bell < read_word(&table->control.bells_in_use); bell++) {
      ResidentLane *lane = &state->lanes[kind][bell];
      if (read_word(&table->bells[bell]) != state->seen[kind][bell] &&
          (!best || lane->urgency > best->urgency)) {
        best = lane;
        seen = &state->seen[kind][bell];
      }
    }
  }
  if (best) {
    ++*seen;
    run_job(best);
  }
  return best != NULL;
}

static void serve_lease(const void *arguments) {
  const Lease *lease = arguments;
  ResidentState *state = REACH(lease->state);
  ResidentMailbox *mailbox = REACH(lease->mailbox);
  const uint32_t *cut = &mailbox->tables[TABLE_QUICK].control.cut_lease;
  const int64_t end = clock_now() + (int64_t)lease->length_ns;
  uint32_t *looks = &state->working[0];
  while (clock_now() < end && (int32_t)(read_word(cut) - lease->number) < 0) {
    if (!fake_may_work())
      return;
    *looks = !pinfold_fake_gpu.jobs_stall && run_most_urgent(state, mailbox) ? 0 : *looks + 1;
    if (*looks)
      fake_pause(*looks);
  }
  *(_Atomic uint32_t *)&mailbox->busy_lanes = *looks == 0;
  *(_Atomic uint32_t *)&mailbox->ended_lease = lease->number;
}

cudaError_t resident_configure(uint32_t bins, int *blocks_per_multiprocessor) {
  (void)bins;
  *blocks_per_multiprocessor = 2;
  return fake_call();
}

cudaError_t launch_resident(ResidentState *state, ResidentMailbox *mailbox, uint32_t lease,
                            uint64_t lease_ns, GridSize grid, cudaStream_t stream) {
  (void)grid;
  return fake_launch(stream, serve_lease, &(Lease){state, mailbox, lease, lease_ns}, sizeof(Lease));
}
