// SPDX-License-Identifier: ISC
#ifndef PINFOLD_TESTS_IR_FUZZING_H
#define PINFOLD_TESTS_IR_FUZZING_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
