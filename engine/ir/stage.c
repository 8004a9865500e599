// SPDX-License-Identifier: ISC
#include "ir/stage.h"

#include "core/error.h"
#include "core/filter.h"
#include "core/numbers.h"

#include <pinfold/analysis.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

uint64_t stage_default_memory(void) {
  uint64_t there = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  struct rlimit cap;
  if (getrlimit(RLIMIT_AS, &cap) == 0)
    there = MIN(there, cap.rlim_cur);
  if (getrlimit(RLIMIT_DATA, &cap) == 0)
    there = MIN(there, cap.rlim_cur);
  // A stage's input and output exist together, and the spectra take three times as much again.
  return MIN(there / 8, UINT64_C(1) << 30);
}

static PinfoldStatus make_path(const Stage *stage, uint32_t input, uint32_t output, float **taps,
                               PinfoldError *why) {
  const size_t length = stage->describe(stage->context, input, output).length;
  *taps = calloc(length, sizeof **taps);
  if (!*taps)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status = stage->produce(stage->context, input, output, *taps, length, why);
  if (status) {
    free(*taps);
    *taps = NULL;
  }
  return status;
}

/// A stage as a filter's source. A path is read in pieces, so the last few are kept.
typedef struct {
  Stage stage;
  pthread_mutex_t lock;
  struct {
    float *taps;
    uint32_t input, output;
  } kept[4];
  size_t oldest;
} Deferred;

static PinfoldStatus read_deferred(void *context, uint32_t input, uint32_t output, size_t first,
                                   size_t count, float *taps, PinfoldError *why) {
  Deferred *deferred = context;
  PinfoldStatus status = PINFOLD_OK;
  pthread_mutex_lock(&deferred->lock);
  size_t k = 0;
  while (k < COUNT_OF(deferred->kept) &&
         !(deferred->kept[k].taps && deferred->kept[k].input == input &&
           deferred->kept[k].output == output))
    k++;
  if (k == COUNT_OF(deferred->kept)) {
    k = deferred->oldest++ % COUNT_OF(deferred->kept);
    free(deferred->kept[k].taps);
    deferred->kept[k].input = input;
    deferred->kept[k].output = output;
    status = make_path(&deferred->stage, input, output, &deferred->kept[k].taps, why);
  }
  if (!status)
    memcpy(taps, deferred->kept[k].taps + first, count * sizeof *taps);
  pthread_mutex_unlock(&deferred->lock);
  return status;
}

static void release_deferred(void *context) {
  Deferred *deferred = context;
  for (size_t k = 0; k < COUNT_OF(deferred->kept); k++)
    free(deferred->kept[k].taps);
  deferred->stage.release(deferred->stage.context);
  pthread_mutex_destroy(&deferred->lock);
  free(deferred);
}

static PinfoldStatus defer(const Stage *stage, PinfoldFilter *filter, PinfoldError *why) {
  Deferred *deferred = malloc(sizeof *deferred);
  if (!deferred)
    return FAIL_NO_MEMORY(why);
  *deferred = (Deferred){.stage = *stage, .lock = PTHREAD_MUTEX_INITIALIZER};
  filter->source = (PinfoldSource){read_deferred, release_deferred, deferred};
  return PINFOLD_OK;
}

/// Finds the first cell, counted from 1 by input and then output, that has each key.
static PinfoldStatus survey(const Stage *stage, uint32_t *owners, uint64_t *bytes,
                            PinfoldError *why) {
  for (uint32_t cell = 0; cell < stage->inputs * stage->outputs; cell++) {
    const StagePath path =
        stage->describe(stage->context, cell / stage->outputs, cell % stage->outputs);
    if (path.length > PINFOLD_MAX_TAPS)
      return FAIL(why, PINFOLD_TOO_LARGE, "a path of %llu taps: the limit is %u",
                  (unsigned long long)path.length, PINFOLD_MAX_TAPS);
    if (path.length && !owners[path.key]) {
      owners[path.key] = cell + 1;
      *bytes += path.length * sizeof(float);
    }
  }
  return PINFOLD_OK;
}

static PinfoldStatus set_path(const Stage *stage, const uint32_t *owners, uint32_t cell,
                              PinfoldFilter *filter, PinfoldError *why) {
  const uint32_t input = cell / stage->outputs, output = cell % stage->outputs;
  const StagePath path = stage->describe(stage->context, input, output);
  if (!path.length)
    return PINFOLD_OK;
  const uint32_t owner = owners[path.key] - 1;
  if (owner != cell)
    return pinfold_filter_share_path(filter, input, output, owner / stage->outputs,
                                     owner % stage->outputs, why);
  if (filter->source.read)
    return pinfold_filter_set_sourced_path(filter, input, output, path.length, why);
  float *taps;
  const PinfoldStatus status = make_path(stage, input, output, &taps, why);
  return status ? status : filter_adopt_path(filter, input, output, taps, path.length, why);
}

