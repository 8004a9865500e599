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
constexpr uint32_t NO_BELL = 0;

struct Tile {
  uint32_t bell;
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

__device__ inline bool has_result(const ResidentLane &lane) {
  return lane.is_head || lane.job.target;
}

/// Where a tile is a whole output, its worker transforms it back too, which saves a phase.
__device__ inline Phase last_phase(const ResidentLane &lane) {
  if (!has_result(lane)) {
    return PHASE_INPUTS;
  }
  const bool is_whole = lane.target.tile_shift == lane.line.shift - 1 && !lane.line.bank;
  return is_whole && !lane.target.is_small ? PHASE_MULTIPLY : PHASE_OUTPUTS;
}

__device__ inline uint32_t batches_for(const ResidentLane &lane, uint32_t channels) {
  return (channels + batch_of(lane) - 1) / batch_of(lane);
}

__device__ inline uint32_t input_tiles(const ResidentLane &lane) {
  return lane.job.fresh ? batches_for(lane, lane.line.inputs) : 0;
}

/// One more tile, after a bank's inputs, copies its transition.
__device__ inline uint32_t tiles_in(const ResidentLane &lane, Phase phase) {
  return phase == PHASE_INPUTS     ? input_tiles(lane) + (lane.line.bank && has_result(lane))
         : phase == PHASE_MULTIPLY ? tiles_of(&lane.line, lane.target.tile_shift)
                                   : batches_for(lane, lane.line.outputs);
}

/// [one thread]
__device__ inline void open_phase(ResidentState *state, uint32_t bell, const ResidentLane &lane,
                                  Phase phase) {
  const uint32_t count = lane.target.is_small ? 1 : tiles_in(lane, phase);
  state->tiles_done[bell] = 0;
  *(volatile uint8_t *)&state->board.urgency[bell] =
      lane.target.fills_bus ? (uint8_t)URGENCY_BUS : lane.urgency;
  // Whoever takes the last ticket clears the urgency, so that has to be set before tickets exist.
  // The fence also passes on the earlier phase's results.
  __threadfence();
  atomicExch(&state->tickets[bell], (unsigned long long)(phase << PHASE_SHIFT | count) << 32);
}

/// Tells the host. The fence makes it see the output before the counter. [one thread]
__device__ inline void complete_job(ResidentLane *stored, const ResidentLane &lane) {
  const uint32_t next = lane.next_job + 1;
  uint32_t *completed = lane.completed;
  stored->next_job = next;
  __threadfence_system();
  *(volatile uint32_t *)completed = next;
}

/// Returns whether the lane has another job. [one thread]
__device__ inline bool close_job(ResidentState *state, uint32_t bell, const ResidentLane &lane) {
  const bool is_head = lane.is_head;
  complete_job(&state->lanes[TABLE_SCHEDULED][bell], lane);
  if (is_head) {
    atomicSub(&state->busy_heads, 1);
  }
  if (atomicSub(&state->backlog[bell], 1) == 1) {
    atomicSub(&state->busy_lanes, 1);
    return false;
  }
  // The bell may have changed hands since the host saw the counter.
  __threadfence();
  return true;
}

/// Reads control records until one has work in it. A fence has come before, so what is read of the
/// lane is fresh. [one thread]
__device__ inline void open_job(ResidentState *state, uint32_t bell) {
  ResidentLane &lane = state->lanes[TABLE_SCHEDULED][bell];
  do {
    // A head's record is read beside its input; see run_tile.
    if (lane.is_head) {
      atomicAdd(&state->busy_heads, 1);
      open_phase(state, bell, lane, PHASE_INPUTS);
      return;
    }
    const uint64_t first_audible = __ldcv(lane.first_audible);
    Control job = load_struct(&lane.controls[lane.next_job & lane.job_mask], FromHost());
    control_skip_stale(&job, first_audible, lane.partitions);
    if (job.fresh || job.target) {
      lane.job = job;
      lane.target = job.target ? load_struct((const Target *)job.target, FromDevice()) : Target{};
      open_phase(state, bell, lane, job.fresh || lane.line.bank ? PHASE_INPUTS : PHASE_MULTIPLY);
      return;
    }
  } while (close_job(state, bell, lane));
}

/// [one thread]
__device__ inline void add_jobs(ResidentState *state, uint32_t bell, uint32_t jobs) {
  // The poller's view of the host's input has to reach whoever works on these jobs.
  __threadfence();
  if (atomicAdd(&state->backlog[bell], jobs) == 0) {
    atomicAdd(&state->busy_lanes, 1);
    // A head's job opens with nothing that the last one wrote.
    if (!state->lanes[TABLE_SCHEDULED][bell].is_head) {
      __threadfence();
    }
    open_job(state, bell);
  }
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
    if (atomicAdd(&state->tiles_done[tile.bell], 1) != tile.count - 1) {
      return;
    }
  }
  if (!lane.target.is_small && tile.phase != last_phase(lane)) {
    open_phase(state, tile.bell, lane, (Phase)(tile.phase + 1));
  } else if (close_job(state, tile.bell, lane)) {
    open_job(state, tile.bell);
  }
}

