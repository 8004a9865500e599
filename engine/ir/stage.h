// SPDX-License-Identifier: ISC
// The files of one stage, as a recipe: sound files side by side, a .conf or a bank.
#ifndef PINFOLD_IR_STAGE_H
#define PINFOLD_IR_STAGE_H

#include "base/error.h"
#include "ir/layouts/load_context.h"

/// One of the caller's files.
typedef struct {
  Path name;
  const char *path;
  bool at_stream_rate; ///< $samplerate$ picked it.
} Named;

void stage_find_named(const PinfoldIrOptions *options, size_t index, Named *named);

/// For a step whose errors name no file of the options.
static inline PinfoldStatus stage_blame(const Load *load, PinfoldStatus status, PinfoldError *why) {
  return status ? FAIL(why, status, "%s: %s", load->path, why->message) : PINFOLD_OK;
}

/// Writes and settles the load's recipe, and reports its layout and format. With `is_whole`, it is
/// also matched to the stream.
PinfoldStatus stage_write_recipe(const Load *load, bool is_whole, PinfoldError *why);

/// For a file that has its own routing: refuses a choice of channel, and warns of a layout.
PinfoldStatus stage_check_own_routing(const Load *load, PinfoldError *why);

/// Reports the shape that all the stages have, and holds it against the stream and the slice.
PinfoldStatus stage_check_shape(const Load *load, uint32_t inputs, uint32_t outputs,
                                PinfoldError *why);

/// Adds the recipe's clips to the report's count.
void stage_count_clips(const Load *load);

#endif
