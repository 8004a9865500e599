// SPDX-License-Identifier: ISC
// The CPU executor: a head that the audio thread computes, and lanes on the process's workers.
#ifndef PINFOLD_CPU_EXECUTOR_H
#define PINFOLD_CPU_EXECUTOR_H

#include "lane/cost_model.h"
#include "lane/executor.h"

/// A level at offset 0, with any number of partitions, computed inside the call.
typedef struct CpuHead CpuHead;

/// `table` and `history` outlive the head. [not audio]
PinfoldStatus cpu_head_new(const SpectraTable *table, const History *history, CpuHead **head,
                           PinfoldError *why);

/// NULL is ignored. [owner]
void cpu_head_free(CpuHead *head);

/// Forgets all input. [owner]
void cpu_head_clear(CpuHead *head);

/// Takes in the history's whole blocks before `frame`, as far back as they matter. [owner]
void cpu_head_prime(CpuHead *head, uint64_t frame);

/// Writes, not adds, the level's output for `frames` frames from `frame` to out[c], for each
/// channel c of table->outputs. The frames lie in one block and are in the history; what follows
/// them there is stale. Blocks that it has not seen are primed first. [audio thread]
void cpu_head_process(CpuHead *head, uint64_t frame, uint32_t frames, float *const *out);

/// Prepares levels whose offset is at least their partition, as lanes that read the history. The
/// first stage of a process starts the workers and the last one joins them. [not audio]
PinfoldStatus cpu_stage_new(const StageRequest *request, Stage **stage, PinfoldError *why);

/// [not audio]
const CostModel *cpu_cost_model(void);

#endif
