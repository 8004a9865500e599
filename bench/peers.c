// SPDX-License-Identifier: ISC
#include "peers.h"

#include "base/error.h"
#include "machine.h"

#include <stdio.h>

// Planning FFTs, and running in a matrix that is far too large for the CPU, both take a while.
#define SET_UP_SECONDS 300

static PinfoldStatus find(char path[PATH_MAX], PinfoldError *why) {
  static const char *const places[] = {"../bench/peers/pinfold-peers", "pinfold-peers", NULL};
  if (machine_find(places, path))
    return PINFOLD_OK;
  return FAIL(why, PINFOLD_UNAVAILABLE,
              "pinfold-peers is only in a build tree that had zita-convolver and FFTW");
}

bool peers_present(void) {
  char path[PATH_MAX];
  return find(path, NULL) == PINFOLD_OK;
}

bool peers_zita_fits(const RowSpec *spec) {
  const uint32_t block = spec->settings.block;
  return spec->inputs <= 64 && spec->outputs <= 64 && block >= 64 && block <= 8192 &&
         (block & (block - 1)) == 0 && spec->instances == 1 && spec->signal == SIGNAL_NOISE;
}

PinfoldStatus peers_run_zita(const RowSpec *spec, RowFigures *figures, PinfoldError *why) {
  char path[PATH_MAX];
  PinfoldStatus status = find(path, why);
  if (status)
    return status;
  if (!peers_zita_fits(spec))
    return FAIL(why, PINFOLD_UNAVAILABLE,
                "zita is measured as one instance of up to 64x64, on noise, in blocks of 64, 128 "
                "and so on to 8192");
  const double values[] = {spec->inputs, spec->outputs, (double)row_taps(spec),
                           spec->settings.block, spec->seconds};
  char words[5][32];
  for (size_t i = 0; i < 5; i++)
    snprintf(words[i], sizeof words[i], "%.10g", values[i]);
  const char *const argv[] = {path,     "zita",   words[0], words[1],
                              words[2], words[3], words[4], spec->free_running ? "free" : "paced",
                              NULL};
  CommandResult result;
  status = child_run_command(argv, SET_UP_SECONDS + spec->seconds, &result, why);
  *figures = figures_parse(result.output);
  return status;
}

PinfoldStatus peers_run_ffts(CommandResult *result, PinfoldError *why) {
  char path[PATH_MAX];
  const PinfoldStatus status = find(path, why);
  const char *const argv[] = {path, "fft", NULL};
  return status ? status : child_run_command(argv, SET_UP_SECONDS, result, why);
}