/// Urgency in the top byte, then a number that spreads workers over equal lanes, then the bell.
__device__ inline uint32_t best_bid(uint4 urgencies, uint32_t first_bell) {
  const uint32_t words[] = {urgencies.x, urgencies.y, urgencies.z, urgencies.w};
  uint32_t best = 0;
  if (words[0] | words[1] | words[2] | words[3]) {
#pragma unroll
    for (uint32_t i = 0; i < 16; i++) {
      const uint32_t bell = first_bell + i;
      const uint32_t spread = ((bell ^ blockIdx.x * 0x2F1U) * 0x9E3779B1U) >> 20;
      best = max(best, (words[i / 4] >> (i % 4 * 8)) << 24 | spread << 12 | bell);
    }
  }
  return best;
}

/// One look at the board, sixteen lanes to a thread. Returns the most urgent bell from
/// `least_urgency` up, and the control words. [one warp]
__device__ inline uint32_t scan_board(const ResidentState *state, uint32_t least_urgency,
                                      uint4 &control) {
  static_assert(MOST_BELLS == 1 << 12 && FIRST_BELL == 16);
  const uint4 first = load_fresh(&state->board.urgency[16 * threadIdx.x]);
  control = {__shfl_sync(~0U, first.x, 0), __shfl_sync(~0U, first.y, 0),
             __shfl_sync(~0U, first.z, 0), 0};
  uint32_t best = threadIdx.x ? best_bid(first, 16 * threadIdx.x) : 0;
#pragma unroll 2
  for (uint32_t bell = 16 * (WARP_THREADS + threadIdx.x); bell < control.z;
       bell += 16 * WARP_THREADS) {
    best = max(best, best_bid(load_fresh(&state->board.urgency[bell]), bell));
  }
  for (uint32_t distance = WARP_THREADS / 2; distance; distance /= 2) {
    best = max(best, __shfl_xor_sync(~0U, best, distance));
  }
  return best >> 24 >= least_urgency ? best % MOST_BELLS : NO_BELL;
}

/// [one thread]
__device__ inline bool claim_tile(ResidentState *state, uint32_t bell, Tile &tile) {
  const unsigned long long ticket = atomicAdd(&state->tickets[bell], 1ULL);
  const uint32_t order = (uint32_t)(ticket >> 32);
  const uint32_t count = order & ((1U << PHASE_SHIFT) - 1);
  if ((uint32_t)ticket >= count) {
    return false;
  }
  tile = {bell, (Phase)(order >> PHASE_SHIFT), (uint32_t)ticket, count};
  // Pairs with the fence in open_phase, and drops what this multiprocessor has cached.
  __threadfence();
  if (tile.index == count - 1) {
    *(volatile uint8_t *)&state->board.urgency[bell] = 0;
  }
  return true;
}

/// Transforms a head's first inputs, while a thread that has none of them reads the control record.
__device__ inline void begin_head(ResidentLane &lane, ResidentLane *stored, float4 *quads) {
  __shared__ ulonglong2 wanted; // Its target and serial number.
  const bool fetches = threadIdx.x == BLOCK_THREADS - 1;
  if (fetches) {
    wanted = __ldcv((const ulonglong2 *)lane.controls);
  }
  transform_inputs(lane, 0, quads);
  if (fetches && wanted.y != lane.job.block) {
    const Target target = load_struct((const Target *)wanted.x, FromDevice());
    stored->job.block = wanted.y;
    stored->target.products = lane.target.products = target.products;
    stored->target.first_product = lane.target.first_product = target.first_product;
  }
  __syncthreads();
}

/// Calls run(index) for each tile of `phase` that `tile` stands for. A small target's one stands
/// for all of all phases. The bounds come from shared memory each time: held in registers, they
/// would be spilled around the multiplication, and come back through a cache that it has emptied.
template <class Run>
__device__ inline void run_phase(const Tile &tile, const ResidentLane &lane, Phase phase, Run run) {
  const bool goes_on =
      lane.target.is_small || (tile.phase == PHASE_MULTIPLY && last_phase(lane) == PHASE_MULTIPLY);
  if (phase < tile.phase || (phase > tile.phase && !goes_on)) {
    return;
  }
  for (uint32_t index = tile.index;
       index < (lane.target.is_small ? tiles_in(lane, phase) : tile.index + 1); index++) {
    run(index);
  }
}

__device__ inline void run_tile(ResidentState *state, const Tile &tile, ResidentLane &lane,
                                float4 *quads) {
  run_phase(tile, lane, PHASE_INPUTS, [&](uint32_t index) {
    if (index == 0 && lane.is_head) {
      begin_head(lane, &state->lanes[TABLE_SCHEDULED][tile.bell], quads);
    } else if (lane.line.bank && index == input_tiles(lane)) {
      copy_transition(lane.line, transition_of_job(&lane.transitions, lane.next_job));
    } else {
      transform_inputs(lane, index, quads);
    }
  });
  const uint32_t *busy_heads = lane.urgency < URGENCY_SOON ? &state->busy_heads : nullptr;
  if (!lane.line.bank) {
    run_phase(tile, lane, PHASE_MULTIPLY, [&](uint32_t index) {
      multiply_tile<false>(lane.line, lane.target, lane.job, index, quads, busy_heads);
    });
  } else if (tile.phase == PHASE_MULTIPLY) {
    multiply_slice<false>(lane.line, lane.target, lane.job, tile.index, quads, busy_heads);
  }
  run_phase(tile, lane, PHASE_OUTPUTS, [&](uint32_t index) {
    transform_outputs(lane, index, last_phase(lane) == PHASE_OUTPUTS ? batch_of(lane) : 1, quads);
  });
}

#endif
