// SPDX-License-Identifier: ISC
#include "batch_list.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "common/console.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { INPUT, FILTER, OUTPUT, ROLES, MOST_COLUMNS = 64 };

static unsigned role_named(const char *name) {
  static const char *const names[ROLES][2] = {{"input", "in"}, {"ir", "filter"}, {"output", "out"}};
  unsigned role = 0;
  while (role < ROLES && !ascii_equal(name, names[role][0]) && !ascii_equal(name, names[role][1]))
    role++;
  return role;
}

typedef struct {
  size_t count;
  unsigned roles[MOST_COLUMNS]; ///< ROLES for a column of remarks.
} Columns;

/// If it is one, it gives the columns. It names each of the list's fields once.
static bool read_header(const BatchList *list, const char *const *fields, size_t count,
                        Columns *columns) {
  Columns named = {.count = MIN(count, MOST_COLUMNS)};
  size_t times[ROLES + 1] = {0};
  for (size_t i = 0; i < named.count; i++)
    times[named.roles[i] = role_named(fields[i])]++;
  if (times[INPUT] != 1 || times[OUTPUT] != 1 || times[FILTER] != (list->fields == ROLES))
    return false;
  *columns = named;
  return true;
}

static void read_rows(BatchList *list) {
  Columns columns = {list->fields, {INPUT, list->fields == ROLES ? FILTER : OUTPUT, OUTPUT}};
  for (char *text; (text = csv_next_row(&list->csv));) {
    const char *fields[MOST_COLUMNS], *files[ROLES] = {NULL};
    const size_t count =
        csv_split(text, csv_separator(text, columns.count), fields, MOST_COLUMNS, NULL);
    if (read_header(list, fields, count, &columns))
      continue;
    RowFault fault = count <= columns.count ? FAULT_NONE : FAULT_FIELDS;
    for (size_t i = 0; i < columns.count; i++) {
      if (columns.roles[i] == ROLES)
        continue;
      files[columns.roles[i]] = fields[i];
      if (!*fields[i])
        fault = FAULT_FIELDS;
      else if (target_is_stdout(fields[i]))
        fault = FAULT_PIPE;
    }
    list->rows[list->count++] = (Row){.files = {files[INPUT], files[FILTER], files[OUTPUT]},
                                      .line = list->csv.line,
                                      .fault = fault};
  }
}

/// False for what no output can replace. `final` holds the name.
static bool identify(const char *path, FileId *id, char final[PATH_MAX]) {
  struct stat status;
  *id = (FileId){0};
  if (stat(path, &status) == 0) {
    if (!S_ISREG(status.st_mode))
      return false;
  } else {
    char folder[PATH_MAX];
    if (!target_follow_links(path, final) ||
        stat(dirname(memcpy(folder, final, PATH_MAX)), &status))
      return false;
    id->name = basename(final);
  }
  id->device = status.st_dev;
  id->inode = status.st_ino;
  return true;
}

