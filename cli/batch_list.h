// SPDX-License-Identifier: ISC
// The rows of a batch, and which of them would overwrite what others need. [main thread]
#ifndef PINFOLD_CLI_BATCH_LIST_H
#define PINFOLD_CLI_BATCH_LIST_H

#include "csv.h"
#include "rendering.h"

#include <stdatomic.h>
#include <sys/types.h>

typedef enum {
  FAULT_NONE,
  FAULT_FIELDS,
  FAULT_PIPE,
  FAULT_SAME_OUTPUT, ///< This and the next two name another line.
  FAULT_REPLACES_INPUT,
  FAULT_REPLACES_FILTER,
  FAULT_REPLACES_TABLE,
} RowFault;

typedef struct {
  RenderFiles files;
  size_t line;
  _Atomic RowFault fault;
  atomic_size_t other_line;
} Row;

/// A file, or a name in a folder where there is none yet.
typedef struct {
  dev_t device;
  ino_t inode;
  char *name;
  Row *row; ///< Whose output it is.
} FileId;

typedef struct {
  Csv csv;
  Row *rows; ///< Shared with child processes.
  size_t count, room, fields;
  FileId *outputs; ///< Sorted.
  size_t output_count;
} BatchList;

/// With `has_filter`, the rows name none. Clear it, also after a failure.
bool batch_list_read(BatchList *list, const char *path, bool has_filter);

/// Gives `fault` to the rows that would write `path`, which `reader` needs. That may be NULL.
void batch_list_protect(const BatchList *list, const char *path, const Row *reader, RowFault fault);

/// Reports a row's fault, if it has one.
bool batch_list_check(const BatchList *list, const Row *row);

void batch_list_clear(BatchList *list);

#endif
