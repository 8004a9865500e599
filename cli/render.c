// SPDX-License-Identifier: ISC
// pinfold render: its command line.
#include "batch.h"
#include "commands.h"
#include "common/console.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  RenderFlags flags;
  RenderFiles files;
  const char *list;
  uint32_t jobs;
} Render;

static bool read_raw_format(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_raw_format_parse(text, flag->target, why);
}

static void check_raw_flags(RenderFlags *flags, const CommandLine *line) {
  RawSamples *raw = &flags->raw;
  raw->flag = "--input-format";
  raw->channels = flags->options.ir.inputs;
  if (raw->format && (!raw->rate || !raw->channels))
    flags_refuse(line, "--input-format needs --rate HZ and --inputs N");
  if (raw->format == PINFOLD_RAW_S24LE)
    flags_refuse(line, "--input-format: S24LE may mean three bytes or four: give s24 or s24in32");
  if (raw->rate && !raw->format)
    flags_refuse(line, "--rate is for raw input, with --input-format: other audio keeps its rate");
}

static void check_files(Render *render, const CommandLine *line) {
  const RenderFlags *flags = &render->flags;
  if (!render->list) {
    render->files = (RenderFiles){.input = line->operands[0], .output = line->operands[1]};
    if (render->jobs)
      flags_refuse(line, "--jobs is for --batch");
    if (flags->type == TYPE_AUTO && output_type_of(render->files.output) == TYPE_AUTO)
      flags_refuse(line, UNKNOWN_TYPE, render->files.output);
  }
  const char *input = render->list ? render->list : render->files.input;
  if (flags->motion_path && strcmp(flags->motion_path, "-") == 0 && strcmp(input, "-") == 0)
    flags_refuse(line, "only one file can be standard input");
}

static void parse(Render *render, int argc, char **argv) {
  RenderFlags *own = &render->flags;
  CommandLine line = {
      .name = "render",
      .synopsis = "--ir FILE [OPTIONS] IN OUT\n       pinfold render --batch LIST [OPTIONS]",
      .summary = "Convolves the audio file IN and writes OUT. Either may be - for "
                 "a pipe.",
      .operand_names = "an input and an output file",
      .operand_count = 2,
      .in_their_place = &render->list};
  const Flag flags[] = {
      {"type", OUTPUT_TYPES, "the kind of file; auto goes by OUT's extension", flag_choice,
       .target = &own->type},
      {"format", SAMPLE_FORMATS, "its samples; auto is f32, or s24 for FLAC", flag_choice,
       .target = &own->format},
      {"no-tail", NULL, "end where the input ends", flag_switch, .target = &own->no_tail,
       .letter = 'T'},
      {"quiet", NULL, "show no progress", flag_switch, .target = &own->quiet, .letter = 'q'},
      {0}};
  const Flag raw_flags[] = {{"input-format", "f32|f64|s16|s24|s24in32|s32",
                             "IN is such samples, with no header; give --rate and --inputs too",
                             read_raw_format, .target = &own->raw.format},
                            {"rate", "HZ", "their sample rate", flag_count,
                             .target = &own->raw.rate, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE},
                            {0}};
  const Flag table_flags[] = {
      {"motion", "FILE", "move the listener and the inputs as this CSV file says", flag_text,
       .target = &own->motion_path},
      {"batch", "LIST", "render each row of this CSV file: input, IR, output", flag_text,
       .target = &render->list},
      {"jobs", "N", "the rows to render at a time; by default one for each core", flag_count,
       .target = &render->jobs, 1, MOST_JOBS},
      {0}};
  flags_add(&line, "Input", raw_flags);
  flags_add(&line, NULL, table_flags);
  flags_add(&line, "Output", flags);
  options_parse(&own->options, &line, true, argc, argv);
  check_raw_flags(own, &line);
  check_files(render, &line);
  own->is_batch = render->list;
}

static bool read_motion(RenderFlags *flags) {
  Csv csv;
  PinfoldError why;
  const bool good =
      csv_open(&csv, flags->motion_path, &why) && trajectory_read(&flags->trajectory, &csv, &why);
  free(csv.text);
  return good || FAILED("%s", why.message);
}

static bool render_one(const Render *render) {
  Rendering *rendering = rendering_new(&render->flags);
  const bool good = rendering && rendering_run(rendering, &render->files);
  rendering_free(rendering);
  return good;
}

int render_main(int argc, char **argv) {
  Render render = {0};
  RenderFlags *flags = &render.flags;
  parse(&render, argc, argv);
  const bool good =
      (!flags->motion_path || read_motion(flags)) &&
      (render.list ? batch_run(render.list, flags, render.jobs) : render_one(&render));
  free(flags->trajectory.cells);
  options_free(&flags->options);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
