// SPDX-License-Identifier: ISC
// `pinfold render` against fconvolver and ffmpeg's afir, each started as a user would.
#include "suites/suites.h"

#include "base/error.h"
#include "base/numbers.h"
#include "record.h"
#include "row/reference.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sndfile.h>
#include <string.h>
#include <unistd.h>

// Programs run in the scratch folder, so that no path has to be quoted for them.
#define HALL "hall.wav"
#define CONFIG "hall.conf"
#define DRY "dry.wav"
#define WET "wet.wav"

enum { CHANNELS = 2, RIGHT_AHEAD = 1000, LIMIT_SECONDS = 600, TRIES = 2 };

typedef struct {
  double ir_seconds, audio_seconds;
} Material;

typedef struct {
  double seconds, peak_bytes;
} RenderCost;

// The hall is one input to two outputs, and the two channels of the sound are one loop, so the
// reference of that matrix is also that of the two channels filtered side by side.
static PinfoldStatus open_noise(Noise *noise, const Material *material, PinfoldError *why) {
  return noise_init(noise, 1, CHANNELS, (size_t)(material->ir_seconds * BENCH_RATE), RIGHT_AHEAD,
                    why);
}

static PinfoldStatus write_dry(const Noise *noise, double seconds, PinfoldError *why) {
  static float frames[NOISE_LOOP][CHANNELS];
  for (size_t k = 0; k < NOISE_LOOP; k++) {
    frames[k][0] = noise->loop[k];
    frames[k][1] = noise->loop[k + RIGHT_AHEAD];
  }
  SF_INFO info = {
      .samplerate = BENCH_RATE, .channels = CHANNELS, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SNDFILE *file = sf_open(DRY, SFM_WRITE, &info);
  sf_count_t left = (sf_count_t)(seconds * BENCH_RATE);
  while (file && left > 0 && !sf_error(file)) {
    sf_writef_float(file, frames[0], MIN(left, NOISE_LOOP));
    left -= NOISE_LOOP;
    child_progress();
  }
  const PinfoldStatus status = !file || sf_error(file)
                                   ? FAIL(why, PINFOLD_IO_ERROR, DRY ": %s", sf_strerror(file))
                                   : PINFOLD_OK;
  if (file)
    sf_close(file);
  return status;
}

static PinfoldStatus write_config(size_t taps, PinfoldError *why) {
  FILE *file = fopen(CONFIG, "we");
  if (file) {
    fprintf(file, "/convolver/new 2 2 8192 %zu\n", taps);
    for (int c = 1; c <= CHANNELS; c++)
      fprintf(file, "/impulse/read %d %d 1 0 0 0 %d " HALL "\n", c, c, c);
  }
  return file && fclose(file) == 0 ? PINFOLD_OK
                                   : FAIL(why, PINFOLD_IO_ERROR, CONFIG ": %s", strerror(errno));
}

static PinfoldStatus write_material(const void *task, void *result, PinfoldError *why) {
  (void)result;
  const Material *material = task;
  Noise noise;
  PinfoldStatus status = open_noise(&noise, material, why);
  if (!status)
    status = noise_write(&(NoiseMatrix){.noise = &noise}, BENCH_RATE, HALL, why);
  if (!status)
    status = write_dry(&noise, material->audio_seconds, why);
  if (!status)
    status = write_config(noise.taps, why);
  noise_free(&noise);
  return status;
}

// Compares the last loop before the dry sound ends.
static PinfoldStatus check_wet(const void *task, void *result, PinfoldError *why) {
  static float frames[NOISE_LOOP][CHANNELS];
  const Material *material = task;
  const sf_count_t first = (sf_count_t)(material->audio_seconds * BENCH_RATE) - NOISE_LOOP;
  SF_INFO info = {0};
  SNDFILE *file = sf_open(WET, SFM_READ, &info);
  const bool whole = file && info.channels == CHANNELS && sf_seek(file, first, SEEK_SET) == first &&
                     sf_readf_float(file, frames[0], NOISE_LOOP) == NOISE_LOOP;
  if (file)
    sf_close(file);
  if (!whole)
    return FAIL(why, PINFOLD_BAD_FILE, "its output is missing or cut short");
  Noise noise;
  Reference reference = {0};
  PinfoldStatus status = open_noise(&noise, material, why);
  if (!status)
    status = reference_steady(&reference, &(NoiseMatrix){.noise = &noise}, why);
  Tally tally = {0};
  for (uint32_t k = 0; !status && k < NOISE_LOOP; k++)
    for (uint32_t c = 0; c < CHANNELS; c++)
      reference_compare(&reference, NULL, c, first + k + c * RIGHT_AHEAD, &frames[k][c], 1, &tally);
  *(double *)result = tally_error_db(&tally);
  reference_free(&reference);
  noise_free(&noise);
  return status;
}

// The quickest of a few tries. A program that is not installed gives NaN.
static RenderCost run_program(Session *session, const char *name, const char *const *argv,
                              const Material *material, double limit_db) {
  CommandResult best = {.seconds = INFINITY};
  PinfoldError why;
  PinfoldStatus status = PINFOLD_OK;
  for (int i = 0; !status && i < TRIES; i++) {
    CommandResult result;
    unlink(WET);
    status = child_run_command(argv, LIMIT_SECONDS, &result, &why);
    best = result.seconds < best.seconds ? result : best;
  }
  double error_db = NAN;
  if (!status)
    status = child_run(check_wet, material, &error_db, sizeof error_db, &why);
  if (!status && !(error_db <= limit_db))
    status = FAIL(&why, PINFOLD_BAD_FILE, "%s: wrong output, %.0f dB", name, error_db);
  if (status == PINFOLD_UNAVAILABLE)
    session_say(session, "%-10s is not installed", name);
  else if (status)
    session_fail(session, "render", &why);
  if (status)
    return (RenderCost){NAN, NAN};
  session_say(session, "%-10s %8g %8.2f %8.2f %8.1f %7.0f", name, material->audio_seconds,
              best.seconds, best.cpu_seconds, best.peak_bytes / BYTES_PER_MB, error_db);
  session_record(session, "renders",
                 json_pack("{ss so so so so so so}", "program", name, "ir_seconds",
                           record_number(material->ir_seconds), "audio_seconds",
                           record_number(material->audio_seconds), "seconds",
                           record_number(best.seconds), "cpu_seconds",
                           record_number(best.cpu_seconds), "peak_host_bytes",
                           record_number(best.peak_bytes), "error_db", record_number(error_db)));
  return (RenderCost){best.seconds, best.peak_bytes};
}

static RenderCost run_afir(Session *session, const Material *material) {
  // How to keep afir from normalising depends on its release.
  static const char *const help[] = {"ffmpeg", "-hide_banner", "-h", "filter=afir", NULL};
  CommandResult about;
  child_run_command(help, LIMIT_SECONDS, &about, NULL);
  const char *filter = strstr(about.output, "irnorm")
                           ? "afir=irnorm=-1:minp=32768:maxp=32768"
                           : "afir=gtype=none:minp=32768:maxp=32768:wet=0.5";
  const char *const argv[] = {"ffmpeg",          "-v",   "error", "-i",        DRY, "-i", HALL,
                              "-filter_complex", filter, "-c:a",  "pcm_f32le", WET, NULL};
  return run_program(session, "afir", argv, material, -100);
}

static RenderCost run_pinfold(Session *session, const Material *material) {
  static const char *const argv[] = {
      "/proc/self/exe", "render", "--backend", "cpu", "--ir", HALL, DRY, WET, NULL};
  PinfoldError why;
  double unused = 0;
  if (child_run(write_material, material, &unused, sizeof unused, &why)) {
    session_fail(session, "render", &why);
    return (RenderCost){NAN, NAN};
  }
  return run_program(session, "pinfold", argv, material, -120);
}

static void compare_programs(Session *session) {
  static const char *const fconvolver[] = {"fconvolver", CONFIG, DRY, WET, NULL};
  const BenchRequest *request = session->request;
  const double ir_seconds = list_first_or(&request->ir_seconds, 10);
  const Material brief = {ir_seconds, fmax(6 * ir_seconds, ir_seconds + 1)};
  const Material full = {ir_seconds, 10 * brief.audio_seconds};
  session_say(session, "%-10s %8s %8s %8s %8s %7s", "program", "audio s", "seconds", "CPU s",
              "peak MB", "err dB");
  const RenderCost tenth = run_pinfold(session, &brief);
  const RenderCost own = run_pinfold(session, &full);
  double peer = NAN;
  if (!request->alone && !isnan(own.seconds)) {
    peer = run_program(session, "fconvolver", fconvolver, &full, -100).seconds;
    peer = fmin(peer, run_afir(session, &full).seconds);
  }
  session_target(session, peer / own.seconds, AT_LEAST, 2, "speed over the faster peer's");
  session_target(session, own.peak_bytes / tenth.peak_bytes, AT_MOST, 1.1,
                 "memory at ten times the input");
}

void suite_render(Session *session) {
  session_section(session, "render", "Rendering stereo through a hall");
  PinfoldError why;
  const char *scratch = session_scratch(session, &why);
  const int home = open(".", O_PATH | O_CLOEXEC);
  if (!scratch) {
    session_fail(session, "render", &why);
  } else if (home < 0 || chdir(scratch) != 0) {
    error_format(&why, "%s: %s", scratch, strerror(errno));
    session_fail(session, "render", &why);
  } else {
    compare_programs(session);
    unlink(DRY);
    unlink(WET);
    if (fchdir(home) != 0)
      session_fail(session, "render", &(PinfoldError){"cannot return to the working folder"});
  }
  if (home >= 0)
    close(home);
}
