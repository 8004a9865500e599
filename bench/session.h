// SPDX-License-Identifier: ISC
// One run of the benchmark. Whatever is measured goes to the table at once, and into the document
// that --json and --report are made from.
#ifndef PINFOLD_BENCH_SESSION_H
#define PINFOLD_BENCH_SESSION_H

#include "child.h"
#include "common/json.h"
#include "machine.h"
#include "request.h"

typedef struct KeptRow KeptRow;

typedef struct {
  const BenchRequest *request;
  Machine machine;
  FILE *table;
  json_t *document;
  json_t *against; ///< The rows of --against.
  const char *section;
  KeptRow *rows;     ///< Of this section, newest first.
  bool needs_header; ///< The table's last line was not a row.
  unsigned failures;
  PinfoldError first_failure;
  char scratch[PATH_MAX]; ///< Empty until session_scratch.
  Child keeper;
} Session;

typedef enum { AT_MOST, AT_LEAST } Bound;

void session_begin(Session *session, const BenchRequest *request, bool wants_gpu, FILE *table);
void session_end(Session *session);

/// Prints the machine's description, and readies the GPU's driver.
void session_introduce(Session *session);

/// `name` is for the JSON, and stays as it is.
void session_section(Session *session, const char *name, const char *title);

/// Whether rows on `backend` are wanted: it was named, or none was and it suits this machine.
bool session_wants(const Session *session, PinfoldBackend backend);

/// One instance of a square matrix, paced, in blocks of 64; with what the command line changes.
/// `choice` is a PinfoldBackend, CHOICE_FLOOR or CHOICE_ZITA.
RowSpec session_spec(const Session *session, uint32_t choice, PinfoldTiming timing,
                     uint32_t channels, double ir_seconds, double usual_seconds);

/// The yardstick `choice` for the same work as `spec`.
RowSpec session_yardstick(RowSpec spec, uint32_t choice);

/// Runs, prints and records a row. The figures last until the section ends; those of a row that
/// failed are all NaN.
const RowFigures *session_row(Session *session, RowSpec spec);

/// The same for a row that may ask too much: running out of memory or time is then no failure.
const RowFigures *session_trial(Session *session, RowSpec spec);

/// The plan of the section's newest row; NULL if there is none.
const PinfoldPlan *session_last_plan(const Session *session);

/// Prints and records how `value` stands to a target. NaN is "not measured".
__attribute__((format(printf, 5, 6))) void
session_target(Session *session, double value, Bound bound, double limit, const char *what, ...);

/// Prints a line that is not a row.
__attribute__((format(printf, 2, 3))) void session_say(Session *session, const char *format, ...);

/// Prints and records a failure; the run goes on, and ends with status 1.
void session_fail(Session *session, const char *what, const PinfoldError *why);

/// Adds `entry` to the document's array `list`.
void session_record(Session *session, const char *list, json_t *entry);

/// A folder that session_end removes; NULL, with a reason, if there can be none.
const char *session_scratch(Session *session, PinfoldError *why);

#endif
