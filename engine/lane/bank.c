// SPDX-License-Identifier: ISC
#include "lane/bank.h"

#include "base/error.h"
#include "base/samples.h"

uint32_t row_map_choose(const RowMap *map, const PinfoldMotion *motion, uint32_t input,
                        const PinfoldWeight *weights, uint32_t count,
                        SelectedRow parts[MAX_INPUT_PARTS]) {
  const PinfoldWeight only = {motion->set, 1};
  if (count == 0 && motion->set) {
    weights = &only;
    count = 1;
  }
  RowWeight rows[PINFOLD_MAX_WEIGHTS];
  for (uint32_t k = 0; k < count; k++)
    rows[k] = (RowWeight){map->row_of(map, motion, input, MIN(weights[k].set, map->sets) - 1),
                          weights[k].weight};
  if (count == 0)
    count = map->pick(map, motion, input, rows);
  uint32_t written = 0;
  for (uint32_t k = 0; k < count; k++)
    if (rows[k].weight != 0 && rows[k].row != NO_ROW)
      parts[written++] = (SelectedRow){input, rows[k].row, rows[k].weight};
  if (map->first_still != NO_ROW)
    parts[written++] = (SelectedRow){input, map->first_still + input, 1};
  return written;
}

static uint32_t choose_start(const RowMap *map, uint32_t input, SelectedRow *parts) {
  return row_map_choose(map, &map->start, input, NULL, 0, parts);
}

static PinfoldStatus read_start(void *context, uint32_t input, uint32_t output, size_t first,
                                size_t count, float *taps, PinfoldError *why) {
  const PinfoldFilter *bank = context;
  SelectedRow parts[MAX_INPUT_PARTS];
  const uint32_t part_count = choose_start(bank->map, input, parts);
  PinfoldStatus status = PINFOLD_OK;
  samples_clear(taps, count);
  float piece[4096];
  for (const SelectedRow *part = parts; part < parts + part_count; part++) {
    for (size_t done = 0; !status && done < count; done += COUNT_OF(piece)) {
      const size_t run = MIN(count - done, COUNT_OF(piece));
      status = pinfold_filter_read(bank->rows, part->row, output, first + done, run, piece, why);
      for (size_t i = 0; !status && i < run; i++)
        taps[done + i] += part->weight * piece[i];
    }
  }
  return status;
}

PinfoldStatus bank_of_rows(PinfoldFilter *rows, RowMap *map, PinfoldFilter **bank,
                           PinfoldError *why) {
  PinfoldStatus status = pinfold_filter_new(map->inputs, rows->outputs, rows->rate, bank, why);
  if (status)
    return status;
  PinfoldFilter *made = *bank;
  made->rows = pinfold_filter_ref(rows);
  made->map = row_map_ref(map);
  made->dry = rows->dry;
  made->source = (PinfoldSource){read_start, .context = made};
  for (uint32_t input = 0; input < map->inputs; input++) {
    SelectedRow parts[MAX_INPUT_PARTS];
    const uint32_t count = choose_start(map, input, parts);
    for (uint32_t output = 0; !status && output < rows->outputs; output++) {
      size_t length = 0;
      for (uint32_t k = 0; k < count; k++)
        length = MAX(length, pinfold_filter_path_length(rows, parts[k].row, output));
      status = pinfold_filter_set_sourced_path(made, input, output, length, why);
    }
  }
  if (status) {
    pinfold_filter_unref(made);
    *bank = NULL;
  }
  return status;
}

uint32_t pinfold_filter_sets(const PinfoldFilter *filter) {
  return filter->map ? filter->map->sets : 0;
}
