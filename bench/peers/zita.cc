// SPDX-License-Identifier: ISC
#include "peers/zita.h"

#include <sched.h>
#include <stdlib.h>
#include <zita-convolver.h>

Convproc *zita_new(uint32_t inputs, uint32_t outputs, uint32_t taps, uint32_t block, bool uniform) {
  auto *zita = new Convproc;
  zita->set_options(Convproc::OPT_FFTW_MEASURE | Convproc::OPT_VECTOR_MODE |
                    Convproc::OPT_LATE_CONTIN);
  const uint32_t longest = uniform ? block : static_cast<uint32_t>(Convproc::MAXPART);
  if (zita->configure(inputs, outputs, taps, block, block, longest, 1) == 0)
    return zita;
  delete zita;
  return nullptr;
}

void zita_free(Convproc *zita) {
  delete zita;
}

bool zita_set_path(Convproc *zita, uint32_t input, uint32_t output, float *taps, uint32_t count) {
  return zita->impdata_create(input, output, 1, taps, 0, static_cast<int32_t>(count)) == 0;
}

bool zita_start(Convproc *zita, int priority) {
  return zita->start_process(priority, priority > 0 ? SCHED_FIFO : SCHED_OTHER) == 0;
}

float *zita_input(Convproc *zita, uint32_t input) {
  return zita->inpdata(input);
}

const float *zita_output(Convproc *zita, uint32_t output) {
  return zita->outdata(output);
}

bool zita_process(Convproc *zita, bool waits) {
  return (zita->process(waits) & Convproc::FL_LATE) == 0;
}
