// SPDX-License-Identifier: ISC
#ifndef PINFOLD_BASE_HOT_H
#define PINFOLD_BASE_HOT_H

/// Marks a function that nearly every audio call runs. The linker puts these together, and a call
/// that finds the caches cold then has few pages to look up.
#define HOT __attribute__((hot))

#endif
