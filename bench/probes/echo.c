// SPDX-License-Identifier: ISC
// The echo floor: a block's way to the GPU and back, with no arithmetic.
#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/samples.h"
#include "probes/parts.h"

#include <stdlib.h>
#include <string.h>

// Longer than a period of 4096 frames, so that leases are renewed between blocks.
#define LEASE_NS (100 * NS_PER_MS)

enum { MOST_PREFETCHED_BYTES = 256 << 10 };

struct GpuEcho {
  Relay relay;
  float *in, *out;
  uint32_t inputs, outputs, frames, stride;
};

PinfoldStatus probe_echo_open(uint32_t device, uint32_t inputs, uint32_t outputs, uint32_t frames,
                              GpuEcho **echo, PinfoldError *why) {
  *echo = NULL;
  GpuEcho *made = malloc(sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  const uint32_t stride = (uint32_t)round_up(frames, 4);
  *made = (GpuEcho){.inputs = inputs, .outputs = outputs, .frames = frames, .stride = stride};
  RelayRoute route = {.source_words = inputs * stride, .target_words = outputs * stride};
  cudaError_t error = cudaSetDevice((int)device);
  if (!error)
    error =
        probe_map(route.source_words * sizeof(float), (void **)&made->in, (void **)&route.source);
  if (!error)
    error =
        probe_map(route.target_words * sizeof(float), (void **)&made->out, (void **)&route.target);
  if (!error)
    error = relay_open(&made->relay, device, route, LEASE_NS);
  if (error)
    probe_echo_close(made);
  else
    *echo = made;
  return probe_status(error, "the echo", why);
}

void probe_echo(GpuEcho *echo, const float *const *in, float *const *out) {
  const size_t bytes = echo->frames * sizeof(float);
  for (size_t i = 0; i < echo->inputs; i++)
    memcpy(echo->in + i * echo->stride, in[i], bytes);
  relay_ring(&echo->relay);
  // A long period leaves the caches cold, and this much can be fetched while the card works.
  for (size_t o = 0; o < MIN(echo->outputs, MOST_PREFETCHED_BYTES / bytes); o++)
    bytes_prefetch(out[o], bytes);
  if (!relay_await(&echo->relay))
    return;
  for (size_t o = 0; o < echo->outputs; o++)
    memcpy(out[o], echo->out + o * echo->stride, bytes);
}

PinfoldStatus probe_echo_tend(GpuEcho *echo, PinfoldError *why) {
  relay_renew(&echo->relay);
  return probe_status(echo->relay.error, "the echo", why);
}

void probe_echo_close(GpuEcho *echo) {
  relay_close(&echo->relay);
  cudaFreeHost(echo->in);
  cudaFreeHost(echo->out);
  free(echo);
}
