// SPDX-License-Identifier: ISC
#ifndef PINFOLD_BASE_NUMBERS_H
#define PINFOLD_BASE_NUMBERS_H

#include <stdint.h>
#include <sys/param.h> // MIN and MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t divide_up(uint64_t value, uint64_t by) {
  return (value + by - 1) / by;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
  return divide_up(value, multiple) * multiple;
}

static inline uint32_t power_of_two_from(uint32_t value) {
  return value <= 1 ? 1 : 2u << (31 - __builtin_clz(value - 1));
}

static inline uint32_t log2_of(uint32_t power_of_two) {
  return (uint32_t)__builtin_ctz(power_of_two);
}

#endif
