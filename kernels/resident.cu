// SPDX-License-Identifier: ISC
// The persistent kernel. Block 0 polls the host for quick heads, does them itself and keeps the
// lease. Block 1 polls for all other lanes and hands their jobs on through device memory to the
// rest, the workers. No block ever waits for another without a deadline, so they need not all be
// resident.
#include "kernels/clock.cuh"
#include "kernels/launch.h"
#include "kernels/scheduler.cuh"

namespace {

constexpr uint32_t FIRST_WORKER = TABLE_COUNT;
constexpr uint32_t BELL_ROUNDS = MOST_BELLS / 4 / BLOCK_THREADS;

struct Lease {
  ResidentState *state;
  ResidentMailbox *mailbox;
  uint32_t number;
  uint64_t length_ns;
};

extern __shared__ float4 quads[];
__shared__ ResidentLane lane;

/// A block leaves by then whatever the others do.
__device__ uint64_t last_moment(const Lease &lease, uint64_t began) {
  return began + 2 * lease.length_ns;
}

/// The host fills the rings before it rings, so a bell is read with acquire order.
__device__ uint4 read_bells(const uint32_t *bells) {
  uint4 value;
  asm volatile("ld.acquire.sys.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "l"(bells)
               : "memory");
  return value;
}

__device__ void fetch_lane(const ResidentLane *stored) {
  if (threadIdx.x < sizeof lane / sizeof(uint4)) {
    ((uint4 *)&lane)[threadIdx.x] = __ldcg((const uint4 *)stored + threadIdx.x);
  }
  __syncthreads();
}

/// A thread owns four bells in each round, and remembers what they last showed.
struct Listener {
  uint4 seen[BELL_ROUNDS];
  uint4 control; ///< Thread 0's.

  __device__ static uint32_t first_bell(uint32_t round) {
    return 4 * (round * BLOCK_THREADS + threadIdx.x);
  }

  __device__ explicit Listener(const uint32_t *saved) : control() {
    for (uint32_t round = 0; round < BELL_ROUNDS; round++) {
      seen[round] = __ldcg((const uint4 *)&saved[first_bell(round)]);
    }
  }

  __device__ void save(uint32_t *saved) const {
    for (uint32_t round = 0; round < BELL_ROUNDS; round++) {
      *(uint4 *)&saved[first_bell(round)] = seen[round];
    }
  }

