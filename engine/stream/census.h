// SPDX-License-Identifier: ISC
// What all engines of the process add up to, which each one's choice depends on. For any thread but
// audio.
#ifndef PINFOLD_STREAM_CENSUS_H
#define PINFOLD_STREAM_CENSUS_H

#include "plan/choice.h"

/// One engine's part. It starts as zeros.
typedef struct {
  double load;     ///< What it would take on the CPU, in cores.
  double saving;   ///< As choice_saving.
  double gpu_load; ///< Its share of `device`.
  uint32_t device;
} CensusEntry;

/// Fills in what a request needs to know of the others, were it to take the place of `own`.
void census_situate(const CensusEntry *own, LoadRequest *request);

/// Replaces an engine's part. Returns whether that changes census_wants_gpu.
bool census_enter(CensusEntry *own, CensusEntry entry);

/// Whether a GPU is worth it to the engines that leave the choice to auto.
bool census_wants_gpu(void);

#endif
