// SPDX-License-Identifier: ISC
// How fast bytes move: over the link by each method, and inside the card.
#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "probes/parts.h"

#include <stdlib.h>
#include <string.h>

#define MIB ((size_t)1 << 20)
#define LEASE_NS (10 * NS_PER_MS)
#define TIME_FOR_TRIES_NS (20 * NS_PER_MS)
#define SCATTER_BYTES (64 * MIB)
#define PATTERN 0x3c
enum { WARM_UP_TRIES = 2, FEWEST_TRIES = 7, MOST_TRIES = 501 };

typedef cudaError_t (*Attempt)(void *context);

static int by_value(const void *a, const void *b) {
  const int64_t left = *(const int64_t *)a;
  const int64_t right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

static cudaError_t median_seconds(Attempt attempt, void *context, double *seconds) {
  cudaError_t error = cudaSuccess;
  for (int i = 0; !error && i < WARM_UP_TRIES; i++)
    error = attempt(context);
  int64_t times[MOST_TRIES] = {0};
  size_t count = 0;
  const int64_t end = clock_now() + TIME_FOR_TRIES_NS;
  while (!error && count < MOST_TRIES && (count < FEWEST_TRIES || clock_now() < end)) {
    const int64_t start = clock_now();
    error = attempt(context);
    times[count++] = clock_now() - start;
  }
  qsort(times, count, sizeof *times, by_value);
  const int64_t median = times[count / 2];
  *seconds = (double)median / NS_PER_S;
  return error;
}

typedef struct {
  bool to_device;
  size_t bytes;
  void *host, *mapped, *device;
} Transfer;

static cudaError_t copy(void *context) {
  const Transfer *transfer = context;
  if (!transfer->to_device)
    return cudaMemcpy(transfer->host, transfer->device, transfer->bytes, cudaMemcpyDeviceToHost);
  const cudaError_t error =
      cudaMemcpy(transfer->device, transfer->host, transfer->bytes, cudaMemcpyHostToDevice);
  // From pageable memory the call may return before the bytes have arrived.
  return error ? error : cudaStreamSynchronize(NULL);
}

static cudaError_t cross(void *context) {
  Relay *relay = context;
  relay_renew(relay);
  relay_ring(relay);
  relay_await(relay);
  return relay->error;
}

static cudaError_t time_zero_copy(uint32_t device, const Transfer *transfer, double *seconds) {
  const uint32_t words = (uint32_t)(transfer->bytes / sizeof(uint32_t));
  const RelayRoute route = {.source = transfer->to_device ? transfer->mapped : transfer->device,
                            .target = transfer->to_device ? transfer->device : transfer->mapped,
                            .source_words = words,
                            .target_words = words};
  Relay relay;
  cudaError_t error = relay_open(&relay, device, route, LEASE_NS);
  if (!error)
    error = median_seconds(cross, &relay, seconds);
  relay_close(&relay);
  return error;
}

// Puts the pattern on the side that is read, and zeros on the other.
static cudaError_t prepare(Transfer *transfer, LinkMethod method) {
  cudaError_t error = cudaMalloc(&transfer->device, transfer->bytes);
  if (!error && method != LINK_PAGEABLE)
    error = probe_map(transfer->bytes, &transfer->host, &transfer->mapped);
  else if (!error)
    transfer->host = malloc(transfer->bytes);
  if (error || !transfer->host)
    return error ? error : cudaErrorMemoryAllocation;
  memset(transfer->host, transfer->to_device ? PATTERN : 0, transfer->bytes);
  error = cudaMemset(transfer->device, transfer->to_device ? 0 : PATTERN, transfer->bytes);
  return error ? error : cudaStreamSynchronize(NULL);
}

PinfoldStatus probe_transfer(uint32_t device, LinkMethod method, bool to_device, size_t bytes,
                             double *seconds, PinfoldError *why) {
  Transfer transfer = {.to_device = to_device, .bytes = bytes};
  cudaError_t error = cudaSetDevice((int)device);
  if (!error)
    error = prepare(&transfer, method);
  if (!error)
    error = method == LINK_ZERO_COPY ? time_zero_copy(device, &transfer, seconds)
                                     : median_seconds(copy, &transfer, seconds);
  if (!error && to_device)
    error = cudaMemcpy(transfer.host, transfer.device, bytes, cudaMemcpyDeviceToHost);
  const unsigned char *got = transfer.host;
  const bool arrived = !error && got[0] == PATTERN && memcmp(got, got + 1, bytes - 1) == 0;
  cudaFree(transfer.device);
  if (method == LINK_PAGEABLE)
    free(transfer.host);
  else
    cudaFreeHost(transfer.host);
  if (!error && !arrived)
    return FAIL(why, PINFOLD_DEVICE_FAILED, "a transfer of %zu bytes arrived wrong", bytes);
  return probe_status(error, "a transfer", why);
}

typedef struct {
  void *memory;
  size_t bytes;
  uint32_t piece_bytes, pieces; ///< No pieces: read it all, in order.
  uint32_t *sink;
} Reading;

// Several launches to a try, so that the cost of starting and waiting is lost among them.
enum { LAUNCHES = 8 };

static cudaError_t launch_reads(void *context) {
  const Reading *r = context;
  cudaError_t error = cudaSuccess;
  for (int i = 0; !error && i < LAUNCHES; i++)
    error = r->pieces ? probe_launch_scatter(r->memory, r->bytes, r->piece_bytes, r->pieces,
                                             r->sink, NULL)
                      : probe_launch_read(r->memory, r->bytes, r->sink, NULL);
  return error ? error : cudaStreamSynchronize(NULL);
}

static cudaError_t reading_rate(Reading *reading, double *bytes_per_second) {
  double seconds = 0;
  cudaError_t error = cudaMalloc((void **)&reading->sink, sizeof *reading->sink);
  if (!error)
    error = median_seconds(launch_reads, reading, &seconds);
  cudaFree(reading->sink);
  const size_t bytes =
      reading->pieces ? (size_t)reading->pieces * reading->piece_bytes : reading->bytes;
  *bytes_per_second = error ? 0 : LAUNCHES * (double)bytes / seconds;
  return error;
}

PinfoldStatus probe_scattered_reads(uint32_t device, uint32_t piece_bytes, double *bytes_per_second,
                                    PinfoldError *why) {
  Reading reading = {.bytes = SCATTER_BYTES,
                     .piece_bytes = piece_bytes,
                     .pieces = (uint32_t)(SCATTER_BYTES / MAX(piece_bytes, 256))};
  void *host = NULL;
  cudaError_t error = cudaSetDevice((int)device);
  if (!error)
    error = probe_map(reading.bytes, &host, &reading.memory);
  if (!error)
    error = reading_rate(&reading, bytes_per_second);
  cudaFreeHost(host);
  return probe_status(error, "reading host memory", why);
}

PinfoldStatus probe_read_bandwidth(uint32_t device, double *bytes_per_second, PinfoldError *why) {
  size_t available = 0;
  size_t total = 0;
  cudaError_t error = cudaSetDevice((int)device);
  if (!error)
    error = cudaMemGetInfo(&available, &total);
  // Far more than any cache holds.
  Reading reading = {.bytes = MIN(available / 4 / MIB + 1, 4096) * MIB};
  if (!error)
    error = cudaMalloc(&reading.memory, reading.bytes);
  if (!error)
    error = cudaMemset(reading.memory, PATTERN, reading.bytes);
  if (!error)
    error = reading_rate(&reading, bytes_per_second);
  cudaFree(reading.memory);
  return probe_status(error, "reading device memory", why);
}
