// SPDX-License-Identifier: ISC
// The benchmark's kernels: a relay that only copies, readers of memory, and a load for the card.
#include "probes/kernels.h"

#include "kernels/clock.cuh"

namespace {

constexpr uint32_t LARGEST_BLOCK = 1024;
constexpr uint32_t BLOCK = 256;
constexpr uint32_t READS_PER_THREAD = 16;
constexpr uint64_t FOLLOWER_GRACE_NS = 1000000000;

template <class Word> __device__ Word peek(const Word *word) {
  return *static_cast<const volatile Word *>(word);
}

template <class Word> __device__ void poke(Word *word, Word value) {
  *static_cast<volatile Word *>(word) = value;
}

// A load that no cache answers and that is made even if its result goes unused.
__device__ uint4 peek(const uint4 *quad) {
  uint4 v;
  asm volatile("ld.volatile.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "l"(quad)
               : "memory");
  return v;
}

// Only this thread polls the host. Returns the next request, or `served` when the lease is over.
__device__ uint32_t lead(const RelayRoute &route, uint32_t served, uint32_t lease, uint64_t end) {
  uint32_t request;
  do
    request = peek(&route.bell->rung);
  while (request == served && now_ns() < end);
  if (gridDim.x > 1) {
    const unsigned long long ended = request == served ? lease : lease - 1;
    poke(&route.relay->order, ended << 32 | request);
  }
  if (request == served)
    poke(&route.bell->leases_ended, lease);
  return request;
}

__device__ uint32_t follow(const RelayRoute &route, uint32_t served, uint32_t lease, uint64_t end) {
  unsigned long long order;
  do
    order = peek(&route.relay->order);
  while (uint32_t(order) == served && order >> 32 != lease && now_ns() < end + FOLLOWER_GRACE_NS);
  return uint32_t(order);
}

__device__ void carry(const RelayRoute &route) {
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  const uint32_t sources = route.source_words / 4, targets = route.target_words / 4;
  for (uint32_t i = thread; i < max(sources, targets); i += gridDim.x * blockDim.x) {
    const uint4 quad =
        peek(reinterpret_cast<const uint4 *>(route.source) + (i < sources ? i : i % sources));
    if (i < targets)
      reinterpret_cast<uint4 *>(route.target)[i] = quad;
  }
  if (4 * targets + thread < route.target_words)
    route.target[4 * targets + thread] = peek(route.source + 4 * targets + thread);
}

// The last block to finish answers. The fences put every block's output before that answer.
__device__ void answer(const RelayRoute &route, uint32_t request) {
  if (gridDim.x > 1) {
    __threadfence();
    if (atomicInc(&route.relay->finished, gridDim.x - 1) != gridDim.x - 1)
      return;
  }
  __threadfence_system();
  poke(&route.bell->answered, request);
  poke(&route.relay->answered, request);
}

// A thread carries 16 bytes at a time. Thread 0 of each block waits for requests, and answers.
__global__ void __launch_bounds__(LARGEST_BLOCK)
    relay(const RelayRoute route, uint32_t lease, uint64_t lease_ns) {
  __shared__ uint32_t next;
  const uint64_t end = now_ns() + lease_ns;
  uint32_t served = peek(&route.relay->answered);
  for (;;) {
    if (threadIdx.x == 0)
      next = blockIdx.x == 0 ? lead(route, served, lease, end) : follow(route, served, lease, end);
    __syncthreads();
    const uint32_t request = next;
    if (request == served)
      return;
    carry(route);
    __syncthreads();
    if (threadIdx.x == 0)
      answer(route, request);
    served = request;
  }
}

__device__ uint32_t fold(uint32_t word) {
  return word;
}

__device__ uint32_t fold(uint4 quad) {
  return quad.x ^ quad.y ^ quad.z ^ quad.w;
}

// Neighbouring threads share a piece. An odd factor sends each piece to a place of its own.
template <class Word>
__global__ void scatter(const Word *memory, uint32_t places, uint32_t piece_words, uint32_t *sink) {
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  const uint32_t place = (thread / piece_words * 2654435761u) & (places - 1);
  if (fold(peek(memory + size_t(place) * piece_words + thread % piece_words)) == 1)
    *sink = thread;
}

// A block reads 64 KiB.
__global__ void read_all(const uint4 *memory, uint32_t *sink) {
  const uint4 *first = memory + size_t(blockIdx.x) * BLOCK * READS_PER_THREAD + threadIdx.x;
  uint32_t sum = 0;
#pragma unroll
  for (uint32_t i = 0; i < READS_PER_THREAD; i++)
    sum += fold(__ldcs(first + i * BLOCK));
  if (sum == 1)
    *sink = sum;
}

// A jump of the clock is time that another process had, and does not count.
__global__ void __launch_bounds__(LARGEST_BLOCK) occupy(uint64_t ns) {
  constexpr uint64_t JUMP_NS = 100000;
  uint64_t last = now_ns();
  const uint64_t end = last + 100 * ns;
  for (uint64_t spent = 0; spent < ns && last < end;) {
    const uint64_t now = now_ns();
    spent += now - last < JUMP_NS ? now - last : 0;
    last = now;
  }
}

} // namespace

cudaError_t probe_launch_relay(const RelayRoute *route, uint32_t lease, uint64_t lease_ns,
                               uint32_t multiprocessors, cudaStream_t stream) {
  const uint32_t quads = (max(route->source_words, route->target_words) + 3) / 4;
  // Relaying costs more than a second turn of one block. Every block must be resident at once.
  const uint32_t blocks =
      quads <= 2 * LARGEST_BLOCK ? 1 : min(multiprocessors, (quads + BLOCK - 1) / BLOCK);
  const uint32_t threads = min(LARGEST_BLOCK, ((quads + blocks - 1) / blocks + 31) / 32 * 32);
  relay<<<blocks, threads, 0, stream>>>(*route, lease, lease_ns);
  return cudaGetLastError();
}

cudaError_t probe_launch_scatter(const void *memory, size_t bytes, uint32_t piece_bytes,
                                 uint32_t pieces, uint32_t *sink, cudaStream_t stream) {
  const uint32_t places = uint32_t(bytes / piece_bytes);
  const uint32_t words = piece_bytes / uint32_t(piece_bytes < sizeof(uint4) ? 4 : sizeof(uint4));
  const uint32_t blocks = pieces * words / BLOCK;
  if (piece_bytes < sizeof(uint4))
    scatter<<<blocks, BLOCK, 0, stream>>>((const uint32_t *)memory, places, words, sink);
  else
    scatter<<<blocks, BLOCK, 0, stream>>>((const uint4 *)memory, places, words, sink);
  return cudaGetLastError();
}

cudaError_t probe_launch_read(const void *memory, size_t bytes, uint32_t *sink,
                              cudaStream_t stream) {
  const uint32_t blocks = uint32_t(bytes / (sizeof(uint4) * BLOCK * READS_PER_THREAD));
  read_all<<<blocks, BLOCK, 0, stream>>>((const uint4 *)memory, sink);
  return cudaGetLastError();
}

cudaError_t probe_launch_occupy(uint64_t ns, uint32_t multiprocessors, cudaStream_t stream) {
  occupy<<<multiprocessors, LARGEST_BLOCK, 0, stream>>>(ns);
  return cudaGetLastError();
}
