// SPDX-License-Identifier: ISC
// libsndfile shortens a truncated file to what is there, and says so at most in its log.
#ifndef PINFOLD_IR_READERS_TRUNCATION_H
#define PINFOLD_IR_READERS_TRUNCATION_H

#include <sndfile.h>
#include <stdbool.h>

/// For a file that was just opened. One that passes may still fail to decode.
bool header_shows_truncation(const char *path, SNDFILE *file, const SF_INFO *info);

#endif
