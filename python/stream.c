// SPDX-License-Identifier: ISC
// Audio of any stride through an engine, a block at a time.
#include "glue.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/samples.h"

/// Frames are reordered a tile at a time, which stays in the cache.
enum { TILE = 256, LEAST_CHUNK = 4096 };

struct Stream {
  PinfoldEngine *engine;
  uint32_t inputs, outputs;
  size_t chunk;      ///< Calls end on its multiples, as the engine's blocks do.
  uint64_t position; ///< Frames since the start or a reset.
  float *scratch;    ///< A chunk for each input, then for each output.
  bool may_miss;
  PinfoldStats seen;
};

double glue_cpu_seconds(const PinfoldFilter *filter, size_t frames) {
  const PinfoldSettings settings = {.backend = PINFOLD_BACKEND_CPU, .offline = true};
  PinfoldPlan plan;
  if (pinfold_plan(filter, &settings, &plan, NULL))
    return 0;
  return plan.cpu_load * (double)frames / pinfold_filter_rate(filter);
}

PinfoldStatus glue_stream_new(const PinfoldFilter *like, Stream **stream, PinfoldEngine **engine,
                              PinfoldError *why) {
  Stream *made = malloc(sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  *made = (Stream){.inputs = pinfold_filter_inputs(like), .outputs = pinfold_filter_outputs(like)};
  const PinfoldStatus status = pinfold_engine_new(made->inputs, made->outputs,
                                                  pinfold_filter_rate(like), &made->engine, why);
  if (status) {
    free(made);
    return status;
  }
  *stream = made;
  *engine = made->engine;
  return PINFOLD_OK;
}

void glue_stream_free(Stream *stream) {
  pinfold_engine_free(stream->engine);
  free(stream->scratch);
  free(stream);
}

/// An odd line between channels keeps them out of one another's cache sets.
static size_t stride_of(size_t chunk) {
  return chunk + LINE_SAMPLES;
}

static bool reserve(Stream *stream, size_t chunk) {
  if (chunk <= stream->chunk)
    return true;
  float *scratch = malloc((stream->inputs + stream->outputs) * stride_of(chunk) * sizeof(float));
  if (!scratch)
    return false;
  free(stream->scratch);
  stream->scratch = scratch;
  stream->chunk = chunk;
  return true;
}

PinfoldStatus glue_stream_load(Stream *stream, PinfoldFilter *filter, const char *const *words,
                               PinfoldError *why) {
  PinfoldSettings settings = {.offline = true};
  PinfoldStatus status = read_settings(words, &settings, why);
  if (!status)
    status = pinfold_load(stream->engine, filter, &settings, why);
  if (status)
    return status;
  stream->may_miss = settings.late == PINFOLD_LATE_DROP;
  pinfold_set_pace(stream->engine, stream->may_miss ? PINFOLD_PACE_LIVE : PINFOLD_PACE_FREEWHEEL);
  PinfoldPlan plan;
  pinfold_current_plan(stream->engine, &plan);
  return reserve(stream, round_up(LEAST_CHUNK, plan.block)) ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

void glue_stream_reset(Stream *stream) {
  pinfold_reset(stream->engine);
  stream->position = 0;
}

static void gather(const Signal *in, const char *from, size_t frames, float *restrict to) {
  const ptrdiff_t stride = in->frame_stride;
  if (in->is_double && stride == sizeof(double))
    for (size_t f = 0; f < frames; f++)
      to[f] = (float)((const double *)from)[f];
  else if (in->is_double)
    for (size_t f = 0; f < frames; f++, from += stride)
      to[f] = (float)*(const double *)from;
  else
    for (size_t f = 0; f < frames; f++, from += stride)
      to[f] = *(const float *)from;
}

/// Points `channels` at `frames` frames from `first`: in the signal itself, where they lie in a
/// row.
static void take_input(const Stream *stream, const Signal *in, size_t first, size_t frames,
                       const float **channels) {
  const size_t given = MIN(frames, in->frames - MIN(first, in->frames));
  const size_t stride = stride_of(stream->chunk);
  const char *start = given ? in->data + (ptrdiff_t)first * in->frame_stride : NULL;
  const bool is_in_place = !in->is_double && in->frame_stride == sizeof(float) && given == frames;
  for (uint32_t c = 0; c < stream->inputs; c++)
    channels[c] = !given        ? NULL
                  : is_in_place ? (const float *)(start + c * in->channel_stride)
                                : stream->scratch + c * stride;
  if (!given || is_in_place)
    return;
  for (size_t at = 0; at < given; at += TILE)
    for (uint32_t c = 0; c < stream->inputs; c++)
      gather(in, start + (ptrdiff_t)at * in->frame_stride + c * in->channel_stride,
             MIN(TILE, given - at), stream->scratch + c * stride + at);
  for (uint32_t c = 0; c < stream->inputs; c++)
    samples_clear(stream->scratch + c * stride + given, frames - given);
}

static void interleave(float *const *channels, size_t count, size_t frames, float *restrict to) {
  for (size_t at = 0; at < frames; at += TILE)
    for (size_t c = 0; c < count; c++)
      for (size_t f = at, end = MIN(at + TILE, frames); f < end; f++)
        to[f * count + c] = channels[c][f];
}

static PinfoldStatus check_exact(Stream *stream, uint64_t *bad_samples, PinfoldError *why) {
  const PinfoldStats before = stream->seen;
  pinfold_stats(stream->engine, &stream->seen);
  *bad_samples += stream->seen.bad_samples - before.bad_samples;
  if (stream->seen.health <= PINFOLD_HEALTH_FALLBACK &&
      (stream->may_miss || stream->seen.misses == before.misses))
    return PINFOLD_OK;
  PinfoldPlan plan;
  pinfold_current_plan(stream->engine, &plan);
  return FAIL(why, PINFOLD_DEVICE_FAILED, "part of the convolution was lost: %s", plan.reason);
}

PinfoldStatus glue_stream_process(Stream *stream, const Signal *in, float *out, size_t frames,
                                  uint64_t *bad_samples, PinfoldError *why) {
  const float *inputs[PINFOLD_MAX_CHANNELS];
  float *outputs[PINFOLD_MAX_CHANNELS];
  for (uint32_t c = 0; c < stream->outputs; c++)
    outputs[c] = stream->scratch + (stream->inputs + c) * stride_of(stream->chunk);
  for (size_t done = 0, run; done < frames; done += run, stream->position += run) {
    run = MIN(frames - done, stream->chunk - stream->position % stream->chunk);
    take_input(stream, in, done, run, inputs);
    if (stream->outputs == 1)
      outputs[0] = out + done;
    pinfold_process(stream->engine, inputs, outputs, run);
    if (stream->outputs > 1)
      interleave(outputs, stream->outputs, run, out + done * stream->outputs);
  }
  return check_exact(stream, bad_samples, why);
}

void glue_stream_plan(Stream *stream, StreamPlan *plan) {
  PinfoldPlan current;
  PinfoldStats stats;
  pinfold_current_plan(stream->engine, &current);
  pinfold_stats(stream->engine, &stats);
  *plan = (StreamPlan){.backend = pinfold_backend_name(current.backend),
                       .block = current.block,
                       .latency = stats.latency};
  error_format(&plan->reason, "%s", current.reason);
}
