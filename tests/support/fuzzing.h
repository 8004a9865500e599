// SPDX-License-Identifier: ISC
// What a fuzz target defines, for libFuzzer and for replay.c.
#ifndef PINFOLD_TESTS_FUZZING_H
#define PINFOLD_TESTS_FUZZING_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
