// SPDX-License-Identifier: ISC
// The rows go to worker processes, so that not even a crash on one file stops the others.
#include "batch.h"

#include "base/ascii.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "batch_list.h"
#include "common/console.h"

#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  pid_t id;
  _Atomic(const Row *) row; ///< The one that it works on.
} Worker;

/// In memory that the workers share.
typedef struct {
  atomic_size_t taken, ended, rendered;
  Worker workers[MOST_JOBS];
} Progress;

typedef struct {
  BatchList list;
  const RenderFlags *flags;
  uint32_t jobs;
  bool surveys; ///< This pass only finds out which files the filters read.
  Progress *progress;
  sigset_t signals;
} Batch;

/// Whether reading it may read other files, or others than its name says.
static bool may_name_others(const char *path) {
  static const char *const plain[] = {".wav", ".flac", ".aif", ".aiff", ".caf", ".irs", ".sofa"};
  const char *extension = strrchr(path, '.');
  for (size_t i = 0; extension && i < COUNT_OF(plain); i++)
    if (ascii_equal(extension, plain[i]))
      return strchr(path, '$');
  return true;
}

/// Protects the files that the flags name. Gives whether one of them may name others.
static bool protect_flags(const Batch *batch) {
  const Options *options = &batch->flags->options;
  const struct {
    const char *const *names;
    size_t count;
  } lists[] = {{options->ir.files, options->ir.file_count},
               {options->ir.then, options->ir.then_count},
               {options->blend.files + 1, options->blend.last}};
  bool any = false;
  for (size_t l = 0; l < COUNT_OF(lists); l++)
    for (size_t i = 0; i < lists[l].count; i++) {
      batch_list_protect(&batch->list, lists[l].names[i], NULL, FAULT_REPLACES_FILTER);
      any |= may_name_others(lists[l].names[i]);
    }
  batch_list_protect(&batch->list, batch->flags->motion_path, NULL, FAULT_REPLACES_TABLE);
  return any;
}

static void survey(const Batch *batch, const Row *row, Rendering *rendering) {
  const Loaded *loaded = rendering_load(rendering, &row->files);
  for (uint32_t l = 0; loaded && l < PINFOLD_LAYERS; l++) {
    const PinfoldIr *ir = loaded->blended.layers[l];
    for (size_t i = 0; ir && i < ir->file_count; i++)
      batch_list_protect(&batch->list, ir->files[i].path, row, FAULT_REPLACES_FILTER);
  }
}

static void begin_row(const Batch *batch, const Row *row) {
  console_begin_part(batch->list.csv.name, row->line, batch->surveys);
}

static _Noreturn void work(const Batch *batch, Worker *worker, pid_t parent) {
  sigprocmask(SIG_SETMASK, &batch->signals, NULL);
  (void)signal(SIGTERM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  // Each file would give its memory back to the system, and the next would fault it in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  Progress *progress = batch->progress;
  const bool surveys_all = batch->surveys && protect_flags(batch);
  Rendering *rendering = rendering_new(batch->flags);
  for (size_t i; rendering && getppid() == parent && (i = progress->taken++) < batch->list.count;
       progress->ended++) {
    const Row *row = &batch->list.rows[i];
    worker->row = row;
    begin_row(batch, row);
    if (!batch->surveys)
      progress->rendered +=
          batch_list_check(&batch->list, row) && rendering_run(rendering, &row->files);
    else if (row->fault != FAULT_FIELDS && row->fault != FAULT_PIPE &&
             (surveys_all || (row->files.filter && may_name_others(row->files.filter))))
      survey(batch, row, rendering);
    worker->row = NULL;
  }
  rendering_free(rendering);
  exit(EXIT_SUCCESS);
}

static bool start_worker(const Batch *batch, Worker *worker) {
  worker->row = NULL;
  const pid_t parent = getpid(), id = fork();
  if (id == 0)
    work(batch, worker, parent);
  worker->id = id;
  return id > 0;
}

/// Whether another has taken its place.
static bool replace_worker(const Batch *batch, pid_t id, int status) {
  Worker *worker = batch->progress->workers;
  while (worker < batch->progress->workers + batch->jobs - 1 && worker->id != id)
    worker++;
  const Row *row = worker->row;
  if (!row)
    return false;
  batch->progress->ended++;
  if (!batch->surveys)
    console_say("%s:%zu: %s: not rendered: %s", batch->list.csv.name, row->line, row->files.input,
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the job ended early");
  return start_worker(batch, worker);
}

static void show_progress(const Batch *batch, int64_t start) {
  const size_t ended = batch->progress->ended, count = batch->list.count;
  const double seconds = (double)(clock_now() - start) / NS_PER_S;
  char line[128];
  (void)snprintf(line, sizeof line, "%3zu%%  %zu of %zu files %s, %.0f s left", 100 * ended / count,
                 ended, count, batch->surveys ? "checked" : "done",
                 seconds * (double)(count - ended) / (double)MAX(ended, 1));
  console_status(line);
}

static bool run_pass(Batch *batch, bool surveys) {
  batch->surveys = surveys;
  memset(batch->progress, 0, sizeof *batch->progress);
  sigset_t child;
  sigemptyset(&child);
  sigaddset(&child, SIGCHLD);
  (void)signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &child, &batch->signals);
  uint32_t running = 0;
  while (running < batch->jobs && start_worker(batch, &batch->progress->workers[running]))
    running++;
  const bool good = running || FAILED("cannot start a job: %s", strerror(errno));
  for (const int64_t start = clock_now(); running;) {
    int status;
    const pid_t id = waitpid(-1, &status, WNOHANG);
    const struct timespec pause = clock_timespec(NS_PER_S / 10);
    if (id < 0 || (id > 0 && !replace_worker(batch, id, status)))
      running--;
    else if (id == 0 && sigtimedwait(&child, NULL, &pause) < 0 && !batch->flags->quiet)
      show_progress(batch, start);
  }
  sigprocmask(SIG_SETMASK, &batch->signals, NULL);
  console_status("");
  return good;
}

static bool needs_survey(const Batch *batch) {
  bool any = protect_flags(batch);
  for (const Row *row = batch->list.rows; row < batch->list.rows + batch->list.count; row++)
    any |= row->files.filter && may_name_others(row->files.filter);
  return any;
}

static uint32_t core_count(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : MOST_JOBS;
}

static bool run_passes(Batch *batch) {
  if ((needs_survey(batch) && !run_pass(batch, true)) || !run_pass(batch, false))
    return false;
  const size_t count = batch->list.count, failed = count - batch->progress->rendered;
  return !failed || FAILED("%s: %zu of %zu rows failed", batch->list.csv.name, failed, count);
}

bool batch_run(const char *list, const RenderFlags *flags, uint32_t jobs) {
  Batch batch = {.flags = flags};
  batch.progress =
      mmap(NULL, sizeof *batch.progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (batch.progress == MAP_FAILED)
    return FAILED("out of memory");
  bool good = batch_list_read(&batch.list, list, flags->options.ir.file_count);
  batch.jobs = (uint32_t)MIN(jobs ? jobs : MIN(core_count(), MOST_JOBS), batch.list.count);
  good = good && run_passes(&batch);
  batch_list_clear(&batch.list);
  munmap(batch.progress, sizeof *batch.progress);
  return good;
}
