// SPDX-License-Identifier: ISC
#include "engine/fake.h"

#include <dlfcn.h>
#include <string.h>

FakeGpu *fake_gpu(void) {
  void *module = dlopen(suite.fake_path, RTLD_NOW | RTLD_LOCAL);
  FakeGpu *gpu = module ? dlsym(module, "pinfold_fake_gpu") : NULL;
  if (!check(gpu, "%s", dlerror())) {
    case_abandon();
  }
  return gpu;
}

bool fake_gpu_is_loaded(void) {
  return dlopen(suite.fake_path, RTLD_NOW | RTLD_NOLOAD) != NULL;
}

void fake_gpu_refuse(PinfoldStatus status, const char *reason) {
  fake_gpu()->refusal_reason = reason;
  fake_gpu()->refusal = status;
}

bool expect_on_cpu(Stream *stream, PinfoldHealth health, const char *words) {
  const PinfoldStats stats = stream_stats(stream);
  const PinfoldPlan plan = stream_plan(stream);
  return check(stats.backend == PINFOLD_BACKEND_CPU && stats.health == health &&
                   strstr(plan.reason, words) && !strchr(plan.reason, '\n'),
               "not on the CPU in health %d because of \"%s\", but: %s\n    %s", (int)health, words,
               plan.reason, stream_describe(stream));
}
