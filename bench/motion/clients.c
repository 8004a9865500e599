// SPDX-License-Identifier: ISC
#include "motion/clients.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "motion/studio.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SCENE "scene.asd"
enum { EARS = 2, MOST_SOURCES = 16, LAGS = 101, SETTLED_FRAMES = BENCH_RATE / 40 };

typedef struct {
  char text[PATH_MAX];
} FileName;

static FileName ring_name(const char *folder, uint32_t source) {
  FileName name;
  snprintf(name.text, sizeof name.text, "%s/%u.wav", folder, source + 1);
  return name;
}

/// A file for each source, with a pair of ears for each angle of the head.
static PinfoldStatus write_rings(const RowSpec *spec, PinfoldError *why) {
  Noise noise;
  PinfoldStatus status = noise_init(&noise, spec->sets, EARS, row_taps(spec), 0, why);
  for (uint32_t source = 0; !status && source < spec->inputs; source++)
    status = noise_write(&(NoiseMatrix){.noise = &noise, .filter_seed = source}, BENCH_RATE,
                         ring_name(spec->scratch, source).text, why);
  noise_free(&noise);
  return status;
}

static PinfoldStatus start_ssr(Studio *studio, const RowSpec *spec, PinfoldError *why) {
  FileName scene;
  snprintf(scene.text, sizeof scene.text, "%s/" SCENE, spec->scratch);
  FILE *file = fopen(scene.text, "we");
  if (file) {
    fputs("<?xml version=\"1.0\"?>\n<asdf version=\"0.1\"><scene_setup>\n", file);
    for (uint32_t source = 1; source <= spec->inputs; source++)
      fprintf(file,
              "<source name=\"%u\" properties_file=\"%u.wav\"><port>1</port>"
              "<position x=\"0\" y=\"1\"/></source>\n",
              source, source);
    fputs("</scene_setup></asdf>\n", file);
  }
  if (!file || fclose(file) != 0)
    return FAIL(why, PINFOLD_IO_ERROR, "%s: %s", scene.text, strerror(errno));
  const char *argv[] = {"ssr-brs.nox",           "--name",       STUDIO_CLIENT, "--no-ip-server",
                        "--no-websocket-server", "--no-tracker", SCENE,         NULL};
  return studio_start(studio, argv, spec->inputs, why);
}

static PinfoldStatus start_pinfold(Studio *studio, uint32_t sources, PinfoldError *why) {
  FileName names[MOST_SOURCES];
  const char *argv[16 + 2 * MOST_SOURCES] = {"/proc/self/exe", "jack", "--name", STUDIO_CLIENT,
                                             "--backend",      "cpu",  "--late", "wait",
                                             "--layout",       "brs",  "--osc",  studio->osc_port};
  const char **next = argv;
  while (*next)
    next++;
  for (uint32_t source = 0; source < MIN(sources, MOST_SOURCES); source++) {
    names[source] = ring_name(".", source);
    *next++ = "--ir";
    *next++ = names[source].text;
  }
  return studio_start(studio, argv, sources, why);
}

