// SPDX-License-Identifier: ISC
#include "base/memory.h"

#include "base/error.h"
#include "base/numbers.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// What one version of control groups calls things.
typedef struct {
  const char *controller; ///< In /proc/self/cgroup.
  const char *mount, *limit, *usage;
  const char *caches[4]; ///< In memory.stat. NULL ends them.
} GroupNames;

static const GroupNames versions[] = {
    {.controller = "::",
     .mount = "/sys/fs/cgroup",
     .limit = "memory.max",
     .usage = "memory.current",
     .caches = {"active_file ", "inactive_file ", "slab_reclaimable "}},
    {.controller = ":memory:",
     .mount = "/sys/fs/cgroup/memory",
     .limit = "memory.limit_in_bytes",
     .usage = "memory.usage_in_bytes",
     .caches = {"total_active_file ", "total_inactive_file "}},
};

static FILE *open_in(const char *folder, const char *name) {
  char path[PATH_MAX];
  return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/// The number on the first line that starts with `key`; `otherwise` if there is none, or a word.
static uint64_t read_number(const char *folder, const char *name, const char *key,
                            uint64_t otherwise) {
  FILE *file = open_in(folder, name);
  if (!file)
    return otherwise;
  char line[128];
  bool found = false;
  while (!found && fgets(line, sizeof line, file))
    found = strncmp(line, key, strlen(key)) == 0;
  (void)fclose(file);
  if (!found)
    return otherwise;
  char *start = line + strlen(key), *end;
  const uint64_t number = strtoull(start, &end, 10);
  return end > start ? number : otherwise;
}

static uint64_t machine_bytes(const char *root, const char *key) {
  const uint64_t kilobytes = read_number(root, "proc/meminfo", key, UINT64_MAX);
  return kilobytes == UINT64_MAX ? UINT64_MAX : kilobytes * 1024;
}

static bool find_own_group(const char *root, const GroupNames *names, char folder[PATH_MAX]) {
  FILE *file = open_in(root, "proc/self/cgroup");
  if (!file)
    return false;
  char line[PATH_MAX];
  const char *group = NULL;
  while (!group && fgets(line, sizeof line, file)) {
    const char *controller = line + strcspn(line, ":");
    if (strncmp(controller, names->controller, strlen(names->controller)) == 0)
      group = controller + strlen(names->controller);
  }
  (void)fclose(file);
  return group && snprintf(folder, PATH_MAX, "%s%s%.*s", root, names->mount,
                           (int)strcspn(group, "\n"), group) < PATH_MAX;
}

static void narrow_to_group(MemoryRoom *room, const GroupNames *names, const char *folder) {
  const uint64_t limit = read_number(folder, names->limit, "", UINT64_MAX);
  if (limit == UINT64_MAX)
    return;
  uint64_t used = read_number(folder, names->usage, "", 0);
  for (const char *const *key = names->caches; *key; key++) {
    const uint64_t cached = read_number(folder, "memory.stat", *key, 0);
    used -= MIN(used, cached);
  }
  room->total = MIN(room->total, limit);
  room->available = MIN(room->available, limit - MIN(used, limit));
}

/// A container may have its own group mounted as the top one, so missing folders are passed over.
static void narrow_to_groups(MemoryRoom *room, const GroupNames *names, const char *root) {
  char folder[PATH_MAX];
  if (!find_own_group(root, names, folder))
    return;
  char *below_mount = folder + strlen(root) + strlen(names->mount);
  for (char *end = strchr(folder, '\0'); end; end = strrchr(below_mount, '/')) {
    *end = '\0';
    narrow_to_group(room, names, folder);
  }
}

MemoryRoom memory_room(const char *root) {
  MemoryRoom room = {machine_bytes(root, "MemTotal:"), machine_bytes(root, "MemAvailable:")};
  for (size_t v = 0; v < COUNT_OF(versions); v++)
    narrow_to_groups(&room, &versions[v], root);
  return room;
}

PinfoldStatus memory_check(uint64_t bytes, PinfoldError *why) {
  const uint64_t worth_asking = UINT64_C(64) << 20;
  const uint64_t available = bytes > worth_asking ? memory_room("").available : UINT64_MAX;
  if (bytes > available)
    return FAIL(why, PINFOLD_NO_MEMORY, "the filter needs %.0f MB of memory, and %.0f MB are free",
                (double)bytes / 1e6, (double)available / 1e6);
  return PINFOLD_OK;
}
