// SPDX-License-Identifier: ISC
#include "support/replay.c"
