// SPDX-License-Identifier: ISC
// Both sides do what overlap-save asks of a transform. Their spectra differ in kind, so each is
// checked by its round trip.
#include "cpu/fft.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/floats.h"
#include "base/numbers.h"
#include "cpu/costs.h"
#include "peers/peers.h"

#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SMALLEST_BLOCK 64u
#define ROUNDS 50
#define FRAMES_IN_ROUND 131072u
#define WORST_SAMPLE_ERROR 1e-5

typedef struct {
  uint32_t block;
  float *window, *spectrum, *result;
  Fft *fft;
  fftwf_plan forward, inverse;
} Contest;

typedef void RoundTrip(const Contest *contest);

static void pinfold_round_trip(const Contest *contest) {
  const Fft *fft = contest->fft;
  fft->kernels->forward(&fft->twiddles, contest->window, contest->window + contest->block,
                        contest->spectrum, contest->spectrum, kernels_tile_floats(fft->kernels));
  fft->kernels->inverse(&fft->twiddles, contest->spectrum, contest->result + contest->block);
}

static void fftw_round_trip(const Contest *contest) {
  fftwf_execute(contest->forward);
  fftwf_execute(contest->inverse);
}

static bool returns_newer_block(const Contest *contest, RoundTrip *round_trip, uint32_t gain) {
  round_trip(contest);
  for (uint32_t at = contest->block; at < 2 * contest->block; at++)
    if (!(fabs(contest->result[at] / (double)gain - contest->window[at]) < WORST_SAMPLE_ERROR))
      return false;
  return true;
}

static double time_round_us(const Contest *contest, RoundTrip *round_trip) {
  const uint32_t trips = MAX(FRAMES_IN_ROUND / contest->block, 1);
  const int64_t start = clock_now();
  for (uint32_t trip = 0; trip < trips; trip++)
    round_trip(contest);
  return (double)(clock_now() - start) / NS_PER_US / trips;
}

static PinfoldStatus hold_contest(Contest *contest, PinfoldError *why) {
  const uint32_t size = 2 * contest->block;
  fftwf_complex *bins = (fftwf_complex *)contest->spectrum;
  contest->forward = fftwf_plan_dft_r2c_1d((int)size, contest->window, bins, FFTW_MEASURE);
  contest->inverse = fftwf_plan_dft_c2r_1d((int)size, bins, contest->result, FFTW_MEASURE);
  if (!contest->forward || !contest->inverse)
    return FAIL(why, PINFOLD_UNAVAILABLE, "FFTW has no plan for %u points", size);
  for (uint32_t at = 0; at < size; at++)
    contest->window[at] = (float)(drand48() - 0.5);
  if (!returns_newer_block(contest, pinfold_round_trip, contest->block) ||
      !returns_newer_block(contest, fftw_round_trip, size))
    return FAIL(why, PINFOLD_DEVICE_FAILED, "a transform of %u points is wrong", size);

  // They take turns, and the best round of each counts, so that other load does not decide.
  double pinfold_us = INFINITY, fftw_us = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    pinfold_us = fmin(pinfold_us, time_round_us(contest, pinfold_round_trip));
    fftw_us = fmin(fftw_us, time_round_us(contest, fftw_round_trip));
  }
  printf("size=%u pinfold_us=%.4g fftw_us=%.4g\n", size, pinfold_us, fftw_us);
  return PINFOLD_OK;
}

static PinfoldStatus compare_at(uint32_t block, PinfoldError *why) {
  const size_t size = 2 * (size_t)block;
  Contest contest = {.block = block,
                     .window = floats_new_zero(size),
                     .spectrum = floats_new_zero(size + 2),
                     .result = floats_new_zero(size),
                     .fft = fft_acquire(kernels_for(block), block)};
  PinfoldStatus status = PINFOLD_OK;
  if (contest.window && contest.spectrum && contest.result && contest.fft)
    status = hold_contest(&contest, why);
  else
    status = FAIL_NO_MEMORY(why);
  fftwf_destroy_plan(contest.forward);
  fftwf_destroy_plan(contest.inverse);
  fft_release(contest.fft);
  free(contest.window);
  free(contest.spectrum);
  free(contest.result);
  return status;
}

PinfoldStatus compare_ffts(PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t block = SMALLEST_BLOCK;
       status == PINFOLD_OK && block <= cpu_cost_model()->largest_partition; block *= 2)
    status = compare_at(block, why);
  fftwf_cleanup();
  return status;
}
