// SPDX-License-Identifier: ISC
#include "ir/shaping/generator.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "lane/bank.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

uint64_t generator_default_memory(void) {
  uint64_t there = memory_room("").total;
  struct rlimit cap;
  if (getrlimit(RLIMIT_AS, &cap) == 0)
    there = MIN(there, cap.rlim_cur);
  if (getrlimit(RLIMIT_DATA, &cap) == 0)
    there = MIN(there, cap.rlim_cur);
  // A generator's input and output exist together, and the spectra take three times as much again.
  return MIN(there / 8, UINT64_C(1) << 30);
}

PinfoldStatus generator_check_length(uint64_t length, PinfoldError *why) {
  if (length > PINFOLD_MAX_TAPS)
    return FAIL(why, PINFOLD_TOO_LARGE, "a path of %llu taps: the limit is %u",
                (unsigned long long)length, PINFOLD_MAX_TAPS);
  return PINFOLD_OK;
}

static PinfoldStatus make_path(const Generator *generator, uint32_t input, uint32_t output,
                               float **taps, PinfoldError *why) {
  const size_t length = generator->describe(generator->context, input, output).length;
  *taps = calloc(length, sizeof **taps);
  if (!*taps)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status =
      generator->produce(generator->context, input, output, *taps, length, why);
  if (status) {
    free(*taps);
    *taps = NULL;
  }
  return status;
}

/// A generator as a filter's source. A path is read in pieces, so the last few are kept.
typedef struct {
  Generator generator;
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
  fork_safe_lock(&deferred->lock);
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
    status = make_path(&deferred->generator, input, output, &deferred->kept[k].taps, why);
  }
  if (!status)
    memcpy(taps, deferred->kept[k].taps + first, count * sizeof *taps);
  fork_safe_unlock(&deferred->lock);
  return status;
}

static void release_deferred(void *context) {
  Deferred *deferred = context;
  for (size_t k = 0; k < COUNT_OF(deferred->kept); k++)
    free(deferred->kept[k].taps);
  deferred->generator.release(deferred->generator.context);
  pthread_mutex_destroy(&deferred->lock);
  free(deferred);
}

static PinfoldStatus defer(const Generator *generator, PinfoldFilter *filter, PinfoldError *why) {
  Deferred *deferred = malloc(sizeof *deferred);
  if (!deferred)
    return FAIL_NO_MEMORY(why);
  *deferred = (Deferred){.generator = *generator, .lock = PTHREAD_MUTEX_INITIALIZER};
  filter->source = (PinfoldSource){read_deferred, release_deferred, deferred};
  return PINFOLD_OK;
}

/// Finds the first cell, counted from 1 by input and then output, that has each key.
static PinfoldStatus survey(const Generator *generator, uint32_t *owners, uint64_t *bytes,
                            PinfoldError *why) {
  for (uint32_t cell = 0; cell < generator->inputs * generator->outputs; cell++) {
    const GeneratedPath path = generator->describe(generator->context, cell / generator->outputs,
                                                   cell % generator->outputs);
    const PinfoldStatus status = generator_check_length(path.length, why);
    if (status)
      return status;
    if (path.length && !owners[path.key]) {
      owners[path.key] = cell + 1;
      *bytes += path.length * sizeof(float);
    }
  }
  return PINFOLD_OK;
}

static PinfoldStatus set_path(const Generator *generator, const uint32_t *owners, uint32_t cell,
                              PinfoldFilter *filter, PinfoldError *why) {
  const uint32_t input = cell / generator->outputs, output = cell % generator->outputs;
  const GeneratedPath path = generator->describe(generator->context, input, output);
  if (!path.length)
    return PINFOLD_OK;
  const uint32_t owner = owners[path.key] - 1;
  if (owner != cell)
    return pinfold_filter_share_path(filter, input, output, owner / generator->outputs,
                                     owner % generator->outputs, why);
  if (filter->source.read)
    return pinfold_filter_set_sourced_path(filter, input, output, path.length, why);
  float *taps;
  const PinfoldStatus status = make_path(generator, input, output, &taps, why);
  return status ? status : filter_adopt_path(filter, input, output, taps, path.length, why);
}

