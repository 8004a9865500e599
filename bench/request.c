// SPDX-License-Identifier: ISC
#include "request.h"

#include "common/command_line.h"
#include "common/shared_flags.h"
#include "common/target.h"
#include "suite_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INSTANCES = 4096, LARGEST_BLOCK = 65536, LONGEST_STALL_MS = 64 };
#define LONGEST_IR_SECONDS ((double)PINFOLD_MAX_TAPS / BENCH_RATE)

typedef enum { OF_CHOICES, OF_COUNTS, OF_NUMBERS, OF_MATRICES } ListKind;

bool list_has(const List *list, uint32_t whole) {
  FOR_EACH(item, *list) {
    if (item->whole == whole)
      return true;
  }
  return false;
}

List list_or(const List *list, const uint32_t *usual) {
  List result = *list;
  for (; !list->count && *usual; usual++)
    result.items[result.count++].whole = *usual;
  return result;
}

List list_or_one(const List *list, ListItem usual) {
  return list->count ? *list : (List){.items = {usual}, .count = 1};
}

double list_first_or(const List *list, double usual) {
  return list->count ? list->items[0].number : usual;
}

bool request_wants_grid(const BenchRequest *request) {
  return !request->quick && !request->suites.count && !request->link && !request->capacity;
}

static bool read_item(Flag flag, char *word, ListItem *item, PinfoldError *why) {
  flag.target = flag.key == OF_NUMBERS ? (void *)&item->number : &item->whole;
  if (flag.key == OF_CHOICES)
    return flag_choice(&flag, word, why);
  if (flag.key == OF_NUMBERS)
    return flag_number(&flag, word, why);
  if (flag.key == OF_COUNTS)
    return flag_count(&flag, word, why);
  char *cross = strpbrk(word, "xX");
  if (!cross)
    return flag_error(why, "'%s' is not a matrix such as 2x2", word);
  *cross = '\0';
  if (!flag_count(&flag, word, why))
    return false;
  flag.target = &item->across;
  return flag_count(&flag, cross + 1, why);
}

static bool read_list(const Flag *flag, const char *text, PinfoldError *why) {
  List *list = flag->target;
  do {
    if (list->count == LIST_CAPACITY)
      return flag_error(why, "a list holds at most %u values", LIST_CAPACITY);
    const size_t length = strcspn(text, ",");
    char word[64];
    snprintf(word, sizeof word, "%.*s", (int)length, text);
    if (!read_item(*flag, word, &list->items[list->count++], why))
      return false;
    text += length;
  } while (*text++);
  return true;
}

static bool read_against(const Flag *flag, const char *text, PinfoldError *why) {
  BenchRequest *request = flag->target;
  if (request->against_count == LIST_CAPACITY)
    return flag_error(why, "it takes at most %u files", LIST_CAPACITY);
  return flag_text(&(Flag){.target = &request->against[request->against_count++]}, text, why);
}

static void add_grid_flags(CommandLine *line, BenchRequest *r) {
  const Flag flags[] = {
      {"backend", "auto|cpu|resident|cufft|memcpy|floor|zita",
       "back ends and yardsticks (those that are here)", read_list, .target = &r->backends},
      {"timing", NULL, "timings on a GPU (direct,hybrid)", read_list, .target = &r->timings,
       .parameter = &pinfold_setting_info(PINFOLD_SETTING_TIMING)->parameter},
      {"block", "FRAMES", "frames in a callback (64,128,...,4096)", read_list, .target = &r->blocks,
       1, LARGEST_BLOCK, OF_COUNTS},
      {"matrix", "NxM", "inputs and outputs, with every path present (2x2)", read_list,
       .target = &r->matrices, 1, PINFOLD_MAX_CHANNELS, OF_MATRICES},
      {"ir-seconds", "SECONDS", "the length of each path (10)", read_list, .target = &r->ir_seconds,
       0.0001, LONGEST_IR_SECONDS, OF_NUMBERS},
      {"instances", "N", "engines that one callback calls in turn (1)", read_list,
       .target = &r->instances, 1, MOST_INSTANCES, OF_COUNTS},
      {"via", "api|ladspa|lv2", "call the library, or the plugins (api)", read_list,
       .target = &r->vias},
      {"signal", "noise|silence|fading", "the input (noise)", read_list, .target = &r->signals},
      {0}};
  flags_add(line, "Rows, one for each combination; give several values with commas", flags);
}

static void add_row_flags(CommandLine *line, BenchRequest *r) {
  const Flag flags[] = {
      {"seconds", "SECONDS", "how long each row is measured (2)", flag_number,
       .target = &r->seconds, 0.001, 1e6},
      {"free", NULL, "run flat out, not paced like a sound card", flag_switch,
       .target = &r->free_running},
      {"visitors", NULL, "keep adding and removing a further instance", flag_switch,
       .target = &r->visitors},
      {"swaps", NULL, "give an instance another filter every second", flag_switch,
       .target = &r->swaps},
      {"hog", NULL, "let a second process keep the GPU busy", flag_switch, .target = &r->hog},
      {"stall", "MS", "let other processes take the GPU for this long, twice a second", flag_number,
       .target = &r->stall_ms, 0, LONGEST_STALL_MS},
      {"check-all", NULL, "check every sample, even where that shows in the CPU time", flag_switch,
       .target = &r->check_all},
      {"alone", NULL, "leave out the yardsticks: echo floor, memcpy and zita", flag_switch,
       .target = &r->alone},
      {0}};
  flags_add(line, "In each row", flags);
  static const PinfoldSettingId settings[] = {PINFOLD_SETTING_LATE, PINFOLD_SETTING_DEVICE,
                                              PINFOLD_SETTING_SLACK, PINFOLD_SETTING_GPU_MEMORY,
                                              PINFOLD_SETTING_PRECISION};
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
    flags_add_one(line, NULL, setting_flag(settings[i], &r->settings));
}

