// SPDX-License-Identifier: ISC
#include "facts_text.h"

#include "common/console.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_FILES_LISTED = 8 };

static const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

static double milliseconds(const Facts *facts, size_t frames) {
  return 1000.0 * (double)frames / facts->rate;
}

static void print_source(const Facts *facts) {
  const PinfoldIr *ir = facts->ir;
  for (size_t i = 0; i < ir->file_count && i < MOST_FILES_LISTED; i++) {
    printf("%-11s", i ? "" : ir->file_count > 1 ? "files" : "file");
    console_put_name(stdout, ir->files[i].path);
    putchar('\n');
  }
  if (ir->file_count > MOST_FILES_LISTED)
    printf("           and %zu more\n", ir->file_count - MOST_FILES_LISTED);
  printf("format     %s", ir->format);
  if (ir->bank)
    printf("; %" PRIu64 " frames", ir->file_frames);
  else if (ir->channels)
    printf("; %u channel%s, %" PRIu64 " frames", ir->channels, plural(ir->channels),
           ir->file_frames);
  printf("\nrate       %u Hz", facts->rate);
  const uint32_t own_rate = ir->file_rate ? ir->file_rate : facts->options->ir.ir_rate;
  if (!own_rate)
    printf(", assumed: no file says its rate, and --ir-rate gives one");
  else if (own_rate != facts->rate)
    printf(", resampled from %u Hz, which adds %u frames of delay", own_rate, ir->added_frames);
  else if (ir->added_frames)
    printf("; other files are resampled, which adds %u frames of delay", ir->added_frames);
  const uint32_t paths = pinfold_filter_paths(facts->filter);
  printf("\nlayout     %s: %u input%s, %u output%s, %u path%s", pinfold_layout_name(ir->layout),
         facts->inputs, plural(facts->inputs), facts->outputs, plural(facts->outputs), paths,
         plural(paths));
  if (facts->outputs != ir->all_outputs)
    printf(" (outputs %u-%u of %u)", facts->first_output, facts->first_output + facts->outputs - 1,
           ir->all_outputs);
  putchar('\n');
}

static void print_bank(const PinfoldBankInfo *bank) {
  printf("bank       %s: %u set%s of %u emitter%s and %u receiver%s\n", bank->convention,
         bank->sets, plural(bank->sets), bank->emitters, plural(bank->emitters), bank->receivers,
         plural(bank->receivers));
  if (bank->grid[0])
    printf("grid       %s\n", bank->grid);
  for (const PinfoldChosenSet *set = bank->chosen; set < bank->chosen + bank->chosen_count; set++) {
    if (set == bank->chosen || set->input != set[-1].input)
      printf("input %-4u ", set->input + 1);
    else
      printf("%11s", "");
    if (set->weight < 1)
      printf("%.3f of ", set->weight);
    printf("set %u", set->set);
    if (bank->emitters > 1)
      printf(", emitter %u", set->emitter);
    printf("%s%s\n", set->place[0] ? ": " : "", set->place);
  }
}

static void print_stages(const Facts *facts) {
  const PinfoldIr *ir = facts->ir;
  for (size_t i = 0; ir->stage_count > 1 && i < ir->stage_count; i++) {
    const PinfoldIrStage *stage = &ir->stages[i];
    printf("stage %-4zu ", i + 1);
    console_put_name(stdout, stage->name);
    printf(": %s; %u in, %u out, %" PRIu64 " tap%s\n", stage->format, stage->inputs, stage->outputs,
           stage->frames, plural(stage->frames));
  }
}

static void print_layers(const Facts *facts) {
  const Blended *blended = &facts->loaded->blended;
  for (uint32_t l = 0; blended->layers[1] && l < PINFOLD_LAYERS && blended->layers[l]; l++) {
    const PinfoldLive *live = &blended->live;
    printf("layer %-4u ", l + 1);
    console_put_name(stdout, blended->layers[l]->files[0].name);
    printf(": %+.1f dB, delay %.4f ms%s\n",
           pinfold_live_get(live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_GAIN)),
           pinfold_live_get(live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_DELAY)),
           pinfold_live_get(live, PINFOLD_LIVE_LAYER(l, PINFOLD_LAYER_INVERT)) != 0 ? ", inverted"
                                                                                    : "");
  }
}

static void print_delay(const Facts *facts) {
  const uint32_t given = facts->delay, suggested = facts->suggested_delay;
  if (given)
    printf("delay      %u frames, %.2f ms, reported as latency\n", given,
           milliseconds(facts, given));
  if (suggested && suggested != given)
    printf("phase      linear or centred, with %.2f ms of delay: give --latency %u\n",
           milliseconds(facts, suggested), suggested);
}

