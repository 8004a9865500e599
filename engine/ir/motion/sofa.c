// SPDX-License-Identifier: ISC
// Virtual loudspeakers from a set of head-related responses. Each takes the nearest measurement as
// it is: mixing neighbours would comb, and libmysofa's own resampler changes the level.
#include "ir/motion/sofa.h"

#include "base/error.h"

#ifdef PINFOLD_HAVE_SOFA

#include "base/numbers.h"

#include <math.h>
#include <mysofa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct MYSOFA_HRTF Hrtf;

/// In degrees to the left, after ITU-R BS.2051. The LFE channel sounds from the centre.
static double azimuth_of(uint32_t inputs, uint32_t input) {
  static const double five[] = {30, -30, 0, 0, 110, -110};
  static const double seven[] = {30, -30, 0, 0, 135, -135, 90, -90};
  return inputs == 1 ? 0 : inputs == 8 ? seven[input] : five[input];
}

/// Of measurements in one direction, the farthest is most like a loudspeaker.
static uint32_t nearest(const Hrtf *hrtf, double azimuth, double *degrees_off) {
  const double x = cos(azimuth * M_PI / 180), y = sin(azimuth * M_PI / 180);
  uint32_t best = 0;
  double best_angle = 360, best_radius = 0;
  for (uint32_t m = 0; m < hrtf->M; m++) {
    const float *at = hrtf->SourcePosition.values + 3 * m;
    const double radius = hypotf(hypotf(at[0], at[1]), at[2]);
    const double angle = acos(fmin(fmax((x * at[0] + y * at[1]) / radius, -1), 1)) * 180 / M_PI;
    if (angle < best_angle - 0.1 || (angle < best_angle + 0.1 && radius > best_radius * 1.01)) {
      best = m;
      best_angle = angle;
      best_radius = radius;
    }
  }
  *degrees_off = best_angle;
  return best;
}

static bool is_usable(Hrtf *hrtf) {
  const uint64_t responses = 2 * (uint64_t)hrtf->M;
  return mysofa_check(hrtf) == MYSOFA_OK && hrtf->R == 2 && hrtf->M && hrtf->N &&
         hrtf->DataIR.elements == responses * hrtf->N &&
         hrtf->SourcePosition.elements == 3 * (uint64_t)hrtf->M &&
         hrtf->DataSamplingRate.elements >= 1;
}

/// In frames. There is one for each ear, or one for each response.
static float delay_of(const Hrtf *hrtf, uint32_t measurement, uint32_t ear) {
  const struct MYSOFA_ARRAY *delays = &hrtf->DataDelay;
  if (delays->elements == 2 * hrtf->M)
    return delays->values[2 * measurement + ear];
  return delays->elements == 2 ? delays->values[ear] : 0;
}

static PinfoldStatus add_speaker(const Load *load, const Hrtf *hrtf, Clip *clip, uint32_t input,
                                 PinfoldError *why) {
  const double azimuth = azimuth_of(load->recipe->inputs, input);
  double off;
  const uint32_t measurement = nearest(hrtf, azimuth, &off);
  if (off > 10)
    report_warn(load->report, "%s: the nearest measurement to %.0f degrees is %.0f degrees away",
                load->path, azimuth, off);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t ear = 0; !status && ear < 2; ear++) {
    const float delay = delay_of(hrtf, measurement, ear);
    if (!(delay > -0.5F && delay <= (float)PINFOLD_MAX_TAPS))
      return FAIL(why, PINFOLD_BAD_FILE, "%s: holds a delay of %g frames", load->path, delay);
    Term term = term_of_channel(clip, 2 * input + ear);
    term.delay = (uint64_t)lroundf(delay);
    memcpy(clip->samples + term.channel * clip->frames,
           hrtf->DataIR.values + (2 * measurement + ear) * clip->frames,
           clip->frames * sizeof(float));
    status = recipe_add(load->recipe, input, ear, &term, why);
  }
  return status;
}

static PinfoldStatus add_speakers(const Load *load, Hrtf *hrtf, PinfoldError *why) {
  if (!is_usable(hrtf))
    return FAIL(why, PINFOLD_BAD_FILE,
                "%s: not a SimpleFreeFieldHRIR set with two ears, which is the SOFA kind that "
                "Pinfold reads",
                load->path);
  const float rate = hrtf->DataSamplingRate.values[0];
  if (!(rate >= PINFOLD_MIN_RATE && rate <= PINFOLD_MAX_RATE))
    return FAIL(why, PINFOLD_BAD_FILE, "%s: its sample rate of %g Hz is outside %u to %u Hz",
                load->path, rate, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE);
  Clip *clip;
  PinfoldStatus status =
      clip_cache_add(&load->recipe->clips, load->name, load->path, load->report, &clip, why);
  if (status)
    return status;
  (void)snprintf(clip->format, sizeof clip->format, "SOFA, %u directions", hrtf->M);
  clip->channels = 2 * load->recipe->inputs;
  clip->frames = hrtf->N;
  clip->rate = (uint32_t)lroundf(rate);
  clip->samples = malloc(clip->channels * clip->frames * sizeof(float));
  if (!clip->samples)
    return FAIL_NO_MEMORY(why);
  mysofa_tocartesian(hrtf);
  for (uint32_t input = 0; !status && input < load->recipe->inputs; input++)
    status = add_speaker(load, hrtf, clip, input, why);
  return status;
}

PinfoldStatus sofa_read(const Load *load, PinfoldError *why) {
  uint32_t inputs = load->options->inputs ? load->options->inputs : 2;
  if (load->options->outputs && inputs > 2 && !is_speaker_count(inputs))
    inputs = inputs > 8 ? 8 : 2;
  if (inputs != 1 && !is_speaker_count(inputs))
    return FAIL(why, PINFOLD_BAD_LAYOUT,
                "%s: a SOFA file takes 1, 2, 6 (5.1) or 8 (7.1) inputs, not %u", load->path,
                inputs);
  load->recipe->inputs = inputs;
  load->recipe->outputs = 2;
  int error = MYSOFA_OK;
  Hrtf *hrtf = mysofa_load(load->path, &error);
  PinfoldStatus status;
  if (hrtf && error == MYSOFA_OK)
    status = add_speakers(load, hrtf, why);
  else
    status =
        FAIL(why, PINFOLD_BAD_FILE,
             "%s: truncated, damaged or not a SOFA file (libmysofa's error %d)", load->path, error);
  mysofa_free(hrtf);
  return status;
}

#else

PinfoldStatus sofa_read(const Load *load, PinfoldError *why) {
  return FAIL(why, PINFOLD_UNAVAILABLE, "%s: this Pinfold was built without libmysofa", load->path);
}

#endif
