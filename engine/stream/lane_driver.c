// SPDX-License-Identifier: ISC
#include "stream/lane_driver.h"

#include "base/clock.h"
#include "base/hot.h"
#include "base/samples.h"

LaneDriver lane_driver(const Stage *stage, uint32_t lane, const LaneGeometry *geometry,
                       uint32_t rate, int64_t timeout_ns) {
  const int64_t slack_ns = geometry->slack * NS_PER_S / rate;
  return (LaneDriver){.submitted = FIRST_JOB,
                      .completed = FIRST_JOB,
                      .shift = log2_of(geometry->partition),
                      .offset = geometry->offset,
                      .lane = stage->lanes[lane],
                      .partitions = geometry->partitions,
                      .depth =
                          lane_depth(geometry->partition, geometry->partitions, geometry->offset),
                      .most_jobs = lane_most_jobs(geometry),
                      .bell_bias = *stage->lanes[lane].submitted - FIRST_JOB,
                      .period_ns = geometry->partition * NS_PER_S / rate,
                      .patience_ns = lane_patience_ns(slack_ns),
                      .stage = stage,
                      .slack_ns = slack_ns,
                      .timeout_ns = timeout_ns};
}

static void skip_blocks(LaneDriver *driver, uint64_t audible) {
  if (audible <= driver->audible)
    return;
  driver->audible = audible;
  atomic_store_explicit(driver->lane.first_audible, audible, memory_order_relaxed);
  driver->next_block = MAX(driver->next_block, audible - (driver->partitions - 1));
}

void lane_begin_at(LaneDriver *driver, uint64_t begin) {
  driver->begin = begin & ~UINT64_C(3);
  driver->next_block = MAX(driver->next_block, begin >> driver->shift);
  skip_blocks(driver, begin >> driver->shift);
}

void lane_skip_to(LaneDriver *driver, uint64_t frame) {
  skip_blocks(driver, lane_block_at(driver, frame));
}

static bool has_records(LaneDriver *driver, uint32_t count) {
  return lane_has(driver, driver->submitted + count - driver->most_jobs);
}

/// For the next job. It mostly is the same as the one that had its place.
static void write_transition(const LaneDriver *driver, const Transition *transition) {
  Transition *place = transition_of_job(&driver->lane.transitions, driver->submitted);
  if (place->serial != transition->serial)
    memcpy(place, transition, transition_length(transition) * sizeof *place);
}

static void write_record(LaneDriver *driver, uint64_t block, const LaneOutput *output,
                         uint32_t fresh, int64_t now) {
  const uint64_t sounding = block + 1 - (driver->begin >> driver->shift);
  if (output && output->fader)
    write_transition(driver, fader_advance(output->fader, block));
  *lane_control(driver, driver->submitted++) =
      (Control){.target = output ? output->target : NULL,
                .block = block,
                .submitted_at = now,
                .fresh = fresh,
                .place = (uint16_t)(block % driver->depth),
                .ages = (uint16_t)MIN(sounding, driver->partitions)};
}

static void keep_in_use(const LaneDriver *driver, LaneOutput *output) {
  output->last_job = driver->submitted;
  output->has_jobs = true;
}

/// A locked addition would wait for every store before it, and those are to cold lines.
static void add_to_bell(const LaneDriver *driver, uint32_t count) {
  if (driver->lane.is_polled)
    atomic_store_explicit(driver->lane.submitted, driver->submitted + driver->bell_bias,
                          memory_order_release);
  else
    atomic_fetch_add(driver->lane.submitted, count);
}

/// Rings for the jobs from `first` on.
HOT static void ring(LaneDriver *driver, uint32_t first, int64_t now) {
  if (driver->submitted == first)
    return;
  add_to_bell(driver, driver->submitted - first);
  // A caller that runs ahead of the clock will want the result sooner than its slack says.
  const bool is_hurried = now - driver->rung_at < driver->period_ns / 2;
  driver->lane.notify(driver->lane.context, is_hurried ? now : now + driver->patience_ns);
  driver->rung_at = now;
  for (size_t o = 0; o < COUNT_OF(driver->outputs) && driver->outputs[o]; o++)
    keep_in_use(driver, driver->outputs[o]);
}

