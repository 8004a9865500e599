// SPDX-License-Identifier: ISC
// A few chunks go round three threads: reader, engine, writer. Memory is those chunks alone.
#include "pipeline.h"

#include "common/console.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
  CHUNKS = 3,
  MIN_CHUNK_FRAMES = 4096, // Short blocks travel together, or the hand-overs would cost more.
  PIECE_SAMPLES = 65536,   // What is interleaved at a time stays in the cache.
  PLANE_GAP = 16,          // Keeps the planes of a chunk on different cache sets.
};

typedef enum { STAGE_READ, STAGE_CONVOLVE, STAGE_WRITE, STAGES } Stage;

typedef struct {
  float *planes; ///< The inputs, which the outputs then replace.
  size_t frames; ///< Fewer than a chunk holds only in the last.
  Stage stage;   ///< Whose turn it is; under the lock.
} Chunk;

typedef struct {
  PipelineJob job;
  size_t chunk_frames, stride;
  Chunk chunks[CHUNKS];
  float read_piece[PIECE_SAMPLES], write_piece[PIECE_SAMPLES];
  bool input_ended;
  uint64_t silence_left, skip_left, convolved;
  double started, last_shown;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  bool failed; ///< Under the lock.
} Pipeline;

static void deinterleave(const float *restrict from, size_t frames, size_t channels,
                         float *restrict planes, size_t stride) {
  if (channels == 2) { // The usual case, in a form that vectorises.
    for (size_t i = 0; i < frames; i++) {
      planes[i] = from[2 * i];
      planes[stride + i] = from[2 * i + 1];
    }
    return;
  }
  for (size_t c = 0; c < channels; c++)
    for (size_t i = 0; i < frames; i++)
      planes[c * stride + i] = from[i * channels + c];
}

static void interleave(const float *restrict planes, size_t stride, size_t frames, size_t channels,
                       float *restrict to) {
  if (channels == 2) {
    for (size_t i = 0; i < frames; i++) {
      to[2 * i] = planes[i];
      to[2 * i + 1] = planes[stride + i];
    }
    return;
  }
  for (size_t c = 0; c < channels; c++)
    for (size_t i = 0; i < frames; i++)
      to[i * channels + c] = planes[c * stride + i];
}

static bool read_chunk(Pipeline *pipeline, Chunk *chunk) {
  const size_t channels = pipeline->job.input->channels;
  size_t done = 0;
  while (done < pipeline->chunk_frames && !pipeline->input_ended) {
    const size_t wanted = MIN(pipeline->chunk_frames - done, PIECE_SAMPLES / channels);
    size_t got;
    if (!input_read(pipeline->job.input, pipeline->read_piece, wanted, &got))
      return false;
    deinterleave(pipeline->read_piece, got, channels, chunk->planes + done, pipeline->stride);
    pipeline->input_ended = got < wanted;
    done += got;
  }
  const size_t silence = MIN(pipeline->chunk_frames - done, pipeline->silence_left);
  for (size_t c = 0; c < channels; c++)
    memset(chunk->planes + c * pipeline->stride + done, 0, silence * sizeof(float));
  pipeline->silence_left -= silence;
  chunk->frames = done + silence;
  return true;
}

