// SPDX-License-Identifier: ISC
#include "lane/filter.h"

#include "base/error.h"
#include "base/numbers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

PinfoldStatus filter_check_dimensions(uint32_t inputs, uint32_t outputs, uint32_t rate,
                                      PinfoldError *why) {
  if (inputs == 0 || outputs == 0)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a matrix needs at least one input and one output");
  if (inputs > PINFOLD_MAX_CHANNELS || outputs > PINFOLD_MAX_CHANNELS)
    return FAIL(why, PINFOLD_TOO_LARGE, "%u inputs and %u outputs: the limit is %u of each", inputs,
                outputs, PINFOLD_MAX_CHANNELS);
  if (rate < PINFOLD_MIN_RATE || rate > PINFOLD_MAX_RATE)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a sample rate of %u Hz is outside %u to %u Hz", rate,
                PINFOLD_MIN_RATE, PINFOLD_MAX_RATE);
  return PINFOLD_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): a bank's rows are no bank
static void destroy(PinfoldFilter *filter) {
  for (uint32_t r = 0; r < filter->response_count; r++)
    free(filter->responses[r].taps);
  if (filter->source.release)
    filter->source.release(filter->source.context);
  pinfold_filter_unref(filter->rows);
  row_map_unref(filter->map);
  free(filter->responses);
  free(filter->paths);
  free(filter);
}

PinfoldStatus filter_new_rows(uint64_t rows, uint32_t outputs, uint32_t rate,
                              PinfoldFilter **filter, PinfoldError *why) {
  *filter = NULL;
  const PinfoldStatus status = filter_check_dimensions(rows > 0, outputs, rate, why);
  if (status)
    return status;
  if (rows > MAX_BANK_PATHS / outputs)
    return FAIL(why, PINFOLD_TOO_LARGE, "a bank of more than %u paths", MAX_BANK_PATHS);
  const uint32_t inputs = (uint32_t)rows;
  PinfoldFilter *made = malloc(sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  const size_t cells = (size_t)inputs * outputs;
  *made = (PinfoldFilter){.references = 1,
                          .inputs = inputs,
                          .outputs = outputs,
                          .rate = rate,
                          .paths = malloc(cells * sizeof *made->paths),
                          .responses = calloc(cells, sizeof *made->responses)};
  if (!made->paths || !made->responses) {
    destroy(made);
    return FAIL_NO_MEMORY(why);
  }
  for (size_t cell = 0; cell < cells; cell++)
    made->paths[cell] = NO_RESPONSE;
  *filter = made;
  return PINFOLD_OK;
}

PinfoldStatus pinfold_filter_new(uint32_t inputs, uint32_t outputs, uint32_t rate,
                                 PinfoldFilter **filter, PinfoldError *why) {
  *filter = NULL;
  const PinfoldStatus status = filter_check_dimensions(inputs, outputs, rate, why);
  return status ? status : filter_new_rows(inputs, outputs, rate, filter, why);
}

float filter_dry_gain(uint32_t inputs, uint32_t outputs, uint32_t input, uint32_t output) {
  enum { CENTRE = 2, LFE = 3 };
  if (inputs == 1 || input == output)
    return 1.0F;
  const bool downmix = outputs == 2 && (inputs == 6 || inputs == 8);
  if (downmix && input >= CENTRE && (input <= LFE || input % 2 == output))
    return (float)M_SQRT1_2;
  return 0.0F;
}

PinfoldStatus pinfold_filter_new_dry(uint32_t inputs, uint32_t outputs, uint32_t rate,
                                     PinfoldFilter **filter, PinfoldError *why) {
  PinfoldStatus status = pinfold_filter_new(inputs, outputs, rate, filter, why);
  for (uint32_t cell = 0; !status && cell < inputs * outputs; cell++) {
    const float gain = filter_dry_gain(inputs, outputs, cell % inputs, cell / inputs);
    if (gain != 0.0F)
      status = pinfold_filter_set_path(*filter, cell % inputs, cell / inputs, &gain, 1, why);
  }
  if (status) {
    pinfold_filter_unref(*filter);
    *filter = NULL;
  }
  return status;
}

PinfoldStatus pinfold_filter_set_latency(PinfoldFilter *filter, uint32_t frames,
                                         PinfoldError *why) {
  if (frames > PINFOLD_MAX_TAPS)
    return FAIL(why, PINFOLD_TOO_LARGE, "a latency of %u frames: the limit is %u", frames,
                PINFOLD_MAX_TAPS);
  filter->dry.latency = frames;
  return PINFOLD_OK;
}

uint32_t pinfold_filter_latency(const PinfoldFilter *filter) {
  return filter->dry.latency;
}

PinfoldFilter *pinfold_filter_ref(PinfoldFilter *filter) {
  if (filter)
    atomic_fetch_add(&filter->references, 1);
  return filter;
}

// NOLINTNEXTLINE(misc-no-recursion)
void pinfold_filter_unref(PinfoldFilter *filter) {
  if (filter && atomic_fetch_sub(&filter->references, 1) == 1)
    destroy(filter);
}

static PinfoldStatus check_path(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                                size_t length, PinfoldError *why) {
  if (input >= filter->inputs || output >= filter->outputs)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "input %llu to output %llu is outside a %u by %u matrix",
                input + 1ULL, output + 1ULL, filter->inputs, filter->outputs);
  if (length > PINFOLD_MAX_TAPS)
    return FAIL(why, PINFOLD_TOO_LARGE, "a path of %zu taps: the limit is %u", length,
                PINFOLD_MAX_TAPS);
  return PINFOLD_OK;
}

