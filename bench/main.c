// SPDX-License-Identifier: ISC
#include "bench.h"

#include "against.h"
#include "common/console.h"
#include "common/target.h"
#include "record.h"
#include "report/report.h"
#include "suites/suites.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { ALL_SUITES = 0 };

#define LIST_SUITE(name, gpu) {suite_##name, gpu},

/// In the order of SUITE_NAMES, up to an empty one.
static const struct {
  void (*run)(Session *session);
  GpuUse gpu;
} suite_table[] = {SUITES(LIST_SUITE){0}};

static bool suite_wanted(const BenchRequest *request, uint32_t index) {
  return list_has(&request->suites, ALL_SUITES) || list_has(&request->suites, index + 1);
}

static GpuUse gpu_use(const BenchRequest *request) {
  if (request->link || request->hog || request->stall_ms > 0)
    return GPU_NEEDED;
  FOR_EACH(backend, request->backends) {
    if (backend->whole >= PINFOLD_BACKEND_RESIDENT && backend->whole <= CHOICE_FLOOR)
      return GPU_NEEDED;
  }
  bool useful = request_wants_grid(request) || request->quick || request->capacity;
  for (uint32_t i = 0; suite_table[i].run; i++) {
    if (list_has(&request->suites, i + 1) && suite_table[i].gpu == GPU_NEEDED)
      return GPU_NEEDED;
    useful |= suite_wanted(request, i) && suite_table[i].gpu != GPU_UNUSED;
  }
  const bool open = !request->backends.count || list_has(&request->backends, PINFOLD_BACKEND_AUTO);
  return useful && open ? GPU_OPTIONAL : GPU_UNUSED;
}

static void run_all(Session *session) {
  const BenchRequest *request = session->request;
  const bool listed = request->blocks.count || request->matrices.count ||
                      request->ir_seconds.count || request->instances.count ||
                      request->signals.count;
  if (request_wants_grid(request))
    (request->report && !listed ? run_survey : run_grid)(session);
  if (request->quick)
    run_quick(session);
  for (uint32_t i = 0; suite_table[i].run; i++)
    if (suite_wanted(request, i) && (suite_table[i].gpu != GPU_NEEDED || session->machine.has_gpu))
      suite_table[i].run(session);
  if (request->link)
    run_link(session);
  if (request->capacity)
    run_capacity(session);
}

static void write_json(FILE *to, const void *document) {
  json_dumpf(document, to, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
  fputc('\n', to);
}

static void write_report(FILE *to, const void *document) {
  report_write(to, document);
}

static void write_chart(FILE *to, const void *document) {
  report_write_chart(to, document);
}

static bool save_drawings(const BenchRequest *request, const json_t *document) {
  const bool saved = !request->report || target_save(request->report, write_report, document);
  if (!request->chart)
    return saved;
  if (!report_has_chart(document))
    return FAILED("%s: there are no rows that differ in --instances alone", request->chart);
  return target_save(request->chart, write_chart, document) && saved;
}

// Better to hear now than after minutes of measuring. A pipe can be opened only once.
static bool can_save(const char *path) {
  Target target;
  struct stat status;
  if (!path || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
    return true;
  if (!target_open(&target, path))
    return false;
  target_close(&target, false);
  return true;
}

static bool report_from_file(const BenchRequest *request) {
  json_t *document = record_read(request->from);
  const bool done = document && save_drawings(request, document);
  json_decref(document);
  return done;
}

static bool measure(Session *session) {
  const BenchRequest *request = session->request;
  if (gpu_use(request) == GPU_NEEDED && !session->machine.has_gpu)
    return FAILED("%s", session->machine.no_gpu.message);
  if (!session->document || !session->against)
    return FAILED("out of memory");
  for (size_t i = 0; i < request->against_count; i++)
    if (!against_read(session->against, request->against[i], session->document))
      return false;
  session_introduce(session);
  run_all(session);
  bool saved = !request->json || target_save(request->json, write_json, session->document);
  saved &= save_drawings(request, session->document);
  if (child_interrupted())
    return FAILED("interrupted");
  if (session->failures > 1)
    return FAILED("%u measurements failed, first %s", session->failures,
                  session->first_failure.message);
  return session->failures ? FAILED("%s", session->first_failure.message) : saved;
}

int bench_main(int argc, char **argv) {
  BenchRequest request;
  request_parse(&request, argc, argv);
  if (request.from)
    return report_from_file(&request) ? EXIT_SUCCESS : EXIT_FAILURE;
  if (!can_save(request.json) || !can_save(request.report) || !can_save(request.chart))
    return EXIT_FAILURE;
  const bool takes_stdout = target_is_stdout(request.json) || target_is_stdout(request.report) ||
                            target_is_stdout(request.chart);
  Session session;
  session_begin(&session, &request, gpu_use(&request) != GPU_UNUSED,
                takes_stdout ? stderr : stdout);
  const bool done = measure(&session);
  session_end(&session);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