static void add_run_flags(CommandLine *line, BenchRequest *r) {
  const Flag instead[] = {
      {"quick", NULL, "a short table from the best back end here", flag_switch,
       .target = &r->quick},
      {"suite", "all" SUITE_NAMES, "fixed scenarios, each against its target", read_list,
       .target = &r->suites},
      {"against", "FILE", "judge the suite crowds by this JSON of another build; repeat it",
       read_against, .target = r},
      {"head", "FILE.sofa", "the responses through which the suite motion turns a tone", flag_text,
       .target = &r->head},
      {"link", NULL, "the link to the GPU: cudaMemcpy against zero-copy", flag_switch,
       .target = &r->link},
      {"capacity", NULL, "the most instances, and the largest matrix, that hold", flag_switch,
       .target = &r->capacity},
      {0}};
  flags_add(line, "Instead of those rows", instead);
  const Flag output[] = {
      {"json", "FILE", "write every figure as JSON; - is standard output", flag_text,
       .target = &r->json},
      {"report", "FILE.html", "write a page with charts", flag_text, .target = &r->report},
      {"chart", "FILE.svg", "write the chart of CPU against instances", flag_text,
       .target = &r->chart},
      {"from", "FILE", "measure nothing: make the report or the chart from this JSON", flag_text,
       .target = &r->from},
      {"plans", NULL, "print each row's partitions", flag_switch, .target = &r->plans},
      {"timeout", "SECONDS", "give up a row that makes no progress for this long (30)", flag_number,
       .target = &r->timeout, 0.1, 1e6},
      {"in-process", NULL, "no process for each row, as a debugger or profiler wants", flag_switch,
       .target = &r->in_process},
      {0}};
  flags_add(line, "Output", output);
}

static void refuse_conflicts(const CommandLine *line, const BenchRequest *r) {
  const bool plugins = list_has(&r->vias, ROW_LADSPA) || list_has(&r->vias, ROW_LV2);
  const bool quiet = list_has(&r->signals, SIGNAL_SILENCE) || list_has(&r->signals, SIGNAL_FADING);
  const bool grid = request_wants_grid(r);
  if (!grid && (r->free_running || r->visitors || r->swaps || r->hog || quiet))
    flags_refuse(line, "--free, --visitors, --swaps, --hog and --signal do not go with --quick, "
                       "--suite, --link or --capacity");
  if (!grid && !r->suites.count && (plugins || r->stall_ms > 0))
    flags_refuse(line, "--via and --stall do not go with --quick, --link or --capacity");
  if ((r->against_count || r->head) && !r->suites.count)
    flags_refuse(line, "--against and --head need --suite");
  if (plugins && (r->swaps || r->visitors))
    flags_refuse(line, "--swaps and --visitors need --via api");
  if (quiet && r->swaps)
    flags_refuse(line, "--swaps needs --signal noise");
  if (r->hog && r->stall_ms > 0)
    flags_refuse(line, "give --hog or --stall, not both");
  if (r->in_process && (r->hog || r->stall_ms > 0))
    flags_refuse(line, "--hog and --stall do not work with --in-process");
}

static void refuse_clash(const CommandLine *line, const char *path, const char *what,
                         const char *other, const char *other_what) {
  if (path && other &&
      (strcmp(path, other) == 0 || target_replaces(path, other) ||
       (target_is_stdout(path) && target_is_stdout(other))))
    flags_refuse(line, "%s: the %s would take the place of the %s", path, what, other_what);
}

static void refuse_clashing_files(const CommandLine *line, const BenchRequest *r) {
  if (r->from && ((!r->report && !r->chart) || r->json))
    flags_refuse(line, "--from needs --report or --chart, and takes no --json");
  const char *json = r->from ? r->from : r->json;
  refuse_clash(line, r->report, "report", json, "JSON");
  refuse_clash(line, r->chart, "chart", json, "JSON");
  refuse_clash(line, r->chart, "chart", r->report, "report");
  refuse_clash(line, r->json, "JSON", r->head, "responses");
  refuse_clash(line, r->report, "report", r->head, "responses");
  refuse_clash(line, r->chart, "chart", r->head, "responses");
  for (size_t i = 0; i < r->against_count; i++) {
    refuse_clash(line, r->json, "JSON", r->against[i], "other build's");
    refuse_clash(line, r->report, "report", r->against[i], "other build's JSON");
    refuse_clash(line, r->chart, "chart", r->against[i], "other build's JSON");
  }
}

// The engine would read the variable by itself, but a row's error limit has to follow it.
static void read_precision(const CommandLine *line, PinfoldSettings *settings) {
  const char *variable = pinfold_setting_info(PINFOLD_SETTING_PRECISION)->variable;
  const char *text = settings->precision ? NULL : getenv(variable);
  PinfoldError why;
  if (text && *text && pinfold_setting_parse(settings, PINFOLD_SETTING_PRECISION, text, &why))
    flags_refuse(line, "%s: %s", variable, why.message);
}

void request_parse(BenchRequest *request, int argc, char **argv) {
  *request = (BenchRequest){.timeout = 30};
  CommandLine line = {.name = "bench",
                      .synopsis = "[OPTIONS]",
                      .summary = "Measures callback times and load at 48 kHz, on noise, and checks "
                                 "the output."};
  add_grid_flags(&line, request);
  add_row_flags(&line, request);
  add_run_flags(&line, request);
  flags_parse(&line, argc, argv);
  read_precision(&line, &request->settings);
  refuse_conflicts(&line, request);
  refuse_clashing_files(&line, request);
}
