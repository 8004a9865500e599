// SPDX-License-Identifier: ISC
// The fake GPU that FAKE_GPU names, with probes whose figures are known. FAKE_TROUBLE may be
// "hollow" (its engines answer with silence), "crash" or "hang" (its echo does), or "full" (it
// takes one stage of up to 2 inputs, and stalls on more). Each stage adds a line to the file
// FAKE_LOG.
#include "base/clock.h"
#include "engine/fake_gpu/fake_gpu.h"
#include "lane/gpu_module.h"
#include "probes/probes.h"
#include "support/require.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct GpuEcho {
  uint32_t inputs, outputs, frames;
};

static bool trouble_is(const char *kind) {
  const char *trouble = getenv("FAKE_TROUBLE");
  return trouble && strcmp(trouble, kind) == 0;
}

static PinfoldStatus echo_open(uint32_t device, uint32_t inputs, uint32_t outputs, uint32_t frames,
                               GpuEcho **echo, PinfoldError *why) {
  (void)device, (void)why;
  if (trouble_is("crash"))
    raise(SIGKILL);
  while (trouble_is("hang"))
    pause();
  *echo = test_zeros(1, sizeof **echo);
  **echo = (GpuEcho){inputs, outputs, frames};
  return PINFOLD_OK;
}

static void echo_block(GpuEcho *echo, const float *const *in, float *const *out) {
  for (uint32_t o = 0; o < echo->outputs; o++)
    memcpy(out[o], in[o % echo->inputs], echo->frames * sizeof(float));
}

static PinfoldStatus echo_tend(GpuEcho *echo, PinfoldError *why) {
  (void)echo, (void)why;
  return PINFOLD_OK;
}

static void echo_close(GpuEcho *echo) {
  free(echo);
}

// 1, 2 or 3 us by method, twice that from the device, and 1 GB/s.
static PinfoldStatus transfer(uint32_t device, LinkMethod method, bool to_device, size_t bytes,
                              double *seconds, PinfoldError *why) {
  (void)device, (void)why;
  *seconds = (method + 1) * (to_device ? 1e-6 : 2e-6) + (double)bytes * 1e-9;
  return PINFOLD_OK;
}

// A read costs as much as one of 128 bytes.
static PinfoldStatus scattered_reads(uint32_t device, uint32_t piece_bytes,
                                     double *bytes_per_second, PinfoldError *why) {
  (void)device, (void)why;
  *bytes_per_second = piece_bytes < 128 ? 1e9 * piece_bytes / 128 : 1e9;
  return PINFOLD_OK;
}

static PinfoldStatus read_bandwidth(uint32_t device, double *bytes_per_second, PinfoldError *why) {
  (void)device, (void)why;
  *bytes_per_second = 5e11;
  return PINFOLD_OK;
}

static PinfoldStatus occupy(uint32_t device, uint64_t ns, PinfoldError *why) {
  (void)device;
  clock_nap((int64_t)ns);
  *why = (PinfoldError){"the fake GPU has crashed"};
  return trouble_is("crash") ? PINFOLD_DEVICE_FAILED : PINFOLD_OK;
}

static FakeGpu *fake;
static const GpuModule *plain;
static GpuModule module;

static PinfoldStatus stage_new(const StageRequest *request, Stage **stage, PinfoldError *why) {
  if (trouble_is("full") && (fake->stages() > 0 || request->inputs > 2))
    fake->jobs_stall = true;
  const char *path = getenv("FAKE_LOG");
  FILE *log = path ? fopen(path, "ae") : NULL;
  if (log) {
    fprintf(log, "partition %u, %s\n", request->lanes[0].partition,
            request->settings->late == PINFOLD_LATE_DROP ? "drops" : "may wait");
    fclose(log);
  }
  return plain->executor.stage_new(request, stage, why);
}

const struct GpuProbes pinfold_gpu_probes = {
    echo_open,       echo_block,     echo_tend, echo_close,         transfer,
    scattered_reads, read_bandwidth, occupy,    spectra_table_init, spectra_table_free};

__attribute__((constructor)) static void wrap_fake(void) {
  void *library = dlopen(getenv("FAKE_GPU"), RTLD_NOW | RTLD_LOCAL);
  fake = library ? dlsym(library, "pinfold_fake_gpu") : NULL;
  if (!fake)
    test_die("FAKE_GPU does not name the fake GPU");
  fake->hollow = trouble_is("hollow");
  strcpy(fake->device.name, "<script>\"Fake\" & \xFF");
  plain = ((const GpuModule *(*)(void))dlsym(library, GPU_MODULE_ENTRY))();
  module = *plain;
  module.executor.stage_new = stage_new;
}

const GpuModule *pinfold_gpu_module(void) {
  return &module;
}
