// SPDX-License-Identifier: ISC
#include "cpu/lane.h"

#include "base/error.h"
#include "base/numbers.h"
#include "cpu/costs.h"
#include "cpu/floats.h"

#include <stdlib.h>
#include <string.h>

static PhaseShape shape_of(size_t units, double ns) {
  const size_t pieces = MIN(units, (size_t)(ns / PIECE_NS) + 1);
  return (PhaseShape){units, (uint32_t)pieces, (int64_t)(ns / (double)pieces) + 1};
}

PinfoldStatus cpu_lane_init(CpuLane *lane, Lane *port, const SpectraTable *table,
                            const History *history, PinfoldError *why) {
  lane->port = port;
  const PinfoldStatus status = cpu_level_init(&lane->level, table, history, why);
  if (status != PINFOLD_OK)
    return status;
  const uint32_t size = table->level.partition;
  const double transform_ns = cost_of_transform(size);
  lane->shapes[PHASE_INPUTS] = shape_of(table->input_count, table->input_count * transform_ns);
  lane->shapes[PHASE_SUMS] = shape_of(cpu_level_sum_count(&lane->level),
                                      cost_of_products(table, (double)table->products * size));
  lane->shapes[PHASE_OUTPUTS] = shape_of(table->output_count, table->output_count * transform_ns);
  for (Phase phase = 0; phase < PHASE_COUNT; phase++)
    lane->job_ns += lane->shapes[phase].pieces * lane->shapes[phase].piece_ns;

  port->table = table;
  port->submitted = &lane->submitted;
  port->completed = &lane->completed;
  port->output = (Ring){.slot_frames = size,
                        .slots = lane_output_blocks(&table->level),
                        .slot_stride = (size_t)table->output_count * size,
                        .channel_stride = size};
  port->output.samples = floats_new_zero(port->output.slots * port->output.slot_stride);
  return port->output.samples ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

void cpu_lane_free(CpuLane *lane) {
  cpu_level_free(&lane->level);
  if (lane->port)
    free(lane->port->output.samples);
}

void cpu_lane_start(CpuLane *lane, uint64_t first_job) {
  lane->job = first_job;
  atomic_store(&lane->submitted, (uint32_t)first_job);
  atomic_store(&lane->completed, (uint32_t)first_job);
}

void cpu_lane_clear(CpuLane *lane) {
  const Ring *ring = &lane->port->output;
  input_spectra_clear(&lane->level.input);
  memset(ring->samples, 0, ring->slots * ring->slot_stride * sizeof(float));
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
  atomic_store(&lane->unfinished, lane->shapes[phase].pieces);
  atomic_store(&lane->unclaimed, lane->shapes[phase].pieces);
}

static void close_job(CpuLane *lane, uint64_t next) {
  lane->job = next;
  atomic_store_explicit(&lane->job_spent_ns, 0, memory_order_relaxed);
  atomic_store(&lane->completed, (uint32_t)next);
  atomic_store(&lane->open, false);
}

/// Opens the next job, or passes over those whose input no audible job will meet.
static void open_job(CpuLane *lane) {
  const uint32_t backlog = cpu_lane_backlog(lane);
  const uint64_t audible = atomic_load(&lane->port->first_audible);
  const uint64_t oldest = audible - MIN(audible, lane->level.input.slots - 1);
  if (backlog == 0) {
    atomic_store(&lane->open, false);
  } else if (lane->job < oldest) {
    input_spectra_clear(&lane->level.input);
    close_job(lane, MIN(oldest, lane->job + backlog));
  } else {
    input_spectra_advance(&lane->level.input);
    open_phase(lane, PHASE_INPUTS);
  }
}

static void close_phase(CpuLane *lane) {
  if (lane->phase == PHASE_OUTPUTS || lane->job < atomic_load(&lane->port->first_audible))
    close_job(lane, lane->job + 1);
  else
    open_phase(lane, lane->phase + 1);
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
      *piece = lane->shapes[lane->phase].pieces - unclaimed;
      return true;
    }
  }
}

static void run_piece(CpuLane *lane, uint32_t piece) {
  CpuLevel *level = &lane->level;
  const PhaseShape *shape = &lane->shapes[lane->phase];
  const size_t from = (size_t)((uint64_t)shape->units * piece / shape->pieces);
  const size_t to = (size_t)((uint64_t)shape->units * (piece + 1) / shape->pieces);
  if (lane->phase == PHASE_INPUTS) {
    cpu_level_take(level, lane->job, (uint32_t)from, (uint32_t)to);
  } else if (lane->phase == PHASE_SUMS) {
    const Products products = cpu_level_products(level);
    level->fft->kernels->multiply(&products, from, to);
  } else {
    const Ring *ring = &lane->port->output;
    float *slot = ring_at(ring, lane->job * ring->slot_frames);
    for (size_t output = from; output < to; output++)
      cpu_level_give(level, (uint32_t)output, slot + output * ring->channel_stride);
  }
}

bool cpu_lane_work(CpuLane *lane) {
  int64_t spent_ns = 0;
  uint32_t piece = 0;
  while (spent_ns < PIECE_NS / 2 && claim(lane, &piece)) {
    const int64_t piece_ns = lane->shapes[lane->phase].piece_ns;
    run_piece(lane, piece);
    spent_ns += piece_ns;
    atomic_fetch_add_explicit(&lane->job_spent_ns, piece_ns, memory_order_relaxed);
    if (atomic_fetch_sub(&lane->unfinished, 1) == 1)
      close_phase(lane);
  }
  return spent_ns > 0;
}
