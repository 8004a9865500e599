// SPDX-License-Identifier: ISC
// What the command line asks for.
#ifndef PINFOLD_BENCH_REQUEST_H
#define PINFOLD_BENCH_REQUEST_H

#include "row/row.h"

#define LIST_CAPACITY 32u

/// In the list of back ends, these follow the values of PinfoldBackend.
enum { CHOICE_FLOOR = PINFOLD_BACKEND_BASELINE + 1, CHOICE_ZITA };

typedef struct {
  uint32_t whole;  ///< A count, a place among choices, or a matrix's inputs.
  uint32_t across; ///< A matrix's outputs.
  float number;
} ListItem;

/// Empty if the flag was not given.
typedef struct {
  ListItem items[LIST_CAPACITY];
  size_t count;
} List;

#define FOR_EACH(item, list)                                                                       \
  for (const ListItem *(item) = (list).items; (item) < (list).items + (list).count; (item)++)

typedef struct {
  List backends, timings, blocks, matrices, ir_seconds, instances, vias, signals, suites;
  PinfoldSettings settings;
  float seconds; ///< 0: each row's usual time.
  float stall_ms, timeout;
  bool free_running, check_all, visitors, swaps, hog;
  bool alone, quick, link, capacity, plans, in_process;
  const char *json, *report, *chart, *from, *head;
  const char *against[LIST_CAPACITY];
  size_t against_count;
} BenchRequest;

/// Exits after --help, and on wrong usage. [main thread]
void request_parse(BenchRequest *request, int argc, char **argv);

/// Whether the rows are those of the lists, and not of --quick, --suite, --link or --capacity.
bool request_wants_grid(const BenchRequest *request);

bool list_has(const List *list, uint32_t whole);

/// `list`, or if that is empty, the whole numbers in `usual` up to a 0.
List list_or(const List *list, const uint32_t *usual);

/// `list`, or if that is empty, `usual` alone.
List list_or_one(const List *list, ListItem usual);

/// The first number of `list`, or if that is empty, `usual`.
double list_first_or(const List *list, double usual);

#endif
