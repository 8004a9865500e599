// SPDX-License-Identifier: ISC
// How the resident kernel's thread blocks share out work, with no lock and no waiting for each
// other.
//
// A job goes through phases, each a number of tiles. A lane with tiles to claim shows its urgency
// on the board. A worker takes a ticket from the most urgent lane, and the worker that finishes a
// phase's last tile opens the next phase.
#ifndef PINFOLD_KERNELS_SCHEDULER_CUH
#define PINFOLD_KERNELS_SCHEDULER_CUH

#include "kernels/job.cuh"

enum Phase : uint32_t { PHASE_INPUTS, PHASE_MULTIPLY, PHASE_OUTPUTS };
constexpr uint32_t PHASE_SHIFT = 28;
constexpr uint32_t NO_SLOT = 0;

struct Tile {
  uint32_t slot;
  Phase phase;
  uint32_t index, count;
};

__device__ inline uint4 load_fresh(const void *words) {
  uint4 value;
  asm volatile("ld.relaxed.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "l"(words)
               : "memory");
  return value;
}

/// Where a tile is a whole spectrum, its worker transforms it back too, which saves a phase.
__device__ inline Phase last_phase(const ResidentLane &lane) {
  const bool is_whole = lane.spectra.tile_shift == lane.spectra.shift - 1;
  return is_whole && !lane.is_solo ? PHASE_MULTIPLY : PHASE_OUTPUTS;
}

/// Only the fields that never change may be read from a `lane` in global memory.
__device__ inline uint32_t tiles_in(const ResidentLane &lane, Phase phase) {
  return phase == PHASE_MULTIPLY
             ? tiles_of(lane.spectra)
             : batches_of(lane, phase == PHASE_INPUTS ? lane.spectra.inputs : lane.spectra.outputs);
}

/// [one thread]
__device__ inline void open_phase(ResidentState *state, uint32_t slot, const ResidentLane &lane,
                                  Phase phase) {
  const uint32_t count = lane.is_solo ? 1 : tiles_in(lane, phase);
  state->tiles_done[slot] = 0;
  *(volatile uint8_t *)&state->board.urgency[slot] = lane.urgency;
  // Whoever takes the last ticket clears the urgency, so that has to be set before tickets exist.
  // The fence also passes on the earlier phase's results.
  __threadfence();
  atomicExch(&state->tickets[slot], (unsigned long long)(phase << PHASE_SHIFT | count) << 32);
}

/// [one thread]
__device__ inline void open_job(ResidentState *state, uint32_t slot) {
  const ResidentLane &lane = state->lanes[TABLE_SCHEDULED][slot];
  if (lane.is_head) {
    atomicAdd(&state->busy_heads, 1);
  }
  open_phase(state, slot, lane, PHASE_INPUTS);
}

/// [one thread]
__device__ inline void add_jobs(ResidentState *state, uint32_t slot, uint32_t jobs) {
  // The poller's view of the host's input has to reach whoever works on these jobs.
  __threadfence();
  if (atomicAdd(&state->backlog[slot], jobs) == 0) {
    atomicAdd(&state->busy_lanes, 1);
    open_job(state, slot);
  }
}

/// Tells the host. The fence makes it see the output before the counter. [one thread]
__device__ inline void complete_job(ResidentLane *stored, const ResidentLane &lane) {
  const uint32_t next = lane.progress.newest + 1;
  stored->progress.job = lane.progress.job + 1;
  stored->progress.newest = next == lane.spectra.depth ? 0 : next;
  __threadfence_system();
  *(volatile uint32_t *)lane.completed = (uint32_t)lane.progress.job + 1;
}

/// [one thread, after a barrier]
__device__ inline void finish_tile(ResidentState *state, const Tile &tile,
                                   const ResidentLane &lane) {
  if (tile.count > 1) {
    // Each block pushes out its own writes; those to the host need the wider fence.
    if (tile.phase == last_phase(lane)) {
      __threadfence_system();
    } else {
      __threadfence();
    }
    if (atomicAdd(&state->tiles_done[tile.slot], 1) != tile.count - 1) {
      return;
    }
  }
  const bool audible = lane.progress.job >= lane.progress.first_audible;
  if (!lane.is_solo && tile.phase != last_phase(lane) && audible) {
    open_phase(state, tile.slot, lane, (Phase)(tile.phase + 1));
    return;
  }
  complete_job(&state->lanes[TABLE_SCHEDULED][tile.slot], lane);
  if (lane.is_head) {
    atomicSub(&state->busy_heads, 1);
  }
  if (atomicSub(&state->backlog[tile.slot], 1) > 1) {
    // The slot may have changed hands since the host saw the counter.
    __threadfence();
    open_job(state, tile.slot);
  } else {
    atomicSub(&state->busy_lanes, 1);
  }
}

