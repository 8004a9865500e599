// SPDX-License-Identifier: ISC
#include "walk.h"

#include "base/clock.h"
#include "text.h"

#include <pinfold/ir.h>

#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PART_NS (100 * NS_PER_MS)

static int may_be_folder(const struct dirent *entry) {
  // An archive from a Mac unpacks a shadow of each of its folders there.
  return entry->d_name[0] != '.' && entry->d_type != DT_REG &&
         strcmp(entry->d_name, "__MACOSX") != 0;
}

/// Natural order, in either case.
static int by_name(const struct dirent **a, const struct dirent **b) {
  char names[2][NAME_MAX + 1] = {{0}};
  for (int which = 0; which < 2; which++) {
    const char *name = (*(which ? b : a))->d_name;
    for (size_t i = 0; name[i]; i++)
      names[which][i] = ascii_lower(name[i]);
  }
  return strverscmp(names[0], names[1]);
}

static int by_text(const void *a, const void *b) {
  return strcmp(a, b);
}

static bool is_first_visit(Walk *walk, const char *folder) {
  char *real = realpath(folder, NULL);
  char *const *kept = real ? tsearch(real, &walk->visited, by_text) : NULL;
  if (kept && *kept == real)
    return true;
  free(real);
  return false;
}

static void add(Walk *walk, const char *path, bool is_folder) {
  Entry *entry = entries_add(&walk->found, path, is_folder);
  if (entry)
    entry_index(entry, walk->folder[1] ? strlen(walk->folder) + 1 : 1);
  if (is_folder)
    entries_add(&walk->queue, path, true);
  walk->total++;
}

/// Returns 0 or an errno.
static int read_folder(Walk *walk, const char *folder) {
  struct dirent **names = NULL;
  const int count = scandir(folder, &names, may_be_folder, by_name);
  if (count < 0)
    return errno;
  for (int i = 0; i < count; i++) {
    char path[PATH_MAX];
    struct stat target;
    if (text_join(path, sizeof path, folder, names[i]->d_name) &&
        (names[i]->d_type == DT_DIR || (!stat(path, &target) && S_ISDIR(target.st_mode))))
      add(walk, path, true);
    free(names[i]);
  }
  free(names);
  PinfoldFileList *files = NULL;
  if (pinfold_ir_neighbours(folder, &files, NULL))
    return ENOMEM;
  for (size_t i = 0; i < files->count; i++)
    add(walk, files->paths[i], false);
  pinfold_file_list_free(files);
  return 0;
}

bool walk_has_more(const Walk *walk) {
  return walk->next < walk->queue.count && walk->total < WALK_MOST_ENTRIES;
}

static void read_below(Task *task) {
  Walk *walk = (Walk *)task;
  for (const int64_t end = clock_now() + PART_NS; walk_has_more(walk) && clock_now() < end;) {
    const char *folder = walk->queue.at[walk->next++]->path;
    if (is_first_visit(walk, folder))
      read_folder(walk, folder);
  }
}

static void read_top(Task *task) {
  Walk *walk = (Walk *)task;
  char real[PATH_MAX];
  task->run = read_below;
  if (!realpath(walk->folder, real)) {
    walk->failure = errno;
    return;
  }
  char asked[PATH_MAX];
  memcpy(asked, walk->folder, sizeof asked);
  memcpy(walk->folder, real, strlen(real) + 1);
  is_first_visit(walk, real);
  walk->failure = read_folder(walk, real);
  if (walk->failure)
    memcpy(walk->folder, asked, sizeof asked);
}

static void destroy(Task *task) {
  Walk *walk = (Walk *)task;
  entries_clear(&walk->found);
  entries_clear(&walk->queue);
  tdestroy(walk->visited, free);
  free(walk);
}

Walk *walk_start(const char *folder) {
  Walk *walk = calloc(1, sizeof *walk);
  if (!walk)
    return NULL;
  walk->task.run = read_top;
  walk->task.destroy = destroy;
  snprintf(walk->folder, sizeof walk->folder, "%s", folder);
  if (task_start(&walk->task))
    return walk;
  destroy(&walk->task);
  return NULL;
}
