// SPDX-License-Identifier: ISC
#ifndef PINFOLD_CPU_EXECUTOR_H
#define PINFOLD_CPU_EXECUTOR_H

#include "lane/executor.h"

/// Runs levels whose offset is at least their partition, as lanes that read the history. The first
/// stage of a process starts the workers and the last one joins them.
extern const Executor cpu_executor;

#endif