static int compare_files(const FileId *a, const FileId *b) {
  if (a->device != b->device)
    return a->device < b->device ? -1 : 1;
  if (a->inode != b->inode)
    return a->inode < b->inode ? -1 : 1;
  return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

static int compare_outputs(const void *first, const void *second) {
  const FileId *a = first, *b = second;
  const int order = compare_files(a, b);
  return order ? order : (a->row > b->row) - (a->row < b->row);
}

static int compare_with_output(const void *file, const void *output) {
  return compare_files(file, output);
}

static void blame(Row *row, RowFault fault, const Row *other) {
  RowFault none = FAULT_NONE;
  if (atomic_compare_exchange_strong(&row->fault, &none, fault))
    row->other_line = other ? other->line : 0;
}

/// Of the rows that name one output, the first keeps it.
static bool index_outputs(BatchList *list) {
  FileId *outputs = list->outputs = calloc(list->count, sizeof *outputs);
  for (Row *row = list->rows; outputs && row < list->rows + list->count; row++) {
    char final[PATH_MAX] = "";
    FileId id;
    if (row->fault || !identify(row->files.output, &id, final))
      continue;
    if (id.name && !(id.name = strdup(id.name)))
      return false;
    id.row = row;
    outputs[list->output_count++] = id;
  }
  if (!outputs)
    return false;
  qsort(outputs, list->output_count, sizeof *outputs, compare_outputs);
  size_t kept = 0;
  for (size_t i = 0; i < list->output_count; i++)
    if (kept && compare_files(&outputs[kept - 1], &outputs[i]) == 0) {
      blame(outputs[i].row, FAULT_SAME_OUTPUT, outputs[kept - 1].row);
      free(outputs[i].name);
    } else {
      outputs[kept++] = outputs[i];
    }
  list->output_count = kept;
  return true;
}

void batch_list_protect(const BatchList *list, const char *path, const Row *reader,
                        RowFault fault) {
  char final[PATH_MAX] = "";
  FileId id;
  const FileId *output = path && identify(path, &id, final)
                             ? bsearch(&id, list->outputs, list->output_count,
                                       sizeof *list->outputs, compare_with_output)
                             : NULL;
  // As without --batch, a file may be rendered in place.
  if (output && (output->row != reader || fault != FAULT_REPLACES_INPUT))
    blame(output->row, fault, reader);
}

bool batch_list_read(BatchList *list, const char *path, bool has_filter) {
  *list = (BatchList){.fields = has_filter ? ROLES - 1 : ROLES, .room = 1};
  PinfoldError why;
  if (!csv_open(&list->csv, path, &why))
    return FAILED("%s", why.message);
  for (const char *at = list->csv.text; (at = strchr(at, '\n')); at++)
    list->room++;
  Row *rows = mmap(NULL, list->room * sizeof *rows, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (rows == MAP_FAILED)
    return FAILED("%s: out of memory", list->csv.name);
  list->rows = rows;
  read_rows(list);
  if (!list->count)
    return FAILED("%s: has no rows", list->csv.name);
  if (!index_outputs(list))
    return FAILED("%s: out of memory", list->csv.name);
  batch_list_protect(list, path, NULL, FAULT_REPLACES_TABLE);
  for (const Row *row = rows; row < rows + list->count; row++) {
    batch_list_protect(list, row->files.filter, row, FAULT_REPLACES_FILTER);
    batch_list_protect(list, row->files.input, row, FAULT_REPLACES_INPUT);
  }
  return true;
}

bool batch_list_check(const BatchList *list, const Row *row) {
  const char *output = row->files.output;
  const size_t other = row->other_line;
  switch (atomic_load(&row->fault)) {
  case FAULT_NONE:
    break;
  case FAULT_FIELDS:
    return FAILED("%s", list->fields == ROLES
                            ? "a row names an input, an IR and an output"
                            : "with --ir, a row names only an input and an output");
  case FAULT_PIPE:
    return FAILED("a row cannot use standard input or output");
  case FAULT_SAME_OUTPUT:
    return FAILED("%s: is the output of line %zu already", output, other);
  case FAULT_REPLACES_INPUT:
    return FAILED("%s: the output would replace the input of line %zu", output, other);
  case FAULT_REPLACES_FILTER:
    return other ? FAILED("%s: the output would replace a file of the filter of line %zu", output,
                          other)
                 : FAILED("%s: the output would replace a file of the filter", output);
  case FAULT_REPLACES_TABLE:
    return FAILED("%s: the output would replace the list or the motion file", output);
  }
  return true;
}

void batch_list_clear(BatchList *list) {
  for (size_t i = 0; i < list->output_count; i++)
    free(list->outputs[i].name);
  free(list->outputs);
  if (list->rows)
    munmap(list->rows, list->room * sizeof *list->rows);
  free(list->csv.text);
}
