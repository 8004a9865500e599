// SPDX-License-Identifier: ISC
#include "user_lists.h"

#include "path_file.h"
#include "task.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define READ_EVERY_SECONDS 2.0

typedef struct ListsVisit {
  Task task;
  char files[LIST_COUNT][PATH_MAX];
  Entries paths[LIST_COUNT], changes[LIST_COUNT][2];
  bool writes;
  PinfoldError trouble;
} ListsVisit;

static void note_failure(ListsVisit *visit, UserList list, const char *deed, int failure) {
  char cause[128];
  if (failure && !*visit->trouble.message)
    snprintf(visit->trouble.message, sizeof visit->trouble.message, "%.300s cannot be %s: %s",
             visit->files[list], deed, strerror_r(failure, cause, sizeof cause));
}

static void run(Task *task) {
  ListsVisit *visit = (ListsVisit *)task;
  for (UserList list = 0; list < LIST_COUNT; list++) {
    const size_t most = list == LIST_RECENT ? MOST_RECENT_FILES : 0;
    for (int wanted = 0; wanted < 2; wanted++) {
      const Entries *changes = &visit->changes[list][wanted];
      for (size_t i = 0; i < changes->count; i++)
        note_failure(visit, list, "changed",
                     path_file_change(visit->files[list], changes->at[i]->path, wanted, most));
    }
    note_failure(visit, list, "read", path_file_read(visit->files[list], &visit->paths[list]));
  }
}

static void clear(Entries paths[LIST_COUNT], Entries changes[LIST_COUNT][2]) {
  for (UserList list = 0; list < LIST_COUNT; list++) {
    entries_clear(&paths[list]);
    entries_clear(&changes[list][0]);
    entries_clear(&changes[list][1]);
  }
}

static void destroy(Task *task) {
  ListsVisit *visit = (ListsVisit *)task;
  clear(visit->paths, visit->changes);
  free(visit);
}

static bool has_changes(const UserLists *lists) {
  size_t count = 0;
  for (UserList list = 0; list < LIST_COUNT; list++)
    count += lists->changes[list][0].count + lists->changes[list][1].count;
  return count > 0;
}

static ListsVisit *start_visit(UserLists *lists) {
  static const char *const names[LIST_COUNT] = {"favourites", "recent", "bookmarks"};
  const char *config = secure_getenv("XDG_CONFIG_HOME"), *home = secure_getenv("HOME");
  const bool given = config && *config == '/';
  ListsVisit *visit = given || (home && *home) ? calloc(1, sizeof *visit) : NULL;
  if (!visit)
    return NULL;
  visit->task.run = run;
  visit->task.destroy = destroy;
  visit->writes = has_changes(lists);
  for (UserList list = 0; list < LIST_COUNT; list++)
    snprintf(visit->files[list], PATH_MAX, "%s%s/pinfold/%s.txt", given ? config : home,
             given ? "" : "/.config", names[list]);
  memcpy(visit->changes, lists->changes, sizeof lists->changes);
  if (!task_start(&visit->task)) {
    free(visit);
    return NULL;
  }
  memset(lists->changes, 0, sizeof lists->changes);
  return visit;
}

void user_lists_close(UserLists *lists) {
  task_close((Task *)lists->visit);
  task_close((Task *)(has_changes(lists) ? start_visit(lists) : NULL));
  clear(lists->paths, lists->changes);
}

bool user_lists_has(const UserLists *lists, UserList list, const char *path) {
  for (size_t i = 0; i < lists->paths[list].count; i++)
    if (!strcmp(lists->paths[list].at[i]->path, path))
      return true;
  return false;
}

void user_lists_set(UserLists *lists, UserList list, const char *path, bool wanted) {
  entries_add(&lists->changes[list][wanted], path, false);
}

static bool same_paths(const Entries *a, const Entries *b) {
  bool same = a->count == b->count;
  for (size_t i = 0; same && i < a->count; i++)
    same = !strcmp(a->at[i]->path, b->at[i]->path);
  return same;
}

static bool collect(UserLists *lists) {
  ListsVisit *visit = lists->visit;
  bool news = visit->writes || *visit->trouble.message;
  // Why a change failed stays in sight until the next one.
  if (news)
    lists->trouble = visit->trouble;
  for (UserList list = 0; list < LIST_COUNT; list++) {
    const Entries before = lists->paths[list];
    news |= !same_paths(&before, &visit->paths[list]);
    lists->paths[list] = visit->paths[list];
    visit->paths[list] = before;
  }
  task_drop(&visit->task);
  lists->visit = NULL;
  return news;
}

bool user_lists_tick(UserLists *lists, double now) {
  const bool news = lists->visit && task_finish(&lists->visit->task) && collect(lists);
  if (!lists->visit && (has_changes(lists) || now >= lists->read_at)) {
    lists->visit = start_visit(lists);
    lists->read_at = now + READ_EVERY_SECONDS;
  }
  return news;
}