static void print_worst_case(const Facts *facts) {
  uint32_t worst = 0;
  for (uint32_t o = 0; o < facts->outputs; o++)
    if (facts->output_gains_db[o] > facts->output_gains_db[worst])
      worst = o;
  printf("worst case %+.1f dB on output %u at %.0f Hz, with its inputs summed\n",
         facts->output_gains_db[worst], facts->first_output + worst, facts->output_gains_hz[worst]);
}

static void print_figures(const Facts *facts) {
  const PinfoldAnalysis *whole = &facts->whole;
  printf("length     %zu tap%s, %.1f ms\n", whole->length, plural(whole->length),
         milliseconds(facts, whole->length));
  printf("peak       %.4g (%+.1f dB) at tap %zu, %.2f ms\n", whole->peak, 20 * log10f(whole->peak),
         whole->peak_position, milliseconds(facts, whole->peak_position));
  printf("peak gain  %+.1f dB at %.0f Hz\n", whole->peak_gain_db, whole->peak_gain_hz);
  print_worst_case(facts);
  printf("level      %+.1f dB for white noise, on the loudest output\n", whole->level_db);
  if (!isnan(facts->loudness_db))
    printf("loudness   %+.1f LU against bypass, for pink noise\n", facts->loudness_db);
  if (whole->decay_seconds > 0)
    printf("decay      %.3g s to fall by 60 dB\n", whole->decay_seconds);
  else
    printf("decay      none to measure\n");
}

static void print_paths(const Facts *facts) {
  const bool few = facts->path_count > 1 && facts->path_count <= MOST_ROWS_LISTED;
  const Path *paths = facts->chosen.input ? &facts->chosen : facts->paths;
  const uint32_t count = facts->chosen.input ? 1 : few ? facts->path_count : 0;
  if (count)
    printf("\n   in  out      taps   peak at  peak gain     level     decay\n");
  for (const Path *path = paths; path < paths + count; path++) {
    const PinfoldAnalysis *own = &path->analysis;
    printf("  %3u  %3u  %8zu  %8zu  %+6.1f dB %+6.1f dB", path->input, path->output, own->length,
           own->peak_position, own->peak_gain_db, own->level_db);
    if (own->decay_seconds > 0)
      printf("  %6.3f s\n", own->decay_seconds);
    else
      printf("         -\n");
  }
}

static void print_outputs(const Facts *facts) {
  if (facts->outputs == 1)
    return;
  printf("\n  out  worst case\n");
  for (uint32_t o = 0; o < facts->outputs; o++)
    if (facts->output_gains_db[o] > PINFOLD_SILENCE_DB)
      printf("  %3u  %+7.1f dB at %.0f Hz\n", facts->first_output + o, facts->output_gains_db[o],
             facts->output_gains_hz[o]);
    else
      printf("  %3u      silent\n", facts->first_output + o);
}

static void print_plan(const Facts *facts) {
  const PinfoldPlan *plan = &facts->plan;
  printf("\nplan       back end %s, timing %s, for blocks of %u frames\n",
         pinfold_backend_name(plan->backend), pinfold_timing_name(plan->timing), plan->block);
  printf("why        %s\n", plan->reason);
  const uint32_t latency = plan->latency + facts->delay;
  printf("latency    %u frames, %.2f ms\n", latency, milliseconds(facts, latency));
  printf("memory     %.1f MiB on the host", (double)plan->host_bytes / (1 << 20));
  if (plan->device_bytes)
    printf(", %.1f MiB on the GPU", (double)plan->device_bytes / (1 << 20));
  if (plan->compact_from)
    printf("\nprecision  compact from tap %u, %.0f ms", first_compact_tap(plan),
           milliseconds(facts, first_compact_tap(plan)));
  else
    printf("\nprecision  full");
  printf("\nCPU load   about %.1f %% of one core\n", 100.0 * plan->cpu_load);
  printf("\n  first tap  partitions  each of  computed by\n");
  for (const PinfoldLevel *level = plan->levels; level < plan->levels + plan->level_count; level++)
    printf("  %9u  %10u  %7u  %s, %s\n", level->offset - plan->latency, level->partitions,
           level->partition, pinfold_backend_name(level->executor),
           level->in_call ? "in the call" : "in the background");
}

void facts_print(const Facts *facts) {
  print_source(facts);
  if (facts->ir->bank)
    print_bank(facts->ir->bank);
  print_stages(facts);
  print_layers(facts);
  print_figures(facts);
  print_delay(facts);
  print_paths(facts);
  print_outputs(facts);
  print_plan(facts);
  (void)fflush(stdout);
  loaded_warn(facts->loaded);
}
