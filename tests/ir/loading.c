// SPDX-License-Identifier: ISC
#include "loading.h"

#include <complex.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void check_near(double value, double expected, double tolerance, int line) {
  if (!(fabs(value - expected) <= tolerance))
    fail_msg("line %d: %.9g is not within %g of %.9g", line, value, tolerance, expected);
}

PinfoldIr *must_load(const PinfoldIrOptions *options) {
  PinfoldIr *ir;
  PinfoldError why;
  if (pinfold_ir_load(options, &ir, &why))
    test_die("%s", why.message);
  return ir;
}

void must_refuse(const PinfoldIrOptions *options, PinfoldStatus status, const char *words) {
  PinfoldIr *ir;
  PinfoldError why = {"it loaded"};
  const PinfoldStatus got = pinfold_ir_load(options, &ir, &why);
  bool named = false;
  for (size_t i = 0; i < options->file_count; i++)
    named = named || strstr(why.message, options->files[i]);
  if (got != status || ir || !named || !strstr(why.message, words) || strchr(why.message, '\n'))
    fail_msg("wanted status %d and '%s', but got %d: %s", status, words, got, why.message);
}

bool has_warning(const PinfoldIr *ir, const char *words) {
  for (size_t i = 0; i < ir->warning_count; i++)
    if (strstr(ir->warnings[i], words))
      return true;
  return false;
}

void assert_dimensions(const PinfoldIr *ir, uint32_t inputs, uint32_t outputs, uint32_t paths) {
  assert_int_equal(pinfold_filter_inputs(ir->filter), inputs);
  assert_int_equal(pinfold_filter_outputs(ir->filter), outputs);
  assert_int_equal(pinfold_filter_paths(ir->filter), paths);
}

float *read_path(const PinfoldFilter *filter, uint32_t input, uint32_t output) {
  const size_t length = pinfold_filter_path_length(filter, input, output);
  float *taps = test_zeros(length + 1, sizeof *taps);
  PinfoldError why;
  if (pinfold_filter_read(filter, input, output, 0, length, taps, &why))
    test_die("%s", why.message);
  return taps;
}

void assert_path(const PinfoldFilter *filter, uint32_t input, uint32_t output, const float *taps,
                 size_t length) {
  assert_int_equal(pinfold_filter_path_length(filter, input, output), length);
  float *got = read_path(filter, input, output);
  for (size_t i = 0; i < length; i++)
    if (!(fabsf(got[i] - taps[i]) <= 3e-7F * fabsf(taps[i])))
      fail_msg("tap %zu from %u to %u is %.9g, not %.9g", i, input, output, got[i], taps[i]);
  free(got);
}

void assert_part_of(const PinfoldFilter *part, const PinfoldFilter *whole, uint32_t first) {
  assert_int_equal(pinfold_filter_inputs(part), pinfold_filter_inputs(whole));
  for (uint32_t i = 0; i < pinfold_filter_inputs(part); i++) {
    for (uint32_t o = 0; o < pinfold_filter_outputs(part); o++) {
      const size_t length = pinfold_filter_path_length(whole, i, first + o);
      assert_int_equal(pinfold_filter_path_length(part, i, o), length);
      float *got = read_path(part, i, o), *wanted = read_path(whole, i, first + o);
      assert_memory_equal(got, wanted, length * sizeof *got);
      free(got);
      free(wanted);
    }
  }
}

double gain_db_at(const PinfoldFilter *filter, uint32_t input, uint32_t output, double hz) {
  float *taps = read_path(filter, input, output);
  const double complex step = cexp(2 * M_PI * I * hz / pinfold_filter_rate(filter));
  double complex sum = 0;
  for (size_t i = pinfold_filter_path_length(filter, input, output); i-- > 0;)
    sum = sum * step + taps[i];
  free(taps);
  return 20 * log10(cabs(sum));
}

size_t peak_position(const PinfoldFilter *filter, uint32_t input, uint32_t output) {
  float *taps = read_path(filter, input, output);
  size_t peak = 0;
  for (size_t i = 0; i < pinfold_filter_path_length(filter, input, output); i++)
    peak = fabsf(taps[i]) > fabsf(taps[peak]) ? i : peak;
  free(taps);
  return peak;
}

const char *save(const char *name, TestAudio audio) {
  const char *path = test_scratch(name);
  test_audio_write(&audio, path);
  test_audio_free(&audio);
  return path;
}

const char *save_taps(const char *name, uint32_t rate, const float *taps, size_t length) {
  TestAudio audio = test_audio_silence(1, length, rate);
  memcpy(audio.samples[0], taps, length * sizeof *taps);
  return save(name, audio);
}

const char *save_numbered(const char *name, uint32_t channels, size_t frames) {
  TestAudio audio = test_audio_silence(channels, frames, 48000);
  for (size_t c = 0; c < channels; c++)
    for (size_t k = 0; k < frames; k++)
      audio.samples[c][k] = (float)(100 * (c + 1) + k);
  return save(name, audio);
}

void cut_short(const char *path, off_t bytes) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  assert_int_equal(truncate(path, status.st_size - bytes), 0);
}

const char *need_corpus(const char *name) {
  const char *path = test_corpus(name);
  if (!path)
    skip_because("the corpus is not there");
  return path;
}

TestAudio render(const PinfoldIr *ir, const TestAudio *input) {
  const uint32_t outputs = pinfold_filter_outputs(ir->filter);
  const size_t frames = input->frames + pinfold_filter_length(ir->filter) - 1;
  TestAudio padded = test_audio_silence(input->channels, frames, input->rate);
  for (uint32_t c = 0; c < input->channels; c++)
    memcpy(padded.samples[c], input->samples[c], input->frames * sizeof(float));
  TestAudio output = test_audio_silence(outputs, frames, input->rate);
  const PinfoldSettings settings = {
      .backend = PINFOLD_BACKEND_CPU, .late = PINFOLD_LATE_WAIT, .block = 4096, .offline = true};
  PinfoldEngine *engine;
  PinfoldError why;
  if (pinfold_engine_new(input->channels, outputs, input->rate, &engine, &why) ||
      pinfold_load(engine, ir->filter, &settings, &why))
    test_die("%s", why.message);
  pinfold_process(engine, (const float *const *)padded.samples, output.samples, frames);
  pinfold_engine_free(engine);
  test_audio_free(&padded);
  return output;
}

TestAudio noise_for(const PinfoldIr *ir) {
  return test_audio_noise(pinfold_filter_inputs(ir->filter), 6000, pinfold_filter_rate(ir->filter),
                          1);
}

bool run_program(const char *const *arguments) {
  pid_t child;
  if (posix_spawnp(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ) != 0)
    return false;
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  return true;
}

void find_files(const char *folder, glob_t *found) {
  *found = (glob_t){0};
  for (int depth = 0; depth < 4; depth++) {
    char *pattern = test_format("%s/%.*s*.*", folder, 2 * depth, "*/*/*/");
    (void)glob(pattern, depth ? GLOB_APPEND : 0, NULL, found);
    free(pattern);
  }
}

bool ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}