static double cpu_seconds_of(const Child *child) {
  clockid_t clock;
  struct timespec time;
  if (clock_getcpuclockid(child->pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
    return NAN;
  return (double)time.tv_sec + (double)time.tv_nsec / NS_PER_S;
}

static PinfoldStatus take_cpu(Studio *studio, const ClientTask *task, double *percent,
                              PinfoldError *why) {
  const RowSpec *spec = &task->spec;
  // Both programs skip the partitions that have met no sound yet.
  PinfoldStatus status = studio_wait(studio, row_taps(spec), why);
  const uint64_t first = studio->frames, end = first + (uint64_t)(spec->seconds * BENCH_RATE);
  const double before = cpu_seconds_of(&studio->program);
  for (uint64_t move = 1; !status && studio->frames <= end; move++) {
    if (!task->is_ssr)
      studio_turn(studio, (float)(move % spec->sets) * 360 / (float)spec->sets);
    const uint64_t next = first + move * spec->move_frames, now = studio->frames;
    status = studio_wait(studio, next - MIN(now, next), why);
  }
  *percent = 100 * (cpu_seconds_of(&studio->program) - before) * BENCH_RATE /
             (double)(studio->frames - first);
  return status;
}

PinfoldStatus client_measure_cpu(const void *task, void *result, PinfoldError *why) {
  const ClientTask *client = task;
  const RowSpec *spec = &client->spec;
  Studio studio;
  PinfoldStatus status = studio_open(&studio, spec->scratch, true, why);
  if (!status)
    status = write_rings(spec, why);
  if (!status)
    status =
        client->is_ssr ? start_ssr(&studio, spec, why) : start_pinfold(&studio, spec->inputs, why);
  if (!status)
    status = take_cpu(&studio, client, result, why);
  studio_close(&studio);
  return status;
}

/// The direct sound is 1 ahead and 2 behind. Little follows, but enough for the plan of a room.
static PinfoldStatus write_steps(const RowSpec *spec, PinfoldError *why) {
  const FileName name = ring_name(spec->scratch, 0);
  SF_INFO info = {
      .samplerate = BENCH_RATE, .channels = 2 * EARS, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SNDFILE *file = sf_open(name.text, SFM_WRITE, &info);
  static const float direct[] = {1, 1, 2, 2}, tail[] = {1e-12F, 1e-12F, 1e-12F, 1e-12F};
  bool is_written = file;
  for (size_t tap = 0; is_written && tap < row_taps(spec); tap++)
    is_written = sf_writef_float(file, tap ? tail : direct, 1) == 1;
  const PinfoldStatus status =
      is_written ? PINFOLD_OK : FAIL(why, PINFOLD_IO_ERROR, "%s: %s", name.text, sf_strerror(file));
  if (file)
    sf_close(file);
  return status;
}

static int compare_lags(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static PinfoldStatus take_lags(Studio *studio, const RowSpec *spec, Lag *lag, PinfoldError *why) {
  double lags[LAGS];
  const size_t count = MIN((size_t)(spec->seconds * BENCH_RATE / SETTLED_FRAMES) + 2, LAGS);
  for (size_t turn = 0; turn < count; turn++) {
    const float level = turn % 2 ? 1 : 2;
    // The messages fall anywhere in the period.
    clock_nap((int64_t)((noise_sample(turn) + 1) / 2 * (float)row_period_ns(spec)));
    studio_turn(studio, 180 * (level - 1));
    const jack_nframes_t sent = jack_frame_time(studio->sink);
    const uint64_t give_up = studio->frames + 5 * (uint64_t)BENCH_RATE;
    do {
      if (studio_wait(studio, SETTLED_FRAMES, why))
        return PINFOLD_DEVICE_FAILED;
      if (studio->frames > give_up)
        return FAIL(why, PINFOLD_DEVICE_FAILED, "wrong output: the sound does not follow the pose");
    } while (fabsf(studio->latest - level) > 1e-3F);
    lags[turn] = (int32_t)(studio->steady_since - sent) * 1000.0 / BENCH_RATE;
  }
  qsort(lags, count, sizeof *lags, compare_lags);
  *lag = (Lag){lags[count / 2], lags[count - 1]};
  return PINFOLD_OK;
}

PinfoldStatus client_measure_lag(const void *task, void *result, PinfoldError *why) {
  const RowSpec *spec = &((const ClientTask *)task)->spec;
  Studio studio;
  PinfoldStatus status = studio_open(&studio, spec->scratch, false, why);
  if (!status)
    status = write_steps(spec, why);
  if (!status)
    status = start_pinfold(&studio, 1, why);
  if (!status)
    status = studio_wait(&studio, SETTLED_FRAMES, why);
  if (!status)
    status = take_lags(&studio, spec, result, why);
  studio_close(&studio);
  return status;
}
