// SPDX-License-Identifier: ISC
// A bank whose sets are filters that the caller has made.
#include "lane/bank.h"

#include "base/error.h"

#include <stdlib.h>

typedef struct {
  uint32_t count, inputs; ///< The inputs of each set.
  PinfoldFilter *sets[];
} SetList;

static PinfoldStatus read_row(void *context, uint32_t row, uint32_t output, size_t first,
                              size_t count, float *taps, PinfoldError *why) {
  const SetList *list = context;
  return pinfold_filter_read(list->sets[row / list->inputs], row % list->inputs, output, first,
                             count, taps, why);
}

static void release_list(void *context) {
  SetList *list = context;
  for (uint32_t set = 0; set < list->count; set++)
    pinfold_filter_unref(list->sets[set]);
  free(list);
}

static PinfoldStatus make_rows(PinfoldFilter *const *sets, uint32_t count, PinfoldFilter **rows,
                               PinfoldError *why) {
  const uint32_t inputs = sets[0]->inputs, outputs = sets[0]->outputs;
  PinfoldStatus status =
      filter_new_rows((uint64_t)count * inputs, outputs, sets[0]->rate, rows, why);
  if (status)
    return status;
  SetList *list = malloc(sizeof *list + count * sizeof(PinfoldFilter *));
  if (!list)
    return FAIL_NO_MEMORY(why);
  *list = (SetList){count, inputs};
  for (uint32_t set = 0; set < count; set++)
    list->sets[set] = pinfold_filter_ref(sets[set]);
  (*rows)->source = (PinfoldSource){read_row, release_list, list};
  (*rows)->dry = sets[0]->dry;
  for (uint32_t cell = 0; !status && cell < count * inputs * outputs; cell++) {
    const uint32_t row = cell / outputs, output = cell % outputs;
    status = pinfold_filter_set_sourced_path(
        *rows, row, output, pinfold_filter_path_length(sets[row / inputs], row % inputs, output),
        why);
  }
  return status;
}

static uint32_t row_of_own(const RowMap *map, const PinfoldMotion *motion, uint32_t input,
                           uint32_t set) {
  (void)motion;
  return set * map->inputs + input;
}

static uint32_t row_of_shared(const RowMap *map, const PinfoldMotion *motion, uint32_t input,
                              uint32_t set) {
  (void)map, (void)motion, (void)input;
  return set;
}

static uint32_t pick_first(const RowMap *map, const PinfoldMotion *motion, uint32_t input,
                           RowWeight rows[PINFOLD_MAX_WEIGHTS]) {
  rows[0] = (RowWeight){map->row_of(map, motion, input, 0), 1};
  return 1;
}

static void release_map(RowMap *map) {
  free(map);
}

static PinfoldStatus check_sets(PinfoldFilter *const *sets, uint32_t count, uint32_t inputs,
                                PinfoldError *why) {
  if (count == 0)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a bank needs at least one set");
  for (uint32_t set = 0; set < count; set++) {
    const PinfoldFilter *own = sets[set], *first = sets[0];
    if (!own)
      return FAIL(why, PINFOLD_BAD_ARGUMENT, "set %u is missing", set + 1);
    if (own->inputs != first->inputs || own->outputs != first->outputs || own->rate != first->rate)
      return FAIL(why, PINFOLD_BAD_LAYOUT, "set %u is %ux%u at %u Hz, but set 1 is %ux%u at %u Hz",
                  set + 1, own->inputs, own->outputs, own->rate, first->inputs, first->outputs,
                  first->rate);
  }
  if (sets[0]->inputs != 1 && sets[0]->inputs != inputs)
    return FAIL(why, PINFOLD_BAD_LAYOUT, "the sets have %u inputs, which is neither 1 nor %u",
                sets[0]->inputs, inputs);
  return filter_check_dimensions(inputs, sets[0]->outputs, sets[0]->rate, why);
}

PinfoldStatus pinfold_bank_new(PinfoldFilter *const *sets, uint32_t count, uint32_t inputs,
                               float follow_ms, PinfoldFilter **bank, PinfoldError *why) {
  *bank = NULL;
  if (!(follow_ms >= 0))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the time to follow must not be below 0");
  PinfoldStatus status = check_sets(sets, count, inputs, why);
  if (status)
    return status;
  RowMap *map = malloc(sizeof *map);
  if (!map)
    return FAIL_NO_MEMORY(why);
  *map = (RowMap){.references = 1,
                  .inputs = inputs,
                  .sets = count,
                  .first_still = NO_ROW,
                  .follow_ms = follow_ms,
                  .row_of = sets[0]->inputs == 1 ? row_of_shared : row_of_own,
                  .pick = pick_first,
                  .release = release_map};
  PinfoldFilter *rows;
  status = make_rows(sets, count, &rows, why);
  if (!status)
    status = bank_of_rows(rows, map, bank, why);
  pinfold_filter_unref(rows);
  row_map_unref(map);
  return status;
}
