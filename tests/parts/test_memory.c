// SPDX-License-Identifier: ISC
// The memory there is, from made-up copies of /proc and /sys.
#include "base/memory.h"
#include "support/support.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MACHINE_TOTAL = 8000 * 1024, MACHINE_AVAILABLE = 6000 * 1024 };

static const char *root;

static void put(const char *name, const char *text) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", root, name);
  for (char *slash = path + strlen(root); (slash = strchr(slash, '/')); *slash++ = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  FILE *file = fopen(path, "we");
  assert_non_null(file);
  fputs(text, file);
  fclose(file);
}

static void start_machine(const char *name, const char *groups) {
  root = test_scratch(name);
  put("proc/meminfo", "MemTotal:    8000 kB\nMemFree:    100 kB\nMemAvailable:    6000 kB\n");
  put("proc/self/cgroup", groups);
}

static void assert_room(uint64_t total, uint64_t available) {
  const MemoryRoom room = memory_room(root);
  assert_int_equal(room.total, total);
  assert_int_equal(room.available, available);
}

static void groups_with_no_limit_leave_the_machines_memory(void **state) {
  (void)state;
  start_machine("desktop", "4:memory:/user\n0::/user\n");
  put("sys/fs/cgroup/user/memory.max", "max\n");
  put("sys/fs/cgroup/user/memory.current", "5000\n");
  put("sys/fs/cgroup/memory/user/memory.limit_in_bytes", "9223372036854771712\n");
  assert_room(MACHINE_TOTAL, MACHINE_AVAILABLE);
}

static void a_limit_counts_and_caches_are_free(void **state) {
  (void)state;
  start_machine("unit", "0::/audio.slice/pinfold.service\n");
  put("sys/fs/cgroup/audio.slice/pinfold.service/memory.max", "1000\n");
  put("sys/fs/cgroup/audio.slice/pinfold.service/memory.current", "900\n");
  put("sys/fs/cgroup/audio.slice/pinfold.service/memory.stat",
      "anon 300\nfile 570\nshmem 70\ninactive_file 400\nactive_file 100\nslab_reclaimable 30\n");
  assert_room(1000, 630);
  put("sys/fs/cgroup/audio.slice/memory.max", "5000\n");
  put("sys/fs/cgroup/audio.slice/memory.current", "4800\n");
  assert_room(1000, 200);
  put("sys/fs/cgroup/audio.slice/memory.current", "5001\n");
  assert_room(1000, 0);
}

static void a_container_sees_its_group_as_the_top_one(void **state) {
  (void)state;
  start_machine("container", "0::/\n");
  put("sys/fs/cgroup/memory.max", "2000\n");
  put("sys/fs/cgroup/memory.current", "500\n");
  assert_room(2000, 1500);
  start_machine("older-container", "5:cpu:/a::b\n4:memory:/containers/1\n0::/\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "2900\n");
  put("sys/fs/cgroup/memory/memory.stat",
      "inactive_file 1\nactive_file 2\ntotal_inactive_file 700\ntotal_active_file 200\n");
  assert_room(3000, 1000);
}

static void nothing_is_known_without_proc(void **state) {
  (void)state;
  root = test_scratch("bare");
  assert_room(UINT64_MAX, UINT64_MAX);
}

static void more_than_this_machine_has_is_refused(void **state) {
  (void)state;
  const uint64_t total = memory_room("").total;
  assert_in_range(total, 1, UINT64_C(1) << 50);
  PinfoldError why;
  assert_int_equal(memory_check(total + 1, &why), PINFOLD_NO_MEMORY);
  assert_non_null(strstr(why.message, "MB are free"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(groups_with_no_limit_leave_the_machines_memory),
      cmocka_unit_test(a_limit_counts_and_caches_are_free),
      cmocka_unit_test(a_container_sees_its_group_as_the_top_one),
      cmocka_unit_test(nothing_is_known_without_proc),
      cmocka_unit_test(more_than_this_machine_has_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
