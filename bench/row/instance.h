// SPDX-License-Identifier: ISC
// A subject with its buffers, its place in the stream and the output that is expected of it.
#ifndef PINFOLD_BENCH_INSTANCE_H
#define PINFOLD_BENCH_INSTANCE_H

#include "row/reference.h"
#include "row/subject.h"

#include <stdatomic.h>

typedef struct {
  const RowSpec *spec;
  NoiseMatrix matrix;
  Subject *subject;
  const float **in;
  float **out;
  uint32_t *places;    ///< Of each input's next block in the loop.
  int64_t frame;       ///< Of the next block, from the start of the noise.
  Reference steady[2]; ///< After an even and an odd number of swaps.
  _Atomic uint32_t swaps_begun, swaps_loaded;
  bool strayed; ///< It was seen off the back end that was asked for.

  // As things stood before the call that is to be checked.
  PinfoldStats before;
  uint32_t swaps_before;
} Instance;

/// Instances of different `number` share no path or input.
static inline NoiseMatrix instance_matrix(const Noise *noise, uint32_t number) {
  return (NoiseMatrix){.noise = noise, .filter_seed = 2 * number, .input_seed = number};
}

/// Makes all but the subject. Close it whatever the result.
PinfoldStatus instance_init(Instance *instance, const RowSpec *spec, const Noise *noise,
                            uint32_t number, PinfoldError *why);

/// Works out `steady`.
PinfoldStatus instance_expect(Instance *instance, PinfoldError *why);

PinfoldStatus instance_open(Instance *instance, PinfoldError *why);

/// A zeroed instance may be closed.
void instance_close(Instance *instance);

/// Starts the noise again from its frame 0.
void instance_rewind(Instance *instance);

/// Points the inputs at the next block of `loop`, which is as long as the noise's.
void instance_feed(Instance *instance, const float *loop);

static inline void instance_process(Instance *instance) {
  instance->subject->process(instance->subject, instance->in, instance->out,
                             instance->spec->settings.block);
}

PinfoldStats instance_stats(const Instance *instance);
void instance_set_live(Instance *instance, bool live);

/// Whether `stats` show another back end than the one that was asked for.
bool instance_strays(const Instance *instance, const PinfoldStats *stats);

/// Call this before a block, and instance_check after it.
void instance_watch(Instance *instance);

/// Compares `count` outputs from `first`, unless the block missed a late part. `onset` may be NULL
/// for the steady state; with `silent`, zeros are expected.
void instance_check(const Instance *instance, const Reference *onset, bool silent, uint32_t first,
                    uint32_t count, Tally *tally);

/// Loads the other of its two filters. [not the calling thread]
PinfoldStatus instance_swap(Instance *instance, PinfoldError *why);

#endif