  /// Reads the bells once, and calls rung(bell, jobs) for each that has moved.
  template <class Rung>
  __device__ void listen(const BellTable &table, uint32_t bells_in_use, Rung rung) {
#pragma unroll
    for (uint32_t round = 0; round < BELL_ROUNDS; round++) {
      const uint32_t bell = first_bell(round);
      if (bell >= max(bells_in_use, FIRST_BELL)) {
        break;
      }
      const uint4 now = read_bells(&table.bells[bell]);
      if (bell < FIRST_BELL) {
        control = now;
        continue;
      }
      const uint4 before = seen[round];
      seen[round] = now;
      const uint4 more = {now.x - before.x, now.y - before.y, now.z - before.z, now.w - before.w};
      if (more.x | more.y | more.z | more.w) {
#pragma unroll 1
        for (uint32_t i = 0; i < 4; i++) {
          const uint32_t jobs = i == 0 ? more.x : i == 1 ? more.y : i == 2 ? more.z : more.w;
          if (jobs) {
            rung(bell + i, jobs);
          }
        }
      }
    }
  }
};

/// Ends a lease from the bottom up, so that urgent work never waits for a long tile to finish.
/// Returns true once every worker has left. [one thread]
__device__ bool close_tiers(const Lease &lease) {
  ResidentState *state = lease.state;
  for (uint32_t tier = 0; tier < TIER_COUNT; tier++) {
    *(volatile uint32_t *)&state->board.control.closed_lease[tier] = lease.number;
    if (*(volatile uint32_t *)&state->working[tier]) {
      return false;
    }
  }
  return true;
}

__device__ void serve_quick_heads(const Lease &lease) {
  __shared__ uint16_t rung[MOST_BELLS];
  __shared__ uint32_t rung_count, bells_in_use, cut_lease, is_over;
  ResidentState *state = lease.state;
  const uint64_t began = now_ns();
  Listener listener(state->seen[TABLE_QUICK]);
  uint32_t in_use = 0;
  uint32_t fetched = NO_BELL; // A bell changes hands only between leases.
  bool is_cut = false;
  if (threadIdx.x == 0) {
    rung_count = 0;
  }
  for (bool over = false; !over;) {
    __syncthreads();
    // A head has at most one request out.
    listener.listen(lease.mailbox->tables[TABLE_QUICK], in_use, [](uint32_t bell, uint32_t) {
      rung[atomicAdd(&rung_count, 1)] = (uint16_t)bell;
    });
    if (threadIdx.x == 0) {
      bells_in_use = listener.control.x;
      cut_lease = listener.control.y;
    } else if (threadIdx.x == BLOCK_THREADS - 1) {
      const uint64_t now = now_ns();
      const bool is_due = is_cut || now > began + lease.length_ns;
      is_over = is_due && (close_tiers(lease) || now > last_moment(lease, began));
    }
    __syncthreads();
    const uint32_t count = rung_count;
    in_use = bells_in_use;
    is_cut = (int32_t)(cut_lease - lease.number) >= 0;
    over = is_over;
    for (uint32_t i = 0; i < count; i++) {
      ResidentLane *stored = &state->lanes[TABLE_QUICK][rung[i]];
      if (fetched != rung[i]) {
        fetched = rung[i];
        fetch_lane(stored);
      }
      quick_head(lane, stored, quads);
      if (threadIdx.x == 0) {
        complete_job(stored, lane);
        lane.next_job++;
        rung_count = 0;
      }
      __syncthreads();
    }
  }
  listener.save(state->seen[TABLE_QUICK]);
  if (threadIdx.x == 0) {
    *(volatile uint32_t *)&state->board.control.closed_lease[TIER_URGENT] = lease.number;
    *(volatile uint32_t *)&lease.mailbox->busy_lanes = *(volatile uint32_t *)&state->busy_lanes;
    __threadfence_system();
    *(volatile uint32_t *)&lease.mailbox->ended_lease = lease.number;
  }
}

__device__ void relay_lanes(const Lease &lease) {
  __shared__ uint32_t bells_in_use, is_over;
  ResidentState *state = lease.state;
  const uint64_t end = last_moment(lease, now_ns());
  Listener listener(state->seen[TABLE_SCHEDULED]);
  uint32_t in_use = 0;
  for (bool over = false; !over;) {
    listener.listen(lease.mailbox->tables[TABLE_SCHEDULED], in_use,
                    [state](uint32_t bell, uint32_t jobs) { add_jobs(state, bell, jobs); });
    if (threadIdx.x == 0) {
      bells_in_use = listener.control.x;
      if (bells_in_use != in_use) {
        *(volatile uint32_t *)&state->board.control.bells_in_use = bells_in_use;
      }
    } else if (threadIdx.x == BLOCK_THREADS - 1) {
      is_over = load_fresh(&state->board).y == lease.number || now_ns() > end;
    }
    __syncthreads();
    in_use = bells_in_use;
    over = is_over;
    // A long table is read less often, to leave the bus to the heads.
    __nanosleep(4 * in_use);
    __syncthreads();
  }
  listener.save(state->seen[TABLE_SCHEDULED]);
}

/// Waits for a tile, or for the end of the lease, which gives NO_BELL. [warp 0]
__device__ void await_tile(const Lease &lease, uint32_t least_urgency, uint64_t end, Tile &tile) {
  for (;;) {
    uint4 control;
    const uint32_t bell = scan_board(lease.state, least_urgency, control);
    bool decided = false;
    if (threadIdx.x == 0) {
      const uint32_t closed = least_urgency >= URGENCY_SOON ? control.y : control.x;
      tile.bell = NO_BELL;
      decided = closed == lease.number || now_ns() > end ||
                (bell != NO_BELL && claim_tile(lease.state, bell, tile));
    }
    if (__shfl_sync(~0U, decided, 0)) {
      return;
    }
    if (bell == NO_BELL && least_urgency < URGENCY_SOON) {
      __nanosleep(1000);
    }
  }
}

/// One worker in eight takes only heads, and another only what is due soon.
__device__ void work(const Lease &lease) {
  __shared__ Tile tile;
  ResidentState *state = lease.state;
  const uint32_t worker = blockIdx.x - FIRST_WORKER;
  const bool uses_bus = worker % 8 == 0 && worker / 8 < BUS_BLOCKS;
  const uint32_t least_urgency = worker % 8 == 1   ? URGENCY_HEAD
                                 : worker % 8 == 4 ? URGENCY_SOON
                                 : uses_bus        ? URGENCY_BUS
                                                   : URGENCY_BUS + 1;
  uint32_t *working = &state->working[least_urgency >= URGENCY_SOON ? TIER_URGENT : TIER_ANY];
  const uint64_t end = last_moment(lease, now_ns());
  if (threadIdx.x == 0) {
    atomicAdd(working, 1);
  }
  for (;;) {
    if (threadIdx.x < WARP_THREADS) {
      await_tile(lease, least_urgency, end, tile);
    }
    __syncthreads();
    if (tile.bell == NO_BELL) {
      break;
    }
    fetch_lane(&state->lanes[TABLE_SCHEDULED][tile.bell]);
    run_tile(state, tile, lane, quads);
    __syncthreads();
    if (threadIdx.x == 0) {
      finish_tile(state, tile, lane);
    }
  }
  if (threadIdx.x == 0) {
    atomicSub(working, 1);
  }
}

__global__ void __launch_bounds__(BLOCK_THREADS, 2) resident(Lease lease) {
  fft_init();
  if (blockIdx.x == TABLE_QUICK) {
    serve_quick_heads(lease);
  } else if (blockIdx.x == TABLE_SCHEDULED) {
    relay_lanes(lease);
  } else {
    work(lease);
  }
}

} // namespace

cudaError_t resident_configure(uint32_t bins, int *blocks_per_multiprocessor) {
  const int bytes = (int)bins * BIN_BYTES;
  const cudaError_t error =
      cudaFuncSetAttribute(resident, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  return error ? error
               : cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks_per_multiprocessor, resident,
                                                               BLOCK_THREADS, (size_t)bytes);
}

cudaError_t launch_resident(ResidentState *state, ResidentMailbox *mailbox, uint32_t lease,
                            uint64_t lease_ns, GridSize grid, cudaStream_t stream) {
  resident<<<grid.blocks, BLOCK_THREADS, grid.bins * BIN_BYTES, stream>>>(
      Lease{state, mailbox, lease, lease_ns});
  return cudaGetLastError();
}
