// SPDX-License-Identifier: ISC
// The control record, which says what one job of a lane is to do. The kernels read it too.
//
// A level of partition size P cuts the stream into blocks: block k is frames kP up to (k + 1)P, and
// its window is blocks k - 1 and k. A job may transform a window into the lane's frequency-domain
// delay line, and may multiply that line by a filter's spectra, which leaves P frames that belong
// at frame kP + offset of the output.
#ifndef PINFOLD_LANE_CONTROL_H
#define PINFOLD_LANE_CONTROL_H

#include <stdint.h>

#ifdef __CUDACC__
#define ON_BOTH_SIDES __host__ __device__
#else
#define ON_BOTH_SIDES
#endif

/// The stream writes it before it rings the doorbell, and leaves it alone until the job is
/// complete.
typedef struct __attribute__((aligned(16))) {
  /// The spectra to multiply by and the ring for the result, as the executor named them; or NULL.
  const void *target;
  /// A head has no blocks. There it is a number that changes whenever the target does.
  uint64_t block;
  int64_t submitted_at; ///< On the host's clock.
  /// The frames at the window's end that are input; those before them count as silence. A multiple
  /// of 4. With 0, the window is in the delay line already.
  uint32_t fresh;
  uint16_t place; ///< The window's place in the delay line: the block modulo its depth.
  uint16_t ages;  ///< Partitions from this one on meet silence, whatever the delay line holds.
} Control;

enum { MOST_DEPTH = UINT16_MAX }; ///< Of a delay line.

/// Every lane starts just before its 32-bit counters wrap, so that a fault there shows at once.
#define FIRST_JOB UINT32_C(0xFFFFFFFE)

/// Takes out of a job what nobody will hear, given the first block whose output will be read.
static inline ON_BOTH_SIDES void control_skip_stale(Control *control, uint64_t first_audible,
                                                    uint32_t partitions) {
  if (control->block < first_audible)
    control->target = 0;
  if (control->block + partitions <= first_audible)
    control->fresh = 0;
}

#endif
