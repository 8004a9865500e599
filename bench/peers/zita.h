// SPDX-License-Identifier: ISC
// zita-convolver's C++ class, for C.
#ifndef PINFOLD_BENCH_PEERS_ZITA_H
#define PINFOLD_BENCH_PEERS_ZITA_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Convproc Convproc;

/// A dense matrix with no latency; a `uniform` one has partitions of one block, and no threads.
/// NULL where zita cannot run it.
Convproc *zita_new(uint32_t inputs, uint32_t outputs, uint32_t taps, uint32_t block, bool uniform);

/// NULL is ignored.
void zita_free(Convproc *zita);

bool zita_set_path(Convproc *zita, uint32_t input, uint32_t output, float *taps, uint32_t count);

/// Starts its threads below a real-time priority, or as ordinary ones for 0.
bool zita_start(Convproc *zita, int priority);

float *zita_input(Convproc *zita, uint32_t input);
const float *zita_output(Convproc *zita, uint32_t output);

/// Runs one block, and returns false if a part of it was late.
bool zita_process(Convproc *zita, bool waits);

#ifdef __cplusplus
}
#endif

#endif
