// SPDX-License-Identifier: ISC
// pinfold export: the filter that would sound, as one file.
#include "common/export.h"
#include "base/ascii.h"
#include "commands.h"
#include "common/console.h"
#include "loaded.h"
#include "output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_LOST_UNSAID 0.01F

typedef struct {
  PinfoldFilter *filter;
  ExportSpec spec;
  const char *path;
  ExportResult result;
} Export;

static bool save(Export *job) {
  Target target;
  if (!target_open(&target, job->path))
    return false;
  if (isatty(target.descriptor))
    return target_close(
        &target,
        FAILED("%s: is a terminal: name a file, or pipe the audio somewhere", target.name));
  FILE *file = fdopen(dup(target.descriptor), "w");
  if (!file)
    return target_close(&target, FAILED("%s: %s", target.name, strerror(errno)));
  PinfoldError why;
  const bool written =
      !export_write(job->filter, &job->spec, file, target.name, &job->result, &why);
  (void)fclose(file);
  return target_close(&target, written || FAILED("%s", why.message));
}

static void warn(const Export *job) {
  const ExportResult *result = &job->result;
  if (result->lost_share > MOST_LOST_UNSAID)
    console_say(
        "warning: %s: %u of the filter's %zu frames are kept, and %.0f %% of its energy is lost",
        job->path, result->frames, pinfold_filter_length(job->filter), 100.0 * result->lost_share);
}

/// Gives whether the name asks for bare samples.
static bool check_name(const CommandLine *line, const char *path) {
  const char *extension = strrchr(path, '.');
  const OutputType type =
      extension && ascii_equal(extension, ".bin") ? TYPE_RAW : output_type_of(path);
  if (type != TYPE_WAV && type != TYPE_RAW)
    flags_refuse(line, "%s: name it .wav, or .raw for bare samples", path);
  return type == TYPE_RAW;
}

int export_main(int argc, char **argv) {
  Export job = {0};
  uint32_t rate = 0;
  unsigned format = FORMAT_AUTO;
  CommandLine line = {.name = "export",
                      .synopsis = "--ir FILE [OPTIONS] OUT",
                      .summary = "Writes the filter, as it would sound, to the WAV file OUT.",
                      .operand_names = "an output file",
                      .operand_count = 1};
  const Flag flags[] = {
      {"rate", "HZ", "its sample rate; by default the file's", flag_count, .target = &rate,
       PINFOLD_MIN_RATE, PINFOLD_MAX_RATE},
      {"frames", "N", "its length: the filter is padded, or cut with a fade", flag_count,
       .target = &job.spec.frames, 1, PINFOLD_MAX_TAPS},
      {"format", SAMPLE_FORMATS, "its samples; auto is f32", flag_choice, .target = &format},
      {"mono", NULL, "one channel: the mean of the outputs", flag_switch, .target = &job.spec.mono},
      {0}};
  flags_add(&line, "Output", flags);
  Options options;
  options_parse(&options, &line, false, argc, argv);
  options.ir.rate = rate;
  job.path = line.operands[0];
  job.spec.format = (SampleFormat)format;
  job.spec.raw = check_name(&line, job.path);
  Loaded loaded;
  PinfoldError why;
  bool good = !loaded_read(&loaded, &options, &why) &&
              !pinfold_mix_down(loaded.filter, loaded.dry, loaded.wet, &job.filter, &why);
  good = (good || FAILED("%s", why.message)) && loaded_is_spared(&loaded, job.path, "export") &&
         save(&job);
  if (good) {
    loaded_warn(&loaded);
    warn(&job);
  }
  pinfold_filter_unref(job.filter);
  loaded_clear(&loaded);
  options_free(&options);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
