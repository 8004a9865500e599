// SPDX-License-Identifier: ISC
// The kernels that go around cuFFT for a batch of jobs. A thread owns 16 bytes, but in `multiply`.
#include "kernels/bank.cuh"
#include "kernels/launch.h"

namespace {

constexpr uint32_t COPY_THREADS = 256;
constexpr uint32_t SUMS_OF_USUAL_BANK = 2 * SELECTION_COUNT;

__device__ uint32_t thread_index() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

/// The job that has a unit.
__device__ const BatchJob &job_of(const BatchList *list, BatchUnit kind, uint32_t unit) {
  uint32_t low = 0;
  for (uint32_t high = list->count; high - low > 1;) {
    const uint32_t middle = (low + high) / 2;
    (list->jobs[middle].first[kind] <= unit ? low : high) = middle;
  }
  return list->jobs[low];
}

__host__ __device__ uint32_t list_quads(const BatchSpace &batch) {
  return (uint32_t)(offsetof(BatchList, jobs) + batch.rows * sizeof(BatchJob)) / QUAD_BYTES;
}

__global__ void fetch(BatchSpace batch) {
  if (thread_index() < list_quads(batch)) {
    const BatchList *from = &batch.lists[*batch.number % BATCH_LISTS];
    ((uint4 *)batch.list)[thread_index()] = __ldcv((const uint4 *)from + thread_index());
  }
}

/// [one thread]
__global__ void list_solo(BatchSpace batch) {
  SoloLane &lane = *batch.solo;
  BatchJob job = lane.job;
  const uint32_t cancelled = __ldcv(lane.cancel);
  const uint64_t first_audible = lane.first_audible ? __ldcv(lane.first_audible) : 0;
  job.control = load_struct(&lane.controls[job.next_job & lane.job_mask], FromHost());
  if (!lane.first_audible) {
    job.control.block = 1;
  }
  control_skip_stale(&job.control, first_audible, lane.partitions);
  *(uint4 *)batch.list->units = {0, 0, 0, 0};
  batch.list->count = !cancelled;
  if (cancelled) {
    return;
  }
  if (job.control.target) {
    job.target = load_struct((const Target *)job.control.target, FromDevice());
    job.transition = job.line.bank ? transition_of_job(&lane.transitions, job.next_job) : nullptr;
  }
  batch.list->banks = job.transition != nullptr;
  batch_job_units(&job, batch.list->units);
  lane.job.next_job = ++job.next_job;
  batch.list->jobs[0] = job;
}

__host__ __device__ uint32_t window_blocks(const BatchSpace &batch) {
  return (batch.rows << (batch.shift - 1)) / COPY_THREADS;
}

/// The blocks behind those for the windows copy transitions, each a whole one at a time.
__global__ void gather(BatchSpace batch) {
  if (blockIdx.x >= window_blocks(batch)) {
    for (uint32_t j = blockIdx.x - window_blocks(batch); batch.list->banks && j < batch.list->count;
         j += gridDim.x - window_blocks(batch)) {
      if (batch.list->jobs[j].transition) {
        copy_transition(batch.list->jobs[j].line, batch.list->jobs[j].transition);
      }
    }
    return;
  }
  const uint32_t row = thread_index() >> (batch.shift - 1);
  float4 frames = {0, 0, 0, 0};
  if (row < batch.list->units[UNIT_INPUT]) {
    const BatchJob &job = job_of(batch.list, UNIT_INPUT, row);
    frames = window_of(job.input, job.line, row - job.first[UNIT_INPUT], job.control.block,
                       job.control.fresh)
                 .read((thread_index() << 2) & ((2U << batch.shift) - 1));
  }
  ((float4 *)batch.windows)[thread_index()] = frames;
}

__global__ void store(BatchSpace batch) {
  const uint32_t stride = cufft_stride(1U << batch.shift);
  const uint32_t row = thread_index() / stride;
  const uint32_t quad = thread_index() % stride;
  if (row < batch.list->units[UNIT_INPUT]) {
    const BatchJob &job = job_of(batch.list, UNIT_INPUT, row);
    delayed_spectrum(job.line, row - job.first[UNIT_INPUT], job.control.place)[quad] =
        ((const float4 *)batch.spectra)[thread_index()];
  }
}

/// A block owns a tile at a time, and most have one at most, so that urgent work soon gets its
/// turn. Banks have a kernel of their own, as they need more registers.
template <bool Banks>
__global__ void __launch_bounds__(BLOCK_THREADS, Banks ? 1 : 2) multiply(BatchSpace batch) {
  __shared__ float4 shares[BLOCK_THREADS];
#pragma unroll 1
  for (uint32_t kind = UNIT_TILE; kind <= UNIT_BUS_TILE && (!Banks || batch.list->banks); kind++) {
    const uint32_t blocks = kind == UNIT_BUS_TILE ? min(gridDim.x, BUS_BLOCKS) : gridDim.x;
    const uint32_t end = blockIdx.x < blocks ? batch.list->units[kind] : 0;
    for (uint32_t tile = blockIdx.x; tile < end; tile += blocks) {
      const BatchJob &job = job_of(batch.list, (BatchUnit)kind, tile);
      InputSpectra line = job.line;
      line.sums = (float4 *)batch.spectra + (size_t)job.first[UNIT_SUM] * line.stride;
      const Target target = job.target;
      if (!Banks && !line.bank) {
        multiply_tile<true>(line, target, job.control, tile - job.first[kind], shares);
      } else if (Banks && line.bank) {
        multiply_slice<true>(line, target, job.control, tile - job.first[kind], shares);
      }
    }
  }
}

__global__ void scatter(BatchSpace batch) {
  const uint32_t quad_shift = batch.shift - 2;
  const uint32_t row = thread_index() >> quad_shift;
  if (row >= batch.list->units[UNIT_SUM]) {
    return;
  }
  const BatchJob &job = job_of(batch.list, UNIT_SUM, row);
  const uint32_t output = row - job.first[UNIT_SUM];
  if (output >= job.line.outputs) {
    return;
  }
  const uint32_t frame = (thread_index() << 2) & ((1U << batch.shift) - 1);
  const float4 *kept = (const float4 *)batch.windows + thread_index() + ((row + 1) << quad_shift);
  float4 frames = *kept;
  const uint32_t fade = job.line.bank ? fade_frames_of(job.line) : 0;
  if (frame < fade) {
    const float4 before = kept[(uint32_t)job.line.outputs << (quad_shift + 1)];
    frames = {faded(before.x, frames.x, frame, fade), faded(before.y, frames.y, frame + 1, fade),
              faded(before.z, frames.z, frame + 2, fade),
              faded(before.w, frames.w, frame + 3, fade)};
  }
  *(float4 *)mapped_ring_at(&job.target.results, (job.control.block << batch.shift) + frame,
                            output) = frames;
}

/// The fence orders the counters behind the results that the kernel before this one wrote.
__global__ void commit(BatchSpace batch) {
  __threadfence_system();
  if (thread_index() == 0 && !batch.solo) {
    *(volatile uint32_t *)batch.finished = ++*batch.number;
  }
  if (thread_index() < batch.list->count) {
    const BatchJob &job = batch.list->jobs[thread_index()];
    if (job.completed) {
      *(volatile uint32_t *)job.completed = job.next_job;
    }
  }
}

} // namespace

