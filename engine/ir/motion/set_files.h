// SPDX-License-Identifier: ISC
// What the banks that are made of sound files share. [not audio]
#ifndef PINFOLD_IR_MOTION_SET_FILES_H
#define PINFOLD_IR_MOTION_SET_FILES_H

#include "ir/layouts/load_context.h"

/// Opens the file `name`, wherever the options say that it is now.
static inline PinfoldStatus set_file_open(const Load *load, ClipCache *cache, const char *name,
                                          Clip **clip, PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  Path expanded;
  const bool at_stream_rate = file_expand_name(&expanded, name, options);
  const char *moved = file_moved_to(options, expanded.text);
  const PinfoldStatus status = clip_cache_open(cache, expanded.text, moved ? moved : expanded.text,
                                               options->ir_format, load->report, clip, why);
  if (!status && at_stream_rate && !(*clip)->rate)
    (*clip)->rate = options->rate;
  return status;
}

#endif
