// SPDX-License-Identifier: ISC
#include "support/fuzzing.h"
