// SPDX-License-Identifier: ISC
#include "player/source.h"

#include "ir/readers/file.h"

#include <stdlib.h>

Source *source_new(const PinfoldIrOptions *options, const char *origin, bool keep_name) {
  Stash stash = {0};
  PinfoldIrOptions copy = *options;
  copy.files = stash_texts(&stash, options->files, options->file_count);
  copy.then = stash_texts(&stash, options->then, options->then_count);
  copy.earlier = NULL;
  PinfoldMotion *motion = options->motion ? stash_take(&stash, 1, sizeof *motion) : NULL;
  if (motion)
    *motion = *options->motion;
  copy.motion = motion;
  copy.moved = stash_files(&stash, options->moved, options->moved_count);
  const char *origin_copy = stash_text(&stash, origin);
  Source *source = stash_take(&stash, 1, sizeof *source);
  if (!source) {
    stash_free(stash);
    return NULL;
  }
  *source = (Source){copy, origin_copy, keep_name, .references = 1, .stash = stash};
  return source;
}

Source *source_with_files(const Source *like, const char *const *files, size_t count,
                          bool keep_name) {
  PinfoldIrOptions options = like->options;
  options.files = files;
  options.file_count = count;
  // The further stages stay, and may have moved. What the old files named must not be found again.
  PinfoldIrFile *moved = calloc(options.moved_count + 1, sizeof *moved);
  if (!moved)
    return NULL;
  options.moved = moved;
  options.moved_count = 0;
  for (size_t i = 0; i < like->options.moved_count; i++)
    if (file_is_of_further_stage(&options, like->options.moved[i].name))
      moved[options.moved_count++] = like->options.moved[i];
  Source *source = source_new(&options, NULL, keep_name);
  free(moved);
  return source;
}

Source *source_ref(Source *source) {
  atomic_fetch_add(&source->references, 1);
  return source;
}

void source_unref(Source *source) {
  if (source && atomic_fetch_sub(&source->references, 1) == 1)
    stash_free(source->stash);
}
