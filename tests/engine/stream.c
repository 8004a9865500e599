// SPDX-License-Identifier: ISC
#include "engine/stream.h"

#include "engine/crew.h"
#include "engine/guard.h"
#include "support/require.h"
#include "support/wait.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FENCE 12345.0f

Stream stream_new(const Matrix *shape, uint32_t block) {
  const uint32_t rate = pinfold_filter_rate(shape->filter);
  Stream stream = {
      .settings = suite.settings,
      .call = block,
      .input = test_audio_silence(shape->inputs, 0, rate),
      .output = test_audio_silence(shape->outputs, 0, rate),
      .missed = test_audio_silence(1, 0, rate),
      .random = {suite.seed + block},
  };
  stream.settings.block = block;
  PinfoldError why;
  if (!check(!pinfold_engine_new(shape->inputs, shape->outputs, rate, &stream.engine, &why), "%s",
             why.message)) {
    case_abandon();
  }
  return stream;
}

Stream stream_of(const Matrix *matrix, uint32_t block) {
  Stream stream = stream_new(matrix, block);
  stream_load(&stream, matrix);
  return stream;
}

void stream_free(Stream *stream) {
  case_progress("pinfold_engine_free of %s", stream_describe(stream));
  pinfold_engine_free(stream->engine);
  test_audio_free(&stream->input);
  test_audio_free(&stream->output);
  test_audio_free(&stream->missed);
  test_audio_free(&stream->scratch);
}

void stream_load(Stream *stream, const Matrix *matrix) {
  PinfoldFilter *filter = matrix ? matrix->filter : NULL;
  PinfoldError why;
  case_progress("pinfold_load on %s", stream_describe(stream));
  if (!check(!pinfold_load(stream->engine, filter, &stream->settings, &why),
             "pinfold_load: %s\n    %s", why.message, stream_describe(stream))) {
    case_abandon();
  }
  case_progress("the calls of %s", stream_describe(stream));
}

static void grow(TestAudio *audio, size_t capacity) {
  TestAudio grown = test_audio_silence(audio->channels, capacity, audio->rate);
  for (uint32_t c = 0; c < audio->channels; ++c) {
    memcpy(grown.samples[c], audio->samples[c], audio->frames * sizeof(float));
  }
  grown.frames = audio->frames;
  test_audio_free(audio);
  *audio = grown;
}

size_t stream_feed(Stream *stream, size_t frames, float level) {
  const size_t first = stream->input.frames;
  if (first + frames > stream->capacity) {
    stream->capacity = 2 * (first + frames);
    grow(&stream->input, stream->capacity);
    grow(&stream->output, stream->capacity);
    grow(&stream->missed, stream->capacity);
  }
  for (uint32_t c = 0; c < stream->input.channels; ++c) {
    float *samples = stream->input.samples[c] + first;
    test_noise(samples, frames, test_random(&stream->random));
    for (size_t f = 0; f < frames; ++f) {
      samples[f] *= 2 * level;
    }
  }
  stream->input.frames = stream->output.frames = stream->missed.frames = first + frames;
  return first;
}

static size_t next_call_size(Stream *stream) {
  static const uint32_t awkward[] = {0, 1, 37, 64, 1152};
  const uint32_t pick = test_random_between(&stream->random, 0, 9);
  return stream->call != CHANGING ? stream->call
         : pick < 5               ? awkward[pick]
                                  : test_random_size(&stream->random, 1, 5000);
}

static void keep_pace(Stream *stream, size_t frames) {
  const double now = test_now();
  if (stream->due > now) {
    test_sleep(stream->due - now);
  }
  // A call that comes late is not made up for, so that no executor gets less than its slack.
  stream->due = fmax(stream->due, now) + (double)frames / stream->input.rate;
}

// Buffers start one sample into the scratch, so that none is aligned, and have a fence at each end.
static void hand_out_buffers(Stream *stream, size_t frames, const float **in, float **out) {
  const uint32_t inputs = stream->input.channels;
  const uint32_t outputs = stream->output.channels;
  if (frames + 2 > stream->scratch.frames) {
    test_audio_free(&stream->scratch);
    stream->scratch = test_audio_silence(inputs + outputs, frames + 2, stream->input.rate);
  }
  for (uint32_t c = 0; c < outputs; ++c) {
    const uint32_t buffer = stream->buffers == BUFFERS_APART      ? inputs + c
                            : stream->buffers == BUFFERS_IN_PLACE ? c
                                                                  : outputs - 1 - c;
    out[c] = stream->scratch.samples[buffer] + 1;
    out[c][-1] = out[c][frames] = FENCE;
    memset(out[c], 0xff, frames * sizeof(float)); // NaN shows what is left unwritten.
  }
  for (uint32_t c = 0; c < inputs; ++c) {
    in[c] = memcpy(stream->scratch.samples[c] + 1, stream->input.samples[c] + stream->done,
                   frames * sizeof(float));
  }
}