PinfoldStatus stage_build(const Stage *stage, uint64_t memory, PinfoldFilter **filter,
                          PinfoldError *why) {
  *filter = NULL;
  uint64_t bytes = 0;
  uint32_t *owners = calloc(stage->key_count + 1, sizeof *owners);
  if (!owners) {
    stage->release(stage->context);
    return FAIL_NO_MEMORY(why);
  }
  PinfoldStatus status = survey(stage, owners, &bytes, why);
  if (!status)
    status = pinfold_filter_new(stage->inputs, stage->outputs, stage->rate, filter, why);
  if (!status && bytes > memory)
    status = defer(stage, *filter, why);
  const bool handed_over = !status && bytes > memory;
  // By input first, which is the order of a packed file.
  for (uint32_t cell = 0; !status && cell < stage->inputs * stage->outputs; cell++)
    status = set_path(stage, owners, cell, *filter, why);
  free(owners);
  if (!handed_over)
    stage->release(stage->context);
  if (status) {
    pinfold_filter_unref(*filter);
    *filter = NULL;
  }
  return status;
}

typedef struct {
  PinfoldFilter *from;
  uint32_t first;
  double gain;
} Selection;

static StagePath describe_selected(const void *context, uint32_t input, uint32_t output) {
  const Selection *selection = context;
  return (StagePath){pinfold_filter_path_length(selection->from, input, selection->first + output),
                     filter_response_of(selection->from, input, selection->first + output)};
}

static PinfoldStatus produce_selected(void *context, uint32_t input, uint32_t output, float *taps,
                                      size_t length, PinfoldError *why) {
  const Selection *selection = context;
  const PinfoldStatus status =
      pinfold_filter_read(selection->from, input, selection->first + output, 0, length, taps, why);
  for (size_t i = 0; i < length; i++)
    taps[i] = (float)(taps[i] * selection->gain);
  return status;
}

static void release_selection(void *context) {
  Selection *selection = context;
  pinfold_filter_unref(selection->from);
  free(selection);
}

PinfoldStatus stage_select(PinfoldFilter *from, uint32_t first, uint32_t count, double gain,
                           uint64_t memory, PinfoldFilter **filter, PinfoldError *why) {
  *filter = NULL;
  Selection *selection = malloc(sizeof *selection);
  if (!selection)
    return FAIL_NO_MEMORY(why);
  *selection = (Selection){pinfold_filter_ref(from), first, gain};
  const Stage stage = {from->inputs,      count,
                       from->rate,        from->response_count,
                       describe_selected, produce_selected,
                       release_selection, selection};
  return stage_build(&stage, memory, filter, why);
}

bool is_chosen(const PinfoldFilter *filter, uint32_t i, uint32_t o, uint32_t input,
               uint32_t output) {
  return (input == PINFOLD_ALL || input == i) && (output == PINFOLD_ALL || output == o) &&
         filter_response_of(filter, i, o) != NO_RESPONSE;
}

static PinfoldStatus visit_response(const PinfoldFilter *filter, uint32_t response, uint32_t paths,
                                    Visitor *visitor, void *context, PinfoldError *why) {
  const Response *from = &filter->responses[response];
  Visit visit = {from->taps, from->length, response, paths};
  if (visit.taps)
    return visitor(context, &visit, why);
  float *taps = malloc(visit.length * sizeof *taps);
  if (!taps)
    return FAIL_NO_MEMORY(why);
  visit.taps = taps;
  PinfoldStatus status = filter_read_response(filter, response, 0, visit.length, taps, why);
  if (!status)
    status = visitor(context, &visit, why);
  free(taps);
  return status;
}

PinfoldStatus visit_paths(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                          Visitor *visitor, void *context, PinfoldError *why) {
  if ((input != PINFOLD_ALL && input >= filter->inputs) ||
      (output != PINFOLD_ALL && output >= filter->outputs))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no such path in a %u by %u matrix", filter->inputs,
                filter->outputs);
  uint32_t *paths = calloc(filter->response_count + 1, sizeof *paths);
  if (!paths)
    return FAIL_NO_MEMORY(why);
  for (uint32_t o = 0; o < filter->outputs; o++)
    for (uint32_t i = 0; i < filter->inputs; i++)
      if (is_chosen(filter, i, o, input, output))
        paths[filter_response_of(filter, i, o)]++;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t r = 0; !status && r < filter->response_count; r++)
    if (paths[r])
      status = visit_response(filter, r, paths[r], visitor, context, why);
  free(paths);
  return status;
}
