// SPDX-License-Identifier: ISC
#include "session.h"

#include "base/error.h"
#include "peers.h"
#include "record.h"
#include "table.h"

#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct KeptRow {
  KeptRow *older;
  Row row;
};

void session_begin(Session *session, const BenchRequest *request, bool wants_gpu, FILE *table) {
  *session = (Session){.request = request, .table = table};
  child_setup(request->timeout, request->in_process);
  machine_describe(&session->machine, request->settings.device, wants_gpu);
  session->document = record_document(&session->machine);
  session->against = json_array();
}

// A driver that nobody has open may shut the card down, and then every row would wait for it.
static PinfoldStatus keep_driver_open(const void *task, void *result, PinfoldError *why) {
  (void)task, (void)result;
  PinfoldDevice devices[PINFOLD_MAX_DEVICES];
  uint32_t count = 0;
  const PinfoldStatus status = pinfold_devices(devices, &count, why);
  child_progress();
  pause();
  return status;
}

void session_introduce(Session *session) {
  const Machine *machine = &session->machine;
  session_say(session, "Pinfold %s at 48 kHz on %s (%ld cores, %s)%s%s; %s priority",
              pinfold_version(), machine->cpu, machine->cores, pinfold_cpu_instructions(),
              machine->has_gpu ? " and " : "", machine->has_gpu ? machine->gpu.name : "",
              machine->realtime ? "real-time" : "no real-time");
  // Two builds may have one version, and a preload that fails is passed over.
  if (getenv("LD_PRELOAD"))
    session_say(session, "The library is %s", machine_library());
  if (machine->has_gpu && !session->request->in_process)
    child_start(&session->keeper, keep_driver_open, NULL, NULL);
}