static void call_engine(Stream *stream, size_t frames) {
  const float *in[PINFOLD_MAX_CHANNELS];
  float *out[PINFOLD_MAX_CHANNELS] = {0};
  hand_out_buffers(stream, frames, in, out);
  const uint64_t misses = stream_stats(stream).misses;
  const double start = test_now();
  guard_begin();
  pinfold_process(stream->engine, in, out, frames);
  const char *offence = guard_end();
  stream->call_seconds = test_now() - start;
  const bool missed = stream_stats(stream).misses != misses;
  for (size_t f = 0; f < frames; ++f) {
    stream->missed.samples[0][stream->done + f] = missed;
  }
  check(!offence || stream->settings.backend == PINFOLD_BACKEND_BASELINE,
        "pinfold_process called %s at frame %zu\n    %s", offence, stream->done,
        stream_describe(stream));
  for (uint32_t c = 0; c < stream->output.channels && out[c]; ++c) {
    check(out[c][-1] == FENCE && out[c][frames] == FENCE,
          "a call of %zu frames wrote outside output %u", frames, c);
    memcpy(stream->output.samples[c] + stream->done, out[c], frames * sizeof(float));
  }
  stream->done += frames;
}

void stream_process(Stream *stream) {
  while (stream->done < stream->input.frames) {
    const size_t left = stream->input.frames - stream->done;
    const size_t wanted = next_call_size(stream);
    const size_t frames = wanted < left ? wanted : left;
    if (stream->paced) {
      keep_pace(stream, frames);
    }
    call_engine(stream, frames);
  }
}

void stream_play(Stream *stream, size_t frames) {
  stream_feed(stream, frames, 0.5f);
  stream_process(stream);
}

void stream_rest(Stream *stream, size_t frames) {
  stream_feed(stream, frames, 0);
  stream_process(stream);
}

bool stream_play_until(Stream *stream, bool (*condition)(Stream *stream), const char *what) {
  const bool was_paced = stream->paced;
  const double deadline = test_now() + 30;
  stream->paced = true;
  while (!condition(stream) && test_now() < deadline) {
    stream_play(stream, stream->call == CHANGING ? 1500 : stream->call);
  }
  stream->paced = was_paced;
  return check(condition(stream), "waited in vain for %s\n    %s", what, stream_describe(stream));
}

static bool has_settled(Stream *stream) {
  return !stream_stats(stream).settling;
}

bool stream_settle(Stream *stream) {
  return stream_play_until(stream, has_settled, "the fade to end");
}

typedef struct {
  PinfoldEngine *engine;
  PinfoldFilter *filter;
  PinfoldSettings settings;
  PinfoldStatus status;
} Load;

static void load(Crew *crew, uint32_t member) {
  (void)member;
  Load *job = crew->context;
  job->status = pinfold_load(job->engine, job->filter, &job->settings, NULL);
}

PinfoldStatus stream_load_while_playing(Stream *stream, const Matrix *matrix) {
  Load job = {stream->engine, matrix->filter, stream->settings, PINFOLD_OK};
  const bool was_paced = stream->paced;
  Crew crew;
  crew_start(&crew, 1, load, &job);
  stream->paced = true;
  while (crew.working) {
    stream_play(stream, stream->call);
  }
  crew_join(&crew);
  stream->paced = was_paced;
  stream_settle(stream);
  return job.status;
}

void stream_forget(Stream *stream) {
  stream->done = stream->input.frames = stream->output.frames = stream->missed.frames = 0;
}

void stream_reset(Stream *stream) {
  case_progress("pinfold_reset and later calls of %s", stream_describe(stream));
  guard_begin();
  pinfold_reset(stream->engine);
  const char *offence = guard_end();
  check(!offence, "pinfold_reset called %s", offence);
  stream_forget(stream);
}

PinfoldStats stream_stats(const Stream *stream) {
  PinfoldStats stats;
  pinfold_stats(stream->engine, &stats);
  return stats;
}

PinfoldPlan stream_plan(const Stream *stream) {
  PinfoldPlan plan;
  pinfold_current_plan(stream->engine, &plan);
  return plan;
}

const char *stream_describe(Stream *stream) {
  const PinfoldStats stats = stream_stats(stream);
  const PinfoldPlan plan = stream_plan(stream);
  FILE *text = fmemopen(stream->description, sizeof stream->description - 1, "w");
  if (!text) {
    return stream->label;
  }
  fprintf(text,
          "[%s] seed %" PRIu64 ", %ux%u, block %u, calls of %u (0: changing), buffers %d, "
          "gpu_memory %" PRIu64 ", %zu frames done, %u plans, %" PRIu64 " misses, health %d\n"
          "    %s %s, latency %u:",
          stream->label, suite.seed, stream->input.channels, stream->output.channels,
          stream->settings.block, stream->call, (int)stream->buffers, stream->settings.gpu_memory,
          stream->done, stats.plans, stats.misses, (int)stats.health,
          pinfold_backend_name(plan.backend), pinfold_timing_name(plan.timing), plan.latency);
  for (const PinfoldLevel *level = plan.levels; level < plan.levels + plan.level_count; ++level) {
    fprintf(text, " %s %ux%u@%u", pinfold_backend_name(level->executor), level->partitions,
            level->partition, level->offset);
  }
  if (stats.health != PINFOLD_HEALTH_OK) {
    fprintf(text, " (%s)", plan.reason);
  }
  fclose(text);
  return stream->description;
}
