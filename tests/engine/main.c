// SPDX-License-Identifier: ISC
// test-engine: turns its arguments into a list of jobs.
#include "engine/runner.h"

#include "support/require.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: test-engine [OPTION]... BACKEND[:TIMING]...\n"
    "  BACKEND          cpu, resident or cufft; without a TIMING, in each that it has\n"
    "  --only PATTERN   cases whose name matches, such as 'swap/*' or '@(swap|exact)/*'\n"
    "  --small          the light cases, at a small size\n"
    "  --brief          each case in only one of its back ends and timings, in turn\n"
    "  --quiet          list only the cases that fail\n"
    "  --fake MODULE    use the fake GPU module\n"
    "  --seed N         other random cases\n"
    "  --rounds N       how often the cases that repeat do so\n"
    "  --timeout-ms N   how long the engine waits for an executor\n"
    "  --patience S     end a case after S seconds without progress (120);\n"
    "                   0 runs all cases in one process, for a debugger";

enum { MOST_JOBS = 4096 };

Suite suite = {.seed = 1};

static const char *pattern = "*";
static Job jobs[MOST_JOBS];
static size_t job_count;

static bool is_wanted(const Case *test, PinfoldBackend backend) {
  const bool gpu = backend != PINFOLD_BACKEND_CPU;
  const unsigned unmet = (gpu ? CASE_CPU : CASE_GPU) |
                         (gpu && !suite.fake_path ? 0 : CASE_REAL_GPU) |
                         (gpu && suite.fake_path ? 0 : CASE_FAKE_GPU) |
                         (strcmp(pattern, test->name) == 0 ? 0 : CASE_BY_NAME);
  return !(test->flags & unmet) && (!suite.small || (test->flags & CASE_SMALL)) &&
         fnmatch(pattern, test->name, FNM_EXTMATCH) == 0;
}

static void add_jobs(PinfoldBackend backend, PinfoldTiming timing, unsigned without) {
  for (size_t t = 0; case_tables[t]; ++t) {
    for (const Case *test = case_tables[t]; test->name; ++test) {
      if (job_count == MOST_JOBS) {
        test_die("too many cases");
      }
      if (is_wanted(test, backend) && !(test->flags & without)) {
        jobs[job_count++] = (Job){test, backend, timing};
      }
    }
  }
}

static void keep_each_case_once(void) {
  static Job all[MOST_JOBS];
  const size_t count = job_count;
  memcpy(all, jobs, count * sizeof *all);
  job_count = 0;
  for (size_t j = 0; j < count; ++j) {
    size_t earlier = 0;
    size_t copies = 0;
    size_t first = j;
    for (size_t k = 0; k < count; ++k) {
      copies += all[k].test == all[j].test;
      earlier += all[k].test == all[j].test && k < j;
      first = all[k].test == all[j].test && k < first ? k : first;
    }
    if (earlier == (first + suite.seed) % copies || (all[j].test->flags & CASE_EVERYWHERE)) {
      jobs[job_count++] = all[j];
    }
  }
}

static void add_target(char *target) {
  PinfoldBackend backend = PINFOLD_BACKEND_AUTO;
  PinfoldTiming timing = PINFOLD_TIMING_AUTO;
  PinfoldError why;
  if (pinfold_backend_parse(strsep(&target, ":"), &backend, &why) ||
      (target && pinfold_timing_parse(target, &timing, &why))) {
    test_die("%s", why.message);
  }
  if (target) {
    add_jobs(backend, timing, 0);
    return;
  }
  add_jobs(backend, backend == PINFOLD_BACKEND_CPU ? PINFOLD_TIMING_AUTO : PINFOLD_TIMING_DIRECT,
           0);
  if (backend != PINFOLD_BACKEND_CPU) {
    add_jobs(backend, PINFOLD_TIMING_HYBRID, CASE_ONCE);
  }
  add_jobs(backend, PINFOLD_TIMING_PIPELINED, CASE_ONCE);
}

static uint32_t number(const char *text) {
  char *end = NULL;
  const unsigned long value = strtoul(text, &end, 10);
  if (end == text || *end || value > UINT32_MAX) {
    test_die("%s", usage);
  }
  return (uint32_t)value;
}

int main(int argc, char **argv) {
  static const struct option flags[] = {
      {"only", required_argument, NULL, 'o'},     {"small", no_argument, NULL, 'm'},
      {"fake", required_argument, NULL, 'f'},     {"seed", required_argument, NULL, 's'},
      {"rounds", required_argument, NULL, 'r'},   {"timeout-ms", required_argument, NULL, 't'},
      {"patience", required_argument, NULL, 'p'}, {"brief", no_argument, NULL, 'b'},
      {"quiet", no_argument, NULL, 'q'},          {0},
  };
  double patience = 120;
  bool is_brief = false;
  for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
    switch (flag) {
    case 'o':
      pattern = optarg;
      break;
    case 'm':
      suite.small = true;
      break;
    case 'b':
      is_brief = true;
      break;
    case 'q':
      suite.quiet = true;
      break;
    case 'f':
      suite.fake_path = optarg;
      setenv("PINFOLD_GPU_MODULE", optarg, 1);
      break;
    case 's':
      suite.seed = number(optarg);
      break;
    case 'r':
      suite.rounds = number(optarg);
      break;
    case 't':
      suite.settings.timeout_ms = number(optarg);
      break;
    case 'p':
      patience = number(optarg);
      break;
    default:
      test_die("%s", usage);
    }
  }
  for (int i = optind; i < argc; ++i) {
    add_target(argv[i]);
  }
  if (is_brief) {
    keep_each_case_once();
  }
  if (!job_count) {
    test_die("no case matches\n%s", usage);
  }
  unsetenv("PINFOLD_LATE");
  return run_jobs(jobs, job_count, patience);
}
