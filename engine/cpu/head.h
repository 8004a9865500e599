// SPDX-License-Identifier: ISC
// A level at offset 0, with any number of partitions, that the audio thread computes in the call.
#ifndef PINFOLD_CPU_HEAD_H
#define PINFOLD_CPU_HEAD_H

#include "lane/history.h"
#include "lane/selection.h"
#include "lane/spectra_table.h"

/// A filter's part of it, which never changes and may be shared.
typedef struct HeadSpectra HeadSpectra;

/// `table` outlives the spectra. [not audio]
PinfoldStatus head_spectra_new(const SpectraTable *table, HeadSpectra **spectra, PinfoldError *why);

/// NULL is ignored. [owner]
void head_spectra_free(HeadSpectra *spectra);

/// A stream's part.
typedef struct CpuHead CpuHead;

/// `spectra` and `history` outlive the head. [not audio]
PinfoldStatus cpu_head_new(const HeadSpectra *spectra, const History *history, CpuHead **head,
                           PinfoldError *why);

/// NULL is ignored. [owner]
void cpu_head_free(CpuHead *head);

/// The memory that each call reads, to be fetched ahead of it.
typedef struct {
  const void *state, *filter;
  uint32_t state_bytes, filter_bytes;
} HeadFootprint;

/// [any thread]
HeadFootprint cpu_head_footprint(const CpuHead *head);

/// Forgets all input. [owner]
void cpu_head_clear(CpuHead *head);

/// Takes the input spectra of a head on the same history, if it has the same level and inputs.
/// [owner of both]
void cpu_head_take_over(CpuHead *head, const CpuHead *from);

/// Takes in the history's whole blocks before `frame`, as far back as they matter. [owner]
void cpu_head_prime(CpuHead *head, uint64_t frame);

/// Gives a bank's head the rows for the block of its next call, and for those after. [owner]
void cpu_head_select(CpuHead *head, const Transition *transition);

/// Writes, not adds, the level's output for `frames` frames from `frame` to out[c], for each
/// channel c of table->outputs. The frames lie in one block and are in the history; what follows
/// them there is stale. Blocks that it has not seen are primed first. [audio thread]
void cpu_head_process(CpuHead *head, uint64_t frame, uint32_t frames, float *const *out);

#endif
