// SPDX-License-Identifier: ISC
// Previous and next in a folder.
#include "player/reading.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Source *from;
  const ReadingOptions *options;
  PinfoldFileList *folder;
  size_t position;
  size_t stride; ///< One file on or back, modulo the folder's size.
} Walk;

static const char *original_of(const Source *source) {
  return *source->origin ? source->origin : source->options.files[0];
}

/// Someone who listens to a left and right pair goes on to the next pair, not to one of its halves.
static PinfoldStatus read_candidate(const Walk *walk, const char *path, Reading *reading,
                                    PinfoldError *why) {
  PinfoldFileList *set = NULL;
  if (walk->from->options.file_count > 1)
    (void)pinfold_ir_partners(path, &set, NULL);
  const bool in_set = set && set->count > 1;
  PinfoldStatus status = PINFOLD_BAD_FILE;
  if (!in_set || strcmp(set->paths[0], path) == 0) {
    Source *source = in_set ? source_with_files(walk->from, set->paths, set->count, false)
                            : source_with_files(walk->from, &path, 1, false);
    if (source)
      status = reading_make(source, walk->options, NULL, reading, why);
    else
      status = FAIL_NO_MEMORY(why);
    source_unref(source);
  }
  pinfold_file_list_free(set);
  return status;
}

static PinfoldStatus step_once(Walk *walk, Reading *reading, PinfoldError *why) {
  for (size_t tries = 0; tries < walk->folder->count; tries++) {
    walk->position = (walk->position + walk->stride) % walk->folder->count;
    const PinfoldStatus status =
        read_candidate(walk, walk->folder->paths[walk->position], reading, why);
    if (status == PINFOLD_OK || status == PINFOLD_NO_MEMORY)
      return status;
  }
  return FAIL(why, PINFOLD_BAD_FILE, "%s: no file beside it loads", original_of(walk->from));
}

PinfoldStatus reading_step(Source *source, int64_t steps, const ReadingOptions *options,
                           Reading *reading, PinfoldError *why) {
  if (source->options.file_count == 0)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "choose a file first, to step through its folder");
  Walk walk = {.from = source, .options = options};
  PinfoldStatus status = pinfold_ir_neighbours(original_of(source), &walk.folder, why);
  if (status || walk.folder->count == 0) {
    // The original's folder has gone: use that of the copy.
    pinfold_file_list_free(walk.folder);
    status = pinfold_ir_neighbours(source->options.files[0], &walk.folder, why);
  }
  if (status)
    return status;
  const size_t last = walk.folder->count - 1;
  walk.stride = steps > 0 ? 1 : last;
  walk.position = walk.folder->position + (steps > 0 && !walk.folder->found ? last : 0);
  // Each file on the way is read, so that quick steps end where slow ones would.
  for (int64_t left = llabs(steps); !status && left > 0; left--) {
    reading_clear(reading);
    status = step_once(&walk, reading, why);
  }
  pinfold_file_list_free(walk.folder);
  return status;
}