cudaError_t launch_batch_step(BatchStep step, BatchSpace batch, cudaStream_t stream) {
  if (step == BATCH_MULTIPLY) {
    constexpr uint32_t MOST_BANK_BLOCKS = 1024; // Mostly they find nothing to do.
    if (batch.kinds & BATCH_FIXED) {
      multiply<false><<<batch.blocks, BLOCK_THREADS, 0, stream>>>(batch);
    }
    if (batch.kinds & BATCH_BANKS) {
      multiply<true><<<min(batch.blocks, MOST_BANK_BLOCKS), BLOCK_THREADS, 0, stream>>>(batch);
    }
    return cudaGetLastError();
  }
  const uint32_t transition_blocks =
      batch.kinds & BATCH_BANKS ? batch.rows / SUMS_OF_USUAL_BANK : 0;
  const struct {
    void (*kernel)(BatchSpace);
    uint32_t threads;
  } steps[] = {{batch.solo ? list_solo : fetch, batch.solo ? 1 : list_quads(batch)},
               {gather, (window_blocks(batch) + transition_blocks) * COPY_THREADS},
               {store, batch.rows * cufft_stride(1U << batch.shift)},
               {nullptr, 0},
               {scatter, batch.rows << (batch.shift - 2)},
               {commit, batch.rows}};
  const uint32_t threads = min(steps[step].threads, COPY_THREADS);
  steps[step].kernel<<<(steps[step].threads + threads - 1) / threads, threads, 0, stream>>>(batch);
  return cudaGetLastError();
}