static PinfoldStatus build_paths(const Generator *generator, uint64_t memory,
                                 PinfoldFilter **filter, PinfoldError *why) {
  *filter = NULL;
  uint64_t bytes = 0;
  uint32_t *owners = calloc(generator->key_count + 1, sizeof *owners);
  if (!owners) {
    generator->release(generator->context);
    return FAIL_NO_MEMORY(why);
  }
  PinfoldStatus status = survey(generator, owners, &bytes, why);
  if (!status)
    status = generator->map ? filter_new_rows(generator->inputs, generator->outputs,
                                              generator->rate, filter, why)
                            : pinfold_filter_new(generator->inputs, generator->outputs,
                                                 generator->rate, filter, why);
  if (!status)
    (*filter)->dry = generator->dry;
  if (!status && bytes > memory)
    status = defer(generator, *filter, why);
  const bool handed_over = !status && bytes > memory;
  // By input first, which is the order of a packed file.
  for (uint32_t cell = 0; !status && cell < generator->inputs * generator->outputs; cell++)
    status = set_path(generator, owners, cell, *filter, why);
  free(owners);
  if (!handed_over)
    generator->release(generator->context);
  if (status) {
    pinfold_filter_unref(*filter);
    *filter = NULL;
  }
  return status;
}

PinfoldStatus generator_build(const Generator *generator, uint64_t memory, PinfoldFilter **filter,
                              PinfoldError *why) {
  if (!generator->map)
    return build_paths(generator, memory, filter, why);
  *filter = NULL;
  RowMap *map = row_map_ref(generator->map);
  PinfoldFilter *rows;
  PinfoldStatus status = build_paths(generator, memory, &rows, why);
  if (!status)
    status = bank_of_rows(rows, map, filter, why);
  pinfold_filter_unref(rows);
  row_map_unref(map);
  return status;
}

typedef struct {
  PinfoldFilter *from;
  uint32_t first;
  double gain;
} Excerpt;

static GeneratedPath describe_selected(const void *context, uint32_t input, uint32_t output) {
  const Excerpt *excerpt = context;
  return (GeneratedPath){pinfold_filter_path_length(excerpt->from, input, excerpt->first + output),
                         filter_response_of(excerpt->from, input, excerpt->first + output)};
}

static PinfoldStatus produce_selected(void *context, uint32_t input, uint32_t output, float *taps,
                                      size_t length, PinfoldError *why) {
  const Excerpt *excerpt = context;
  const PinfoldStatus status =
      pinfold_filter_read(excerpt->from, input, excerpt->first + output, 0, length, taps, why);
  for (size_t i = 0; i < length; i++)
    taps[i] = (float)(taps[i] * excerpt->gain);
  return status;
}

static void release_excerpt(void *context) {
  Excerpt *excerpt = context;
  pinfold_filter_unref(excerpt->from);
  free(excerpt);
}

/// Takes the paths of `wanted.from`, and the dry signal of `whole`.
static PinfoldStatus build_excerpt(const PinfoldFilter *whole, Excerpt wanted, uint32_t count,
                                   uint64_t memory, PinfoldFilter **filter, PinfoldError *why) {
  *filter = NULL;
  Excerpt *excerpt = malloc(sizeof *excerpt);
  if (!excerpt)
    return FAIL_NO_MEMORY(why);
  *excerpt = wanted;
  const PinfoldFilter *from = pinfold_filter_ref(wanted.from);
  DryMatch dry = whole->dry;
  dry.first_output += wanted.first;
  dry.all_outputs = MAX(dry.all_outputs, from->outputs);
  const Generator generator = {.inputs = from->inputs,
                               .outputs = count,
                               .rate = from->rate,
                               .key_count = from->response_count,
                               .dry = dry,
                               .map = from == whole->rows ? whole->map : NULL,
                               .describe = describe_selected,
                               .produce = produce_selected,
                               .release = release_excerpt,
                               .context = excerpt};
  return generator_build(&generator, memory, filter, why);
}

PinfoldStatus generator_select(PinfoldFilter *from, uint32_t first, uint32_t count, double gain,
                               uint64_t memory, PinfoldFilter **filter, PinfoldError *why) {
  return build_excerpt(from, (Excerpt){filter_stored(from), first, gain}, count, memory, filter,
                       why);
}

PinfoldStatus generator_fix(PinfoldFilter *bank, PinfoldFilter **filter, PinfoldError *why) {
  return build_excerpt(bank, (Excerpt){bank, 0, 1}, bank->outputs, 0, filter, why);
}
