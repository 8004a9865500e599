// SPDX-License-Identifier: ISC
#include "engine/fake.h"

#include <dlfcn.h>
#include <inttypes.h>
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

// What a faulty device may still be using is given back when it is next opened.
void expect_fake_gpu_left_clean(void) {
  FakeGpu *gpu = fake_gpu();
  check(gpu->stages() == 0, "a stage was left");
  gpu->condition = FAKE_WELL;
  gpu->stalled = gpu->out_of_memory = gpu->fails_new_call = false;
  if (gpu->device_bytes || gpu->pinned_bytes || gpu->objects) {
    Matrix matrix = matrix_dense(1, 1, 2000, 1);
    Stream stream = stream_of(&matrix, 64);
    stream_free(&stream);
    matrix_free(&matrix);
  }
  check(!gpu->device_bytes && !gpu->pinned_bytes && !gpu->objects,
        "%" PRIu64 " bytes are left on the device, %" PRIu64 " pinned, and %d objects",
        gpu->device_bytes, gpu->pinned_bytes, gpu->objects);
}

bool expect_on_cpu(Stream *stream, PinfoldHealth health, const char *words) {
  const PinfoldStats stats = stream_stats(stream);
  const PinfoldPlan plan = stream_plan(stream);
  return check(stats.backend == PINFOLD_BACKEND_CPU && stats.health == health &&
                   strstr(plan.reason, words) && !strchr(plan.reason, '\n'),
               "not on the CPU in health %d because of \"%s\", but: %s\n    %s", (int)health, words,
               plan.reason, stream_describe(stream));
}
