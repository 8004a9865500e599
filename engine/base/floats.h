// SPDX-License-Identifier: ISC
// Memory for spectra, which may be large enough to want huge pages.
#ifndef PINFOLD_BASE_FLOATS_H
#define PINFOLD_BASE_FLOATS_H

#include <stddef.h>

/// Floats aligned for any vector, with no values yet; NULL if out of memory. Release them with
/// free. [not audio]
float *floats_new(size_t count);

/// The same, all zero, so that no page is first touched while audio runs. [not audio]
float *floats_new_zero(size_t count);

#endif
