// SPDX-License-Identifier: ISC
// What the benchmark runs on.
#ifndef PINFOLD_BENCH_MACHINE_H
#define PINFOLD_BENCH_MACHINE_H

#include "lane/gpu_module.h"
#include "probes/probes.h"

#include <pinfold/devices.h>

#include <limits.h>

#define BYTES_PER_MB (1024.0 * 1024.0)

typedef struct {
  char cpu[128];
  long cores;
  bool realtime; ///< This user may have real-time priority.
  bool has_gpu;
  PinfoldDevice gpu;
  PinfoldError no_gpu; ///< Why not.
} Machine;

/// Looks at GPU `device` too, unless `wants_gpu` is false, without touching CUDA in this process.
void machine_describe(Machine *machine, uint32_t device, bool wants_gpu);

/// The CUDA module, and its probes; or NULL with a reason. For a child process.
const GpuModule *machine_module(PinfoldError *why);
const struct GpuProbes *machine_probes(PinfoldError *why);

/// Finds a file of Pinfold's own: the first of `names`, which end with NULL, that lies beside the
/// library or the program.
bool machine_find(const char *const *names, char path[PATH_MAX]);

/// The file of the libpinfold that is measured.
const char *machine_library(void);

/// The cores that this process may run on.
size_t machine_usable_cores(void);

/// Gives the calling thread the priority of an audio thread, or takes it away. False if refused.
bool machine_set_realtime(bool realtime);

/// Whether that would be granted.
bool machine_allows_realtime(void);

/// CPU time of all threads of this process.
double machine_cpu_seconds(void);

/// These two are NaN where the system does not say.
double machine_resident_bytes(void);
double machine_peak_bytes(void);

#endif