/// Urgency in the top byte, then a number that spreads workers over equal lanes, then the slot.
__device__ inline uint32_t best_bid(uint4 urgencies, uint32_t first_slot) {
  const uint32_t words[] = {urgencies.x, urgencies.y, urgencies.z, urgencies.w};
  uint32_t best = 0;
  if (words[0] | words[1] | words[2] | words[3]) {
#pragma unroll
    for (uint32_t i = 0; i < 16; i++) {
      const uint32_t slot = first_slot + i;
      const uint32_t spread = ((slot ^ blockIdx.x * 0x2F1U) * 0x9E3779B1U) >> 20;
      best = max(best, (words[i / 4] >> (i % 4 * 8)) << 24 | spread << 12 | slot);
    }
  }
  return best;
}

/// One look at the board, sixteen lanes to a thread. Returns the most urgent slot from
/// `least_urgency` up, and the control words. [one warp]
__device__ inline uint32_t scan_board(const ResidentState *state, uint32_t least_urgency,
                                      uint4 &control) {
  static_assert(BELL_SLOTS == 1 << 12 && FIRST_SLOT == 16);
  const uint4 first = load_fresh(&state->board.urgency[16 * threadIdx.x]);
  control = {__shfl_sync(~0U, first.x, 0), __shfl_sync(~0U, first.y, 0),
             __shfl_sync(~0U, first.z, 0), 0};
  uint32_t best = threadIdx.x ? best_bid(first, 16 * threadIdx.x) : 0;
#pragma unroll 2
  for (uint32_t slot = 16 * (WARP_THREADS + threadIdx.x); slot < control.z;
       slot += 16 * WARP_THREADS) {
    best = max(best, best_bid(load_fresh(&state->board.urgency[slot]), slot));
  }
  for (uint32_t distance = WARP_THREADS / 2; distance; distance /= 2) {
    best = max(best, __shfl_xor_sync(~0U, best, distance));
  }
  return best >> 24 >= least_urgency ? best % BELL_SLOTS : NO_SLOT;
}

/// [one thread]
__device__ inline bool claim_tile(ResidentState *state, uint32_t slot, Tile &tile) {
  const unsigned long long ticket = atomicAdd(&state->tickets[slot], 1ULL);
  const uint32_t order = (uint32_t)(ticket >> 32);
  const uint32_t count = order & ((1U << PHASE_SHIFT) - 1);
  if ((uint32_t)ticket >= count) {
    return false;
  }
  tile = {slot, (Phase)(order >> PHASE_SHIFT), (uint32_t)ticket, count};
  // Pairs with the fence in open_phase, and drops what this multiprocessor has cached.
  __threadfence();
  if (tile.index == count - 1) {
    *(volatile uint8_t *)&state->board.urgency[slot] = 0;
  }
  return true;
}

/// A solo lane's one tile stands for all tiles of all phases.
__device__ inline void run_tile(const ResidentState *state, const Tile &tile,
                                const ResidentLane &lane, float4 *quads) {
  const bool audible = lane.progress.job >= lane.progress.first_audible;
  const bool goes_on = lane.is_solo ? audible : tile.phase == last_phase(lane);
  for (uint32_t phase = tile.phase; phase <= (goes_on ? PHASE_OUTPUTS : tile.phase); phase++) {
    const uint32_t end = lane.is_solo ? tiles_in(lane, (Phase)phase) : tile.index + 1;
    for (uint32_t index = tile.index; index < end; index++) {
      if (phase == PHASE_INPUTS) {
        transform_inputs(lane, index, quads);
      } else if (phase == PHASE_MULTIPLY) {
        multiply_tile<false>(lane.spectra, lane.progress.newest, index, quads,
                             lane.urgency < URGENCY_SOON ? &state->busy_heads : nullptr);
      } else {
        transform_outputs(lane, index, last_phase(lane) == PHASE_OUTPUTS ? lane.batch : 1, quads);
      }
    }
  }
}

#endif