static PinfoldStatus check_finite(const float *taps, size_t count, uint32_t input, uint32_t output,
                                  PinfoldError *why) {
  int finite = -1; // As a vector comparison gives it.
#pragma GCC unroll 8
  for (size_t i = 0; i < count; i++)
    finite &= -(fabsf(taps[i]) <= FLT_MAX);
  if (!finite)
    return FAIL(why, PINFOLD_BAD_ARGUMENT,
                "the path from input %u to output %u holds a NaN or an infinity", input + 1,
                output + 1);
  return PINFOLD_OK;
}

static void point_path(PinfoldFilter *filter, uint32_t input, uint32_t output, uint32_t response) {
  uint32_t *path = &filter->paths[output * filter->inputs + input];
  if (response != NO_RESPONSE) {
    filter->responses[response].users++;
    filter->path_count++;
  }
  if (*path != NO_RESPONSE) {
    Response *old = &filter->responses[*path];
    filter->path_count--;
    if (--old->users == 0) {
      free(old->taps);
      *old = (Response){0};
      filter->free_responses++;
    }
  }
  *path = response;
}

static void set_response(PinfoldFilter *filter, uint32_t input, uint32_t output, float *taps,
                         size_t length) {
  point_path(filter, input, output, NO_RESPONSE);
  if (length == 0) {
    free(taps);
    return;
  }
  uint32_t entry = 0;
  if (filter->free_responses) {
    while (filter->responses[entry].users)
      entry++;
    filter->free_responses--;
  } else {
    entry = filter->response_count++;
  }
  filter->responses[entry] =
      (Response){.taps = taps, .length = length, .input = input, .output = output};
  point_path(filter, input, output, entry);
}

PinfoldStatus filter_adopt_path(PinfoldFilter *filter, uint32_t input, uint32_t output, float *taps,
                                size_t length, PinfoldError *why) {
  PinfoldStatus status = check_path(filter, input, output, length, why);
  if (!status)
    status = check_finite(taps, length, input, output, why);
  if (status)
    free(taps);
  else
    set_response(filter, input, output, taps, length);
  return status;
}

PinfoldStatus pinfold_filter_set_path(PinfoldFilter *filter, uint32_t input, uint32_t output,
                                      const float *taps, size_t length, PinfoldError *why) {
  const PinfoldStatus status = check_path(filter, input, output, length, why);
  if (status)
    return status;
  float *copy = NULL;
  if (length) {
    copy = malloc(length * sizeof *copy);
    if (!copy)
      return FAIL_NO_MEMORY(why);
    memcpy(copy, taps, length * sizeof *copy);
  }
  return filter_adopt_path(filter, input, output, copy, length, why);
}

PinfoldStatus pinfold_filter_share_path(PinfoldFilter *filter, uint32_t input, uint32_t output,
                                        uint32_t from_input, uint32_t from_output,
                                        PinfoldError *why) {
  PinfoldStatus status = check_path(filter, input, output, 0, why);
  if (!status)
    status = check_path(filter, from_input, from_output, 0, why);
  if (!status)
    point_path(filter, input, output, filter_response_of(filter, from_input, from_output));
  return status;
}

