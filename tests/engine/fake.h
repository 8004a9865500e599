// SPDX-License-Identifier: ISC
// The cases' side of the fake GPU.
#ifndef PINFOLD_TESTS_FAKE_H
#define PINFOLD_TESTS_FAKE_H

#include "engine/fake_gpu/fake_gpu.h"
#include "engine/stream.h"

/// Loads the module, if the engine has not.
FakeGpu *fake_gpu(void);

bool fake_gpu_is_loaded(void);

/// Ends all trouble, and expects that no engine has left anything on the GPU.
void expect_fake_gpu_left_clean(void);

/// The stream is on the CPU in that health, and its plan's reason has the words.
bool expect_on_cpu(Stream *stream, PinfoldHealth health, const char *words);

#endif
