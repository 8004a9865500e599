// SPDX-License-Identifier: ISC
#include "ir/analysis/visit.h"

#include "base/error.h"
#include "lane/filter.h"

#include <pinfold/analysis.h>

#include <stdlib.h>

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