PinfoldStatus pinfold_filter_set_source(PinfoldFilter *filter, const PinfoldSource *source,
                                        PinfoldError *why) {
  if (!source->read || filter->source.read)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a filter takes one source, with a read function");
  filter->source = *source;
  return PINFOLD_OK;
}

PinfoldStatus pinfold_filter_set_sourced_path(PinfoldFilter *filter, uint32_t input,
                                              uint32_t output, size_t length, PinfoldError *why) {
  if (!filter->source.read)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "the filter has no source");
  const PinfoldStatus status = check_path(filter, input, output, length, why);
  if (!status)
    set_response(filter, input, output, NULL, length);
  return status;
}

/// The part of a request that lies inside a response.
typedef struct {
  size_t first, count;
} Overlap;

static Overlap overlap_of(const Response *response, int64_t first, size_t count) {
  const int64_t begin = MAX(first, 0);
  const int64_t end = MIN(first + (int64_t)count, (int64_t)response->length);
  return end > begin ? (Overlap){(size_t)begin, (size_t)(end - begin)} : (Overlap){0, 0};
}

PinfoldStatus filter_read_response(const PinfoldFilter *filter, uint32_t response, int64_t first,
                                   size_t count, float *taps, PinfoldError *why) {
  const Response *from = &filter->responses[response];
  const Overlap inside = overlap_of(from, first, count);
  const size_t lead = inside.count ? (size_t)((int64_t)inside.first - first) : count;
  memset(taps, 0, lead * sizeof *taps);
  memset(taps + lead + inside.count, 0, (count - lead - inside.count) * sizeof *taps);
  if (inside.count == 0)
    return PINFOLD_OK;
  if (from->taps) {
    memcpy(taps + lead, from->taps + inside.first, inside.count * sizeof *taps);
    return PINFOLD_OK;
  }
  const PinfoldStatus status =
      filter->source.read(filter->source.context, from->input, from->output, inside.first,
                          inside.count, taps + lead, why);
  return status ? status : check_finite(taps + lead, inside.count, from->input, from->output, why);
}

bool filter_response_is_silent(const PinfoldFilter *filter, uint32_t response, int64_t first,
                               size_t count) {
  const Response *from = &filter->responses[response];
  const Overlap inside = overlap_of(from, first, count);
  if (!from->taps)
    return inside.count == 0;
  for (size_t i = 0; i < inside.count; i++)
    if (from->taps[inside.first + i] != 0.0F)
      return false;
  return true;
}

PinfoldStatus pinfold_filter_read(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                                  size_t first, size_t count, float *taps, PinfoldError *why) {
  const PinfoldStatus status = check_path(filter, input, output, 0, why);
  if (status)
    return status;
  if (first >= pinfold_filter_path_length(filter, input, output)) {
    memset(taps, 0, count * sizeof *taps);
    return PINFOLD_OK;
  }
  return filter_read_response(filter, filter_response_of(filter, input, output), (int64_t)first,
                              count, taps, why);
}

uint32_t pinfold_filter_inputs(const PinfoldFilter *filter) {
  return filter->inputs;
}

uint32_t pinfold_filter_outputs(const PinfoldFilter *filter) {
  return filter->outputs;
}

uint32_t pinfold_filter_rate(const PinfoldFilter *filter) {
  return filter->rate;
}

uint32_t pinfold_filter_paths(const PinfoldFilter *filter) {
  return filter->path_count;
}

size_t pinfold_filter_length(const PinfoldFilter *filter) {
  if (filter->rows)
    filter = filter->rows;
  size_t longest = 0;
  for (uint32_t r = 0; r < filter->response_count; r++)
    longest = MAX(longest, filter->responses[r].length);
  return longest;
}

size_t pinfold_filter_path_length(const PinfoldFilter *filter, uint32_t input, uint32_t output) {
  if (input >= filter->inputs || output >= filter->outputs)
    return 0;
  const uint32_t response = filter_response_of(filter, input, output);
  return response == NO_RESPONSE ? 0 : filter->responses[response].length;
}