static void forget_rows(Session *session) {
  while (session->rows) {
    KeptRow *newest = session->rows;
    session->rows = newest->older;
    free(newest);
  }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

void session_end(Session *session) {
  if (session->keeper.page)
    child_stop(&session->keeper, NULL);
  if (*session->scratch)
    nftw(session->scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  forget_rows(session);
  json_decref(session->document);
  json_decref(session->against);
}

const char *session_scratch(Session *session, PinfoldError *why) {
  if (*session->scratch)
    return session->scratch;
  const char *parent = getenv("TMPDIR");
  parent = parent && *parent ? parent : "/tmp";
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s/pinfold-bench-XXXXXX", parent);
  if (mkdtemp(folder) && realpath(folder, session->scratch))
    return session->scratch;
  *session->scratch = '\0';
  return FAIL(why, NULL, "%s: %s", parent, strerror(errno));
}

void session_say(Session *session, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(session->table, format, arguments);
  va_end(arguments);
  fputc('\n', session->table);
  fflush(session->table);
}

void session_record(Session *session, const char *list, json_t *entry) {
  json_array_append_new(json_object_get(session->document, list), entry);
}

void session_section(Session *session, const char *name, const char *title) {
  forget_rows(session);
  session->section = name;
  session->needs_header = true;
  if (child_interrupted())
    return;
  session_say(session, "\n%s", title);
  session_record(session, "sections", json_pack("{ss ss}", "name", name, "title", title));
}

void session_fail(Session *session, const char *what, const PinfoldError *why) {
  if (child_interrupted())
    return;
  if (session->failures++ == 0)
    error_format(&session->first_failure, "%s: %s", what, why->message);
  session_say(session, "  FAILED: %s", why->message);
  session_record(session, "failures",
                 json_pack("{ss so so}", "section", session->section, "what", text_json(what),
                           "why", text_json(why->message)));
}

bool session_wants(const Session *session, PinfoldBackend backend) {
  if (session->request->backends.count)
    return list_has(&session->request->backends, backend);
  const Machine *machine = &session->machine;
  if (backend == PINFOLD_BACKEND_CPU || !machine->has_gpu)
    return backend == PINFOLD_BACKEND_CPU;
  return backend == machine->gpu.choice ||
         (backend == PINFOLD_BACKEND_CUFFT && machine->gpu.has_cufft);
}

RowSpec session_yardstick(RowSpec spec, uint32_t choice) {
  spec.kind = choice == CHOICE_FLOOR ? ROW_FLOOR : choice == CHOICE_ZITA ? ROW_ZITA : ROW_API;
  spec.settings.backend = spec.kind == ROW_API ? PINFOLD_BACKEND_BASELINE : PINFOLD_BACKEND_AUTO;
  spec.settings.timing = spec.kind == ROW_API ? PINFOLD_TIMING_DIRECT : PINFOLD_TIMING_AUTO;
  spec.settings.slack_ms = 0;
  spec.visitors = spec.swaps = false;
  if (spec.kind == ROW_ZITA) { // pinfold-peers is told of none of these.
    spec.settings = (PinfoldSettings){.block = spec.settings.block};
    spec.hog = spec.check_all = false;
    spec.stall_ms = 0;
  }
  if (spec.kind == ROW_FLOOR) {
    spec.ir_seconds = 0;
    spec.instances = 1;
    spec.signal = SIGNAL_NOISE;
    spec.settings.gpu_memory = 0;
    spec.settings.precision = PINFOLD_PRECISION_AUTO;
  }
  return spec;
}

RowSpec session_spec(const Session *session, uint32_t choice, PinfoldTiming timing,
                     uint32_t channels, double ir_seconds, double usual_seconds) {
  const BenchRequest *request = session->request;
  RowSpec spec = {.settings = request->settings,
                  .inputs = channels,
                  .outputs = channels,
                  .instances = 1,
                  .ir_seconds = ir_seconds,
                  .seconds = request->seconds > 0 ? request->seconds : usual_seconds,
                  .check_all = request->check_all};
  spec.settings.block = USUAL_BLOCK;
  if (choice >= PINFOLD_BACKEND_BASELINE)
    return session_yardstick(spec, choice);
  spec.settings.backend = (PinfoldBackend)choice;
  spec.settings.timing = timing;
  return spec;
}

static bool same_work(const RowSpec *a, const RowSpec *b) {
  return a->kind == b->kind && a->settings.backend == b->settings.backend &&
         a->settings.block == b->settings.block && a->inputs == b->inputs &&
         a->outputs == b->outputs && row_taps(a) == row_taps(b) && a->instances == b->instances &&
         a->signal == b->signal && a->free_running == b->free_running;
}

static RowFigures yardstick_figures(const Session *session, const Row *row, uint32_t choice) {
  const RowSpec wanted = session_yardstick(row->spec, choice);
  for (const KeptRow *kept = session->rows; kept; kept = kept->older)
    if (!kept->row.failed && same_work(&kept->row.spec, &wanted))
      return kept->row.result.figures;
  return figures_unknown();
}

static Ratios ratios_of(const Session *session, const Row *row) {
  const bool comparable = !row->failed && row->spec.kind < ROW_FLOOR;
  const RowFigures own = comparable ? row->result.figures : figures_unknown();
  const RowFigures floor =
      row->spec.instances == 1 ? yardstick_figures(session, row, CHOICE_FLOOR) : figures_unknown();
  const RowFigures baseline = yardstick_figures(session, row, PINFOLD_BACKEND_BASELINE);
  const RowFigures zita = yardstick_figures(session, row, CHOICE_ZITA);
  return (Ratios){.p50_to_floor = own.p50_us / floor.p50_us,
                  .p99_to_floor = own.p99_us / floor.p99_us,
                  .p50_to_memcpy = own.p50_us / baseline.p50_us,
                  .cpu_to_zita = own.cpu_percent / zita.cpu_percent};
}

static void publish(Session *session, const Row *row, bool trial) {
  const Ratios ratios = ratios_of(session, row);
  const bool brief = session->request->quick;
  if (session->needs_header)
    table_header(session->table, brief);
  session->needs_header = false;
  table_row(session->table, row, &ratios, brief);
  if (session->request->plans)
    table_plan(session->table, &row->result.plan);
  fflush(session->table);
  session_record(session, "rows", record_row(session->section, row, &ratios));
  const bool too_much = row->failed == PINFOLD_NO_MEMORY || row->failed == PINFOLD_TOO_LARGE ||
                        row->failed == PINFOLD_BUSY;
  if (trial && too_much)
    session_say(session, "  too much: %s", row->why.message);
  else if (row->failed)
    session_fail(session, record_row_name(&row->spec), &row->why);
}

static const RowFigures *run_row(Session *session, RowSpec spec, bool trial) {
  static RowFigures unknown;
  unknown = figures_unknown();
  if (child_interrupted())
    return &unknown;
  KeptRow *kept = calloc(1, sizeof *kept);
  if (!kept) {
    session_fail(session, "a row", &(PinfoldError){"out of memory"});
    return &unknown;
  }
  Row *row = &kept->row;
  *row = (Row){.spec = spec, .result.figures = unknown};
  if (row_has_plugins(&spec)) {
    row->spec.scratch = session_scratch(session, &row->why);
    row->failed = row->spec.scratch ? PINFOLD_OK : PINFOLD_IO_ERROR;
  }
  if (spec.kind == ROW_ZITA)
    row->failed = peers_run_zita(&spec, &row->result.figures, &row->why);
  else if (!row->failed)
    row_run(row);
  if (!child_interrupted())
    publish(session, row, trial);
  kept->older = session->rows;
  session->rows = kept;
  return row->failed ? &unknown : &row->result.figures;
}

const RowFigures *session_row(Session *session, RowSpec spec) {
  return run_row(session, spec, false);
}

const RowFigures *session_trial(Session *session, RowSpec spec) {
  return run_row(session, spec, true);
}

const PinfoldPlan *session_last_plan(const Session *session) {
  return session->rows ? &session->rows->row.result.plan : NULL;
}

void session_target(Session *session, double value, Bound bound, double limit, const char *what,
                    ...) {
  if (child_interrupted())
    return;
  char text[256];
  va_list arguments;
  va_start(arguments, what);
  vsnprintf(text, sizeof text, what, arguments);
  va_end(arguments);
  const bool met = bound == AT_MOST ? value <= limit : value >= limit;
  const char *relation = bound == AT_MOST ? "at most" : "at least";
  if (isnan(value))
    session_say(session, "  not measured: %s", text);
  else
    session_say(session, "  %s: %s: %.*f (%s %.4g)", met ? "met" : "NOT MET", text,
                table_decimals(value), value, relation, limit);
  session_record(session, "targets",
                 json_pack("{ss ss so ss sf so}", "section", session->section, "what", text,
                           "value", record_number(value), "bound", relation, "limit", limit, "met",
                           isnan(value) ? json_null() : json_boolean(met)));
}