HOT void lane_submit(LaneDriver *driver, uint64_t end) {
  if (end <= driver->next_block)
    return;
  const int64_t now = clock_now();
  const uint32_t first = driver->submitted;
  while (driver->next_block < end && has_records(driver, COUNT_OF(driver->outputs))) {
    const uint64_t block = driver->next_block++;
    uint32_t fresh =
        (uint32_t)MIN(((block + 1) << driver->shift) - driver->begin, UINT64_C(2) << driver->shift);
    for (size_t o = 0; o < COUNT_OF(driver->outputs) && driver->outputs[o]; o++) {
      LaneOutput *output = driver->outputs[o];
      if (MAX(output->next, driver->audible) != block)
        continue;
      write_record(driver, block, output, fresh, now);
      output->next = block + 1;
      fresh = 0;
    }
    if (fresh)
      write_record(driver, block, NULL, fresh, now);
  }
  ring(driver, first, now);
}

bool lane_replay(LaneDriver *driver, LaneOutput *output, uint32_t most) {
  output->next = MAX(output->next, driver->audible);
  if (output->next >= driver->next_block)
    return true;
  const int64_t now = clock_now();
  const uint32_t first = driver->submitted;
  for (; most && output->next < driver->next_block && has_records(driver, 1); most--)
    write_record(driver, output->next++, output, 0, now);
  driver->rung_at = now;
  ring(driver, first, now);
  return output->next == driver->next_block;
}

HOT void lane_submit_head(LaneDriver *driver, LaneOutput *output, uint64_t serial,
                          const Transition *transition) {
  if (transition)
    write_transition(driver, transition);
  // A line that the GPU has read is slow to write, and the record seldom changes.
  Control *control = driver->lane.controls;
  if (control->block != serial)
    *control = (Control){
        .target = output->target, .block = serial, .fresh = 2U << driver->shift, .ages = 1};
  driver->submitted++;
  add_to_bell(driver, 1);
  driver->lane.notify(driver->lane.context, 0);
  keep_in_use(driver, output);
}

const Transition *lane_transition(const LaneDriver *driver, const LaneOutput *output,
                                  uint64_t block) {
  for (uint32_t age = 1; age <= driver->most_jobs && block < output->next; age++) {
    const Control *control = lane_control(driver, driver->submitted - age);
    if (control->target == output->target && control->block == block)
      return transition_of_job(&driver->lane.transitions, driver->submitted - age);
  }
  return fader_advance(output->fader, block);
}

HOT bool lane_find_job(LaneDriver *driver, LaneOutput *output, uint64_t block, uint32_t *job) {
  if (block < output->ready)
    return false;
  lane_has(driver, driver->submitted);
  uint64_t ready = output->next;
  for (*job = driver->submitted; *job != driver->completed;) {
    const Control *control = lane_control(driver, --*job);
    if (control->target != output->target)
      continue;
    if (control->block == block)
      return true;
    ready = control->block;
  }
  output->ready = ready;
  return false;
}

void lane_note_transformed(LaneDriver *driver) {
  lane_has(driver, driver->submitted);
  uint32_t job = driver->completed;
  while (job != driver->submitted && !lane_control(driver, job)->fresh)
    job++;
  driver->transformed =
      job == driver->submitted ? driver->next_block : lane_control(driver, job)->block;
}

HOT void lane_prefetch(const LaneDriver *driver, const LaneOutput *output, uint64_t frame,
                       uint32_t frames) {
  const uint64_t end = frame + frames;
  if (end >> driver->shift > driver->next_block) {
    __builtin_prefetch((const void *)driver->lane.submitted, 1);
    __builtin_prefetch(lane_control(driver, driver->submitted), 1);
  }
  if (lane_block_at(driver, end - 1) >= output->ready)
    __builtin_prefetch((const void *)driver->lane.completed);
  const float *from = ring_at(&output->results, frame - driver->offset);
  for (uint32_t c = 0; c < MIN(output->channel_count, CHANNELS_AHEAD); c++)
    samples_prefetch(from + (size_t)c * output->results.channel_stride, frames);
}

HOT void lane_collect(const LaneDriver *driver, const LaneOutput *output, uint64_t frame,
                      uint32_t frames, float *const *out) {
  const Ring *ring = &output->results;
  const size_t stride = ring->channel_stride;
  const uint64_t silent = MAX(lane_first_frame(driver), frame) - frame;
  for (uint64_t done = silent, run; done < frames; done += run) {
    const uint64_t at = frame + done - driver->offset;
    run = MIN(frames - done, ring->segment_frames - (at & (ring->segment_frames - 1)));
    const float *from = ring_at(ring, at);
    for (uint32_t c = 0; c < output->channel_count; c++, from += stride) {
      if (c + CHANNELS_AHEAD < output->channel_count)
        samples_prefetch(from + CHANNELS_AHEAD * stride, run);
      samples_add(out[output->channels ? output->channels[c] : c] + done, from, run);
    }
  }
}