static bool convolve_chunk(Pipeline *pipeline, Chunk *chunk) {
  const PipelineJob *job = &pipeline->job;
  const size_t channels = MAX(job->input->channels, job->output->spec.channels);
  float *planes[PINFOLD_MAX_CHANNELS];
  for (size_t done = 0, count; done < chunk->frames; done += count) {
    const uint64_t until_row = playhead_advance(job->playhead, pipeline->convolved);
    count = MIN(MIN(job->block - done % job->block, chunk->frames - done), until_row);
    for (size_t c = 0; c < channels; c++)
      planes[c] = chunk->planes + c * pipeline->stride + done;
    pinfold_process(job->engine, (const float *const *)planes, planes, count);
    pipeline->convolved += count;
  }
  return true;
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void show_progress(Pipeline *pipeline) {
  const double now = seconds_now();
  if (!pipeline->job.progress || now - pipeline->last_shown < 0.1)
    return;
  pipeline->last_shown = now;
  const Output *output = pipeline->job.output;
  const double done = (double)output->frames_written / output->spec.rate;
  const double all = (double)output->spec.frames / output->spec.rate;
  const double speed = done / (now - pipeline->started);
  char line[128];
  if (output->spec.frames == UNKNOWN_FRAMES || done == 0)
    (void)snprintf(line, sizeof line, "%.1f s, %.0f times real time", done, speed);
  else
    (void)snprintf(line, sizeof line, "%3.0f%%  %.1f of %.1f s, %.0f times real time, %.0f s left",
                   100 * done / all, done, all, speed, (all - done) / speed);
  console_status(line);
}

static bool write_chunk(Pipeline *pipeline, Chunk *chunk) {
  Output *output = pipeline->job.output;
  const size_t channels = output->spec.channels;
  const size_t skipped = MIN(pipeline->skip_left, chunk->frames);
  pipeline->skip_left -= skipped;
  for (size_t done = skipped, count; done < chunk->frames; done += count) {
    count = MIN(chunk->frames - done, PIECE_SAMPLES / channels);
    interleave(chunk->planes + done, pipeline->stride, count, channels, pipeline->write_piece);
    if (!output_write(output, pipeline->write_piece, count))
      return false;
  }
  show_progress(pipeline);
  return true;
}

static bool await_turn(Pipeline *pipeline, const Chunk *chunk, Stage stage) {
  pthread_mutex_lock(&pipeline->lock);
  while (chunk->stage != stage && !pipeline->failed)
    pthread_cond_wait(&pipeline->changed, &pipeline->lock);
  const bool go_on = !pipeline->failed;
  pthread_mutex_unlock(&pipeline->lock);
  return go_on;
}

static void pass_on(Pipeline *pipeline, Chunk *chunk, bool good) {
  pthread_mutex_lock(&pipeline->lock);
  chunk->stage = (Stage)((chunk->stage + 1) % STAGES);
  pipeline->failed |= !good;
  pthread_mutex_unlock(&pipeline->lock);
  pthread_cond_broadcast(&pipeline->changed);
}

static void *run_stage(Pipeline *pipeline, Stage stage, bool (*work)(Pipeline *, Chunk *)) {
  bool more = true;
  for (size_t i = 0; more && await_turn(pipeline, &pipeline->chunks[i], stage);
       i = (i + 1) % CHUNKS) {
    Chunk *chunk = &pipeline->chunks[i];
    const bool good = work(pipeline, chunk);
    more = chunk->frames == pipeline->chunk_frames;
    pass_on(pipeline, chunk, good);
  }
  return NULL;
}

static void *run_reader(void *pipeline) {
  return run_stage(pipeline, STAGE_READ, read_chunk);
}

static void *run_writer(void *pipeline) {
  return run_stage(pipeline, STAGE_WRITE, write_chunk);
}

static bool run_threads(Pipeline *pipeline) {
  void *(*const bodies[2])(void *) = {run_writer, run_reader};
  pthread_t threads[2];
  size_t started = 0;
  int error = 0;
  while (started < 2 &&
         !(error = pthread_create(&threads[started], NULL, bodies[started], pipeline)))
    started++;
  if (error)
    pass_on(pipeline, &pipeline->chunks[0], FAILED("cannot start a thread: %s", strerror(error)));
  run_stage(pipeline, STAGE_CONVOLVE, convolve_chunk);
  while (started > 0)
    pthread_join(threads[--started], NULL);
  return !pipeline->failed;
}

static bool run_alone(Pipeline *pipeline) {
  Chunk *chunk = &pipeline->chunks[0];
  do {
    if (!read_chunk(pipeline, chunk) || !convolve_chunk(pipeline, chunk) ||
        !write_chunk(pipeline, chunk))
      return false;
  } while (chunk->frames == pipeline->chunk_frames);
  return true;
}

bool pipeline_run(const PipelineJob *job) {
  const size_t chunk_frames = roundup((size_t)MIN_CHUNK_FRAMES, job->block);
  const size_t stride = (chunk_frames / PLANE_GAP + 2) * PLANE_GAP;
  const size_t samples = stride * MAX(job->input->channels, job->output->spec.channels);
  Pipeline *pipeline = calloc(1, sizeof *pipeline);
  float *planes = malloc(CHUNKS * samples * sizeof *planes);
  bool good = (pipeline && planes) || FAILED("out of memory for blocks of %u frames", job->block);
  if (good) {
    pipeline->job = *job;
    pipeline->chunk_frames = chunk_frames;
    pipeline->stride = stride;
    pipeline->silence_left = job->tail + job->latency;
    pipeline->skip_left = job->latency;
    pipeline->started = seconds_now();
    pipeline->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pipeline->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    for (size_t i = 0; i < CHUNKS; i++)
      pipeline->chunks[i].planes = planes + i * samples;
    good = job->has_threads ? run_threads(pipeline) : run_alone(pipeline);
    if (job->progress)
      console_status("");
  }
  free(planes);
  free(pipeline);
  return good;
}
