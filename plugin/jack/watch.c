// SPDX-License-Identifier: ISC
// Folders are watched, not files: many programs save under another name and rename.
#include "watch.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define FINISHED (IN_CLOSE_WRITE | IN_MOVED_TO)
#define REMOVED (IN_DELETE | IN_MOVED_FROM)
#define FOLDER_GONE (IN_IGNORED | IN_MOVE_SELF)
#define EVENTS (IN_CREATE | IN_MODIFY | FINISHED | REMOVED | IN_MOVE_SELF | IN_EXCL_UNLINK)

bool watch_open(Watch *watch) {
  *watch = (Watch){.descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  return watch->descriptor >= 0;
}

static void free_files(Watched *files, size_t count) {
  for (size_t i = 0; i < count; i++)
    free(files[i].folder);
  free(files);
}

void watch_close(Watch *watch) {
  if (watch->descriptor >= 0)
    close(watch->descriptor);
  free_files(watch->files, watch->count);
}

static void arm(const Watch *watch, Watched *file) {
  file->handle = inotify_add_watch(watch->descriptor, *file->folder ? file->folder : "/", EVENTS);
}

static void add_path(Watch *watch, const char *path) {
  Watched *file = &watch->files[watch->count];
  if (asprintf(&file->folder, "%s%s", strchr(path, '/') ? "" : "./", path) < 0)
    return;
  char *slash = strrchr(file->folder, '/');
  *slash = '\0';
  file->name = slash + 1;
  arm(watch, file);
  watch->count++;
}

/// A link changes when it is replaced, and when what it leads to is.
static void add_file(Watch *watch, const char *path) {
  add_path(watch, path);
  char *real = realpath(path, NULL);
  if (real && strcmp(real, path) != 0)
    add_path(watch, real);
  free(real);
}

static bool is_file(const Watched *file, int handle, const char *name) {
  return file->handle == handle && strcmp(file->name, name) == 0;
}

void watch_follow(Watch *watch, const PinfoldReport *report) {
  if (watch->descriptor < 0)
    return;
  (void)snprintf(watch->error.message, sizeof watch->error.message, "%s", report->error);
  Watched *files = calloc(2 * (report->file_count + report->linked_count) + 1, sizeof *files);
  if (!files)
    return;
  Watched *old = watch->files;
  const size_t old_count = watch->count;
  watch->files = files;
  watch->count = 0;
  for (size_t i = 0; i < report->file_count; i++)
    add_file(watch, report->files[i]);
  for (size_t i = 0; i < report->linked_count; i++)
    add_file(watch, report->linked[i].path);
  for (size_t i = 0; i < old_count; i++)
    for (size_t j = 0; old[i].writing && j < watch->count; j++)
      files[j].writing |= is_file(&files[j], old[i].handle, old[i].name);
  free_files(old, old_count);
}

/// A new link is complete as it is; a new plain file is about to be written.
static bool starts_writing(const Watched *file, uint32_t mask) {
  if (!(mask & IN_CREATE))
    return mask & IN_MODIFY;
  char *path = NULL;
  if (asprintf(&path, "%s/%s", file->folder, file->name) < 0)
    return false;
  struct stat status;
  const bool plain = lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1;
  free(path);
  return plain && status.st_size == 0;
}

static void note_change(Watch *watch) {
  watch->changed = true;
  watch->quiet = false;
}

static void handle(Watch *watch, const struct inotify_event *event) {
  const char *name = event->len ? event->name : "";
  const bool overflow = event->mask & IN_Q_OVERFLOW;
  if (overflow || ((event->mask & FINISHED) && strstr(watch->error.message, name)))
    note_change(watch);
  for (Watched *file = watch->files; file < watch->files + watch->count; file++) {
    if (overflow || (file->handle == event->wd && (event->mask & FOLDER_GONE))) {
      file->handle = -1;
      file->writing = false;
    } else if (is_file(file, event->wd, name)) {
      file->writing = starts_writing(file, event->mask);
      if (!(event->mask & REMOVED))
        note_change(watch);
    }
  }
}

void watch_read(Watch *watch) {
  alignas(struct inotify_event) char buffer[4096];
  const ssize_t size = read(watch->descriptor, buffer, sizeof buffer);
  for (ssize_t at = 0; at < size;) {
    const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
    handle(watch, event);
    at += (ssize_t)(sizeof *event + event->len);
  }
}

bool watch_due(Watch *watch) {
  bool writing = false;
  for (Watched *file = watch->files; file < watch->files + watch->count; file++) {
    if (file->handle < 0) {
      arm(watch, file);
      if (file->handle >= 0)
        note_change(watch);
    }
    writing |= file->writing;
  }
  const bool due = watch->changed && watch->quiet && !writing;
  watch->changed &= !due;
  watch->quiet = true;
  return due;
}
