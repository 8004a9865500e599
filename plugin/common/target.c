// SPDX-License-Identifier: ISC
#include "common/target.h"

#include "common/console.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, 0};
static char temporary[PATH_MAX + 32];
static volatile sig_atomic_t temporary_exists;

static void remove_and_die(int number) {
  if (temporary_exists)
    unlink(temporary);
  (void)raise(number); // The handler was reset, so the parent sees how we died.
}

static void catch_fatal_signals(sigset_t *caught) {
  const struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = (int)SA_RESETHAND};
  sigemptyset(caught);
  for (const int *number = fatal_signals; *number; number++) {
    struct sigaction old;
    if (sigaction(*number, NULL, &old) == 0 && old.sa_handler != SIG_IGN) // As under nohup.
      sigaction(*number, &action, NULL);
    sigaddset(caught, *number);
  }
}

static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash - path + 1) : 0;
}

bool target_follow_links(const char *path, char final[PATH_MAX]) {
  int length = snprintf(final, PATH_MAX, "%s", path);
  for (int hops = 0; hops < MAX_LINKS && length < PATH_MAX; hops++) {
    char link[PATH_MAX];
    const ssize_t size = readlink(final, link, sizeof link);
    if (size <= 0)
      return true;
    const int kept = link[0] == '/' ? 0 : folder_length(final);
    length = kept + snprintf(final + kept, (size_t)(PATH_MAX - kept), "%.*s", (int)size, link);
  }
  errno = length < PATH_MAX ? ELOOP : ENAMETOOLONG;
  return false;
}

static mode_t usual_mode(void) {
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

static int open_temporary(const char *final, const struct stat *old) {
  (void)snprintf(temporary, sizeof temporary, "%.*s.pinfold-XXXXXX", folder_length(final), final);
  sigset_t caught, before;
  catch_fatal_signals(&caught);
  pthread_sigmask(SIG_BLOCK, &caught, &before);
  const int descriptor = mkostemp(temporary, O_CLOEXEC);
  temporary_exists = descriptor >= 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (descriptor < 0)
    return -1;
  // Not every file system has owners and modes, and not every user may set them.
  if (old)
    (void)!fchown(descriptor, old->st_uid, old->st_gid);
  (void)fchmod(descriptor, old ? old->st_mode & ACCESSPERMS : usual_mode());
  return descriptor;
}

static int open_path(Target *target, const char *path) {
  struct stat old;
  const bool exists = stat(path, &old) == 0;
  if (!exists && (errno != ENOENT || !*path))
    return -1;
  target->is_stream = exists && !S_ISREG(old.st_mode);
  if (target->is_stream)
    return open(path, O_WRONLY | O_CLOEXEC);
  if ((exists && access(path, W_OK) != 0) || !target_follow_links(path, target->final))
    return -1;
  return open_temporary(target->final, exists ? &old : NULL);
}

bool target_is_stdout(const char *path) {
  return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

bool target_replaces(const char *path, const char *other) {
  struct stat own, others;
  return !target_is_stdout(path) && stat(path, &own) == 0 && S_ISREG(own.st_mode) &&
         stat(other, &others) == 0 && own.st_dev == others.st_dev && own.st_ino == others.st_ino;
}

bool target_open(Target *target, const char *path) {
  (void)signal(SIGXFSZ, SIG_IGN); // A size limit becomes an ordinary write error.
  if (target_is_stdout(path)) {
    *target = (Target){.name = "standard output", .is_stream = true};
    target->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else {
    *target = (Target){.name = path};
    target->descriptor = open_path(target, path);
  }
  return target->descriptor >= 0 || FAILED("%s: %s", target->name, strerror(errno));
}

bool target_close(Target *target, bool keep) {
  // A network file system may report a full disk only now.
  if (close(target->descriptor) != 0 && keep)
    keep = FAILED("%s: %s", target->name, strerror(errno));
  if (target->is_stream)
    return keep;
  if (keep && rename(temporary, target->final) != 0)
    keep = FAILED("%s: %s", target->name, strerror(errno));
  if (!keep)
    unlink(temporary);
  temporary_exists = false;
  return keep;
}

bool target_save(const char *path, void (*write_to)(FILE *to, const void *content),
                 const void *content) {
  Target target;
  if (!target_open(&target, path))
    return false;
  FILE *file = fdopen(dup(target.descriptor), "w");
  bool written = file != NULL;
  if (file) {
    write_to(file, content);
    written = !ferror(file);
    written &= fclose(file) == 0;
  }
  return target_close(&target, written || FAILED("%s: %s", target.name, strerror(errno)));
}
