// SPDX-License-Identifier: ISC
#include "machine.h"

#include "base/error.h"
#include "child.h"

#include <dlfcn.h>
#include <libgen.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { AUDIO_PRIORITY = 70 };

typedef const char *(*VersionFunction)(void);

// In a program that is not position-independent, the function's own address is the program's.
static VersionFunction in_library(void) {
  const VersionFunction found = (VersionFunction)dlsym(RTLD_NEXT, "pinfold_version");
  return found ? found : pinfold_version;
}

// Copies the value from the line "key: value" of a file in /proc.
static bool read_entry(const char *path, const char *key, char *value, size_t size) {
  FILE *file = fopen(path, "re");
  if (!file)
    return false;
  char line[512];
  const char *colon = NULL;
  while (!colon && fgets(line, sizeof line, file))
    colon = strncmp(line, key, strlen(key)) == 0 ? strchr(line, ':') : NULL;
  fclose(file);
  if (!colon)
    return false;
  const char *text = colon + strspn(colon, ": \t");
  snprintf(value, size, "%.*s", (int)strcspn(text, "\n"), text);
  return true;
}

static double read_bytes(const char *path, const char *key) {
  char kilobytes[32];
  return read_entry(path, key, kilobytes, sizeof kilobytes) ? strtod(kilobytes, NULL) * 1024 : NAN;
}

double machine_resident_bytes(void) {
  return read_bytes("/proc/self/status", "VmRSS");
}

double machine_peak_bytes(void) {
  return read_bytes("/proc/self/status", "VmHWM");
}

double machine_cpu_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

size_t machine_usable_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

static bool set_priority(int priority) {
  const struct sched_param wanted = {.sched_priority = priority};
  return pthread_setschedparam(pthread_self(), priority ? SCHED_FIFO : SCHED_OTHER, &wanted) == 0;
}

bool machine_set_realtime(bool realtime) {
  if (set_priority(realtime ? AUDIO_PRIORITY : 0))
    return true;
  struct rlimit most;
  return realtime && getrlimit(RLIMIT_RTPRIO, &most) == 0 && most.rlim_cur > 0 &&
         most.rlim_cur < AUDIO_PRIORITY && set_priority((int)most.rlim_cur);
}

bool machine_allows_realtime(void) {
  return machine_set_realtime(true) && machine_set_realtime(false);
}

static PinfoldStatus describe_gpu(const void *task, void *result, PinfoldError *why) {
  const uint32_t device = *(const uint32_t *)task;
  PinfoldDevice devices[PINFOLD_MAX_DEVICES];
  uint32_t count = 0;
  const PinfoldStatus status = pinfold_devices(devices, &count, why);
  if (status)
    return status;
  if (device >= count)
    return FAIL(why, PINFOLD_UNAVAILABLE, "no GPU %u: this machine has %u, counted from 0", device,
                count);
  *(PinfoldDevice *)result = devices[device];
  return PINFOLD_OK;
}

void machine_describe(Machine *machine, uint32_t device, bool wants_gpu) {
  *machine = (Machine){.cpu = "unknown CPU", .cores = sysconf(_SC_NPROCESSORS_ONLN)};
  read_entry("/proc/cpuinfo", "model name", machine->cpu, sizeof machine->cpu);
  machine->realtime = machine_allows_realtime();
  machine->has_gpu = wants_gpu && child_run(describe_gpu, &device, &machine->gpu,
                                            sizeof machine->gpu, &machine->no_gpu) == PINFOLD_OK;
}

const GpuModule *machine_module(PinfoldError *why) {
  return gpu_module_open(in_library(), why);
}

const struct GpuProbes *machine_probes(PinfoldError *why) {
  // Installed, in a build tree, and packed into one folder.
  static const char *const names[] = {
      "pinfold/pinfold-probes.so", "../bench/probes/pinfold-probes.so", "pinfold-probes.so", NULL};
  char found[PATH_MAX];
  const char *path = getenv("PINFOLD_PROBES");
  if (!path && !machine_find(names, found))
    return FAIL(why, (const struct GpuProbes *)NULL, "the GPU probes are not installed");
  void *library = dlopen(path ? path : found, RTLD_NOW | RTLD_LOCAL);
  const struct GpuProbes *probes = library ? dlsym(library, "pinfold_gpu_probes") : NULL;
  if (!probes)
    error_format(why, "the GPU probes do not load: %s", dlerror());
  return probes;
}

static bool find_beside(const char *file, const char *const *names, char path[PATH_MAX]) {
  char resolved[PATH_MAX];
  if (!realpath(file, resolved))
    return false;
  const char *folder = dirname(resolved);
  for (; *names; names++)
    if (snprintf(path, PATH_MAX, "%s/%s", folder, *names) < PATH_MAX && access(path, R_OK) == 0)
      return true;
  return false;
}

const char *machine_library(void) {
  Dl_info library;
  return dladdr((void *)in_library(), &library) ? library.dli_fname : "";
}

bool machine_find(const char *const *names, char path[PATH_MAX]) {
  return find_beside(machine_library(), names, path) || find_beside("/proc/self/exe", names, path);
}
