// SPDX-License-Identifier: ISC
// A linear-phase resampler rings for milliseconds before the first tap, and cutting that off
// changes the level. So this one has minimum phase: it starts to ring some 5 samples of the lower
// rate early, and has died away 200 later.
#include "ir/shaping/resample.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/numbers.h"

#include <math.h>
#include <pthread.h>
#include <soxr.h>
#include <stdlib.h>

enum { CHUNK = 4096 };

/// From a ratio of 32 up, soxr's minimum-phase output is off by tenths of a dB: so take two steps.
#define STEEPEST 24

uint32_t resample_lead(uint32_t from, uint32_t to) {
  if (from < to && from < 16000)
    return RESAMPLE_FULL_LEAD * to / from;
  return MIN(from, to) < 32000 ? to / 4000 : to / 5000;
}

uint64_t resample_length(const Resampling *resampling, uint64_t length) {
  const double ratio = resampling->to / resampling->from;
  return resampling->lead +
         (uint64_t)ceil((double)length * ratio + RESAMPLE_RINGING * fmax(ratio, 1));
}

/// Input zeros that cover the lead, and are as near as can be to a whole number of output frames:
/// so responses from different rates line up.
static size_t padding_for(const Resampling *resampling) {
  const double ratio = resampling->to / resampling->from;
  const size_t least = (size_t)ceil((resampling->lead + 1) / ratio) + 16;
  size_t best = least;
  double best_error = 1;
  for (size_t padding = least; padding < least + CHUNK && best_error > 1e-6; padding++) {
    const double error = fabs(remainder((double)padding * ratio, 1));
    if (error < best_error) {
      best_error = error;
      best = padding;
    }
  }
  return best;
}

static soxr_t create(const Resampling *resampling, soxr_error_t *error) {
  // soxr sets up its process-wide FFT tables on first use, without a lock.
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  soxr_io_spec_t io = soxr_io_spec(SOXR_FLOAT32_I, SOXR_FLOAT32_I);
  io.scale = resampling->from / resampling->to;
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ | SOXR_MINIMUM_PHASE, 0);
  const soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
  fork_safe_lock(&lock);
  soxr_t made = soxr_create(resampling->from, resampling->to, 1, error, &io, &quality, &one_thread);
  fork_safe_unlock(&lock);
  return made;
}

static PinfoldStatus run(const Resampling *resampling, const float *in, size_t length, float *out,
                         size_t out_length, PinfoldError *why) {
  static const float zeros[CHUNK];
  const size_t padding = padding_for(resampling);
  const size_t begin =
      (size_t)llround((double)padding * resampling->to / resampling->from) - resampling->lead;
  const size_t end = begin + out_length;
  // Going down to the lowest rates, some ringing comes before the lead. It joins the first tap.
  const size_t first = resampling->to < resampling->from ? 0 : begin;
  soxr_error_t error = NULL;
  soxr_t soxr = create(resampling, &error);
  for (size_t fed = 0, made = 0; !error && made < end;) {
    const float *piece = zeros;
    size_t offered = CHUNK;
    if (fed < padding) {
      offered = MIN(offered, padding - fed);
    } else if (fed < padding + length) {
      piece = in + (fed - padding);
      offered = MIN(offered, padding + length - fed);
    }
    float result[CHUNK];
    size_t taken = 0, given = 0;
    error = soxr_process(soxr, piece, offered, &taken, result, CHUNK, &given);
    for (size_t i = MAX(made, first); i < MIN(made + given, end); i++)
      out[i - MIN(i, begin)] += result[i - made];
    fed += taken;
    made += given;
  }
  soxr_delete(soxr);
  return error ? FAIL(why, PINFOLD_NO_MEMORY, "cannot resample: %s", error) : PINFOLD_OK;
}

PinfoldStatus resample_add(const Resampling *resampling, const float *in, size_t length, float *out,
                           PinfoldError *why) {
  const size_t out_length = resample_length(resampling, length);
  if (resampling->to <= STEEPEST * resampling->from)
    return run(resampling, in, length, out, out_length, why);
  const Resampling first = {resampling->from, resampling->to / 8, resampling->lead / 8};
  const Resampling second = {first.to, resampling->to, resampling->lead % 8};
  const size_t between_length = resample_length(&first, length);
  float *between = calloc(between_length, sizeof *between);
  if (!between)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = run(&first, in, length, between, between_length, why);
  if (!status)
    status = run(&second, between, between_length, out, out_length, why);
  free(between);
  return status;
}
