// SPDX-License-Identifier: ISC
#include "cuda/batcher.h"

#define SHORTEST_POLL_NS (20 * NS_PER_US)
#define HEALTH_CHECK_NS (50 * NS_PER_MS)

_Atomic uint32_t *batcher_add(Batcher *batcher, BatchLane *lane, int64_t period_ns,
                              int64_t slack_ns) {
  uint32_t index = 0;
  while (index < batcher->lane_count && batcher->lanes[index])
    index++;
  if (index == MOST_BATCH_LANES)
    return NULL;
  const int64_t patience_ns = lane_patience_ns(slack_ns);
  batcher->patience_ns = batcher->lane_count ? MIN(batcher->patience_ns, patience_ns) : patience_ns;
  batcher->period_ns = period_ns;
  batcher->lane_count = MAX(batcher->lane_count, index + 1);
  batcher->lanes[lane->index = index] = lane;
  batcher->bells[index] = batcher->taken[index] = FIRST_JOB;
  return &batcher->bells[index];
}

void batcher_remove(Batcher *batcher, const BatchLane *lane) {
  batcher->lanes[lane->index] = NULL;
  batcher->taken[lane->index] = batcher->bells[lane->index];
  while (batcher->lane_count && !batcher->lanes[batcher->lane_count - 1])
    batcher->lane_count--;
}

/// Returns whether that made it due sooner.
static bool make_due(Batcher *batcher, int64_t at) {
  int64_t due = batcher->due_at;
  while (at < due)
    if (atomic_compare_exchange_weak(&batcher->due_at, &due, at))
      return true;
  return false;
}

void batcher_notify(void *context, int64_t look_by) {
  Batcher *batcher = context;
  if (make_due(batcher, look_by) && look_by < batcher->alarm->looks_at)
    wakeup_post(&batcher->alarm->wakeup);
}

/// Returns the job's entry, or NULL if the list has no room for it.
static BatchJob *append_job(BatchList *list, uint32_t rows, const BatchLane *lane,
                            const Control *control, uint32_t number) {
  if (list->count == rows)
    return NULL;
  BatchJob *job = &list->jobs[list->count];
  *job = lane->job;
  job->control = *control;
  if (control->target)
    job->target = *(const Target *)control->target;
  if (control->target && job->line.bank)
    job->transition = transition_of_job(&lane->transitions, number);
  uint32_t units[UNIT_COUNT];
  batch_job_units(job, units);
  if (list->units[UNIT_INPUT] + units[UNIT_INPUT] > rows ||
      list->units[UNIT_SUM] + units[UNIT_SUM] > rows)
    return NULL;
  list->count++;
  list->banks += job->transition != NULL;
  for (BatchUnit unit = 0; unit < UNIT_COUNT; unit++) {
    job->first[unit] = list->units[unit];
    list->units[unit] += units[unit];
  }
  return job;
}

/// Returns whether it took them all. A batch stores every window before it multiplies, so it ends
/// before one that would take the place of another that it needs. A bank has space for one job.
static bool take_jobs(Batcher *batcher, BatchList *list, uint32_t index, uint32_t submitted) {
  const BatchLane *lane = batcher->lanes[index];
  const uint64_t first_audible = atomic_load_explicit(lane->first_audible, memory_order_relaxed);
  uint64_t oldest = UINT64_MAX;
  BatchJob *last = NULL;
  for (uint32_t *taken = &batcher->taken[index]; *taken != submitted; last->next_job = ++*taken) {
    Control control = lane->controls[*taken & lane->job_mask];
    control_skip_stale(&control, first_audible, lane->partitions);
    if (last && !control.fresh && !control.target)
      continue;
    if ((control.fresh && control.block - MIN(oldest, control.block) >= lane->job.line.depth) ||
        (last && last->transition))
      return false;
    BatchJob *job = append_job(list, batcher->graphs->space.rows, lane, &control, *taken);
    if (!job)
      return false;
    if (last)
      last->completed = NULL;
    last = job;
    if (control.target || control.fresh)
      oldest = MIN(oldest, control.block - (control.target ? control.ages - 1U : 0));
  }
  return true;
}

/// Returns whether jobs are left over.
static bool launch_batch(Batcher *batcher) {
  BatchList *list = (BatchList *)&batcher->graphs->space.lists[batcher->launched % BATCH_LISTS];
  list->count = list->banks = 0;
  for (BatchUnit unit = 0; unit < UNIT_COUNT; unit++)
    list->units[unit] = 0;
  bool has_more = false;
  // Lanes that found no room are the first next time.
  uint32_t index = batcher->resume;
  for (uint32_t left = batcher->lane_count; left; left--, index++) {
    index = index < batcher->lane_count ? index : 0;
    const uint32_t submitted = batcher->bells[index];
    const uint32_t before = batcher->taken[index];
    if (submitted == before || take_jobs(batcher, list, index, submitted))
      continue;
    if (!has_more)
      batcher->resume = index + (batcher->taken[index] != before);
    has_more = true;
  }
  if (list->count && gpu_check(batcher->gpu, batch_launch(batcher->graphs, list)))
    batcher->launched++;
  return has_more;
}

int64_t batcher_serve(Batcher *batcher, int64_t now) {
  const int64_t due = batcher->due_at;
  const uint32_t under_way =
      batcher->launched - atomic_load((_Atomic uint32_t *)batcher->graphs->space.finished);
  if (due == NEVER)
    return batcher->expected_at > now ? batcher->expected_at
           : under_way                ? now + HEALTH_CHECK_NS
                                      : NEVER;
  if (due > now + batcher->patience_ns / 2)
    return due;
  // Callers that are ahead of the clock would use up the lists on a job each.
  const bool is_early = now - batcher->launched_at < batcher->patience_ns;
  if (under_way >= (is_early ? 2 : BATCH_LISTS))
    return now +
           MIN(MAX((now - due) / 4, SHORTEST_POLL_NS), batcher->patience_ns + SHORTEST_POLL_NS);
  // Before the bells are read, so that no later ring goes unseen.
  batcher->due_at = NEVER;
  batcher->launched_at = now;
  if (launch_batch(batcher)) {
    make_due(batcher, now);
    return now;
  }
  // In a live stream the next job comes a period after this one, and then needs to wake nobody.
  batcher->expected_at = due + batcher->period_ns - batcher->patience_ns / 4;
  return MIN(batcher->expected_at, now + HEALTH_CHECK_NS);
}
