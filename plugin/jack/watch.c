// SPDX-License-Identifier: ISC
// Two things change a file. Its path may come to lead elsewhere, by any link or folder on the way,
// which only looking it up again shows. Or it is written, and inotify on its folder tells when the
// writer has finished.
#include "watch.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define REMOVED (IN_DELETE | IN_MOVED_FROM)
#define EVENTS (IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | REMOVED | IN_EXCL_UNLINK)

enum {
  LOOKUPS_PER_TICK = 512,
  TICKS_TO_RETRY = 5,
  /// For each tick that a failing load takes, so that retries use little of a core.
  TICKS_OF_REST = 10,
  MOST_TICKS_TO_RETRY = 300,
};

bool watch_open(Watch *watch) {
  *watch = (Watch){.descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  return watch->descriptor >= 0;
}

static void free_files(Watched *files, size_t count) {
  for (size_t i = 0; i < count; i++) {
    free(files[i].path);
    free(files[i].real);
  }
  free(files);
}

void watch_close(Watch *watch) {
  if (watch->descriptor >= 0)
    close(watch->descriptor);
  free_files(watch->files, watch->count);
}

/// True if the path leads to another file than before.
static bool look_up(const Watch *watch, Watched *file) {
  struct stat now;
  if (!file->path || stat(file->path, &now) != 0)
    return false;
  const bool other = now.st_dev != file->device || now.st_ino != file->inode;
  char *real = other || file->handle < 0 ? realpath(file->path, NULL) : NULL;
  if (!real)
    return false;
  char *name = basename(real);
  const char initial = *name;
  *name = '\0';
  const int handle = inotify_add_watch(watch->descriptor, real, EVENTS);
  *name = initial;
  file->writing &= handle == file->handle && file->real && strcmp(real, file->real) == 0;
  free(file->real);
  *file = (Watched){file->path, now.st_dev, now.st_ino, real, handle, file->writing};
  return other;
}

/// Counts through the layers' files, and those that they name. NULL past the last.
static const char *path_at(const PinfoldReport *report, size_t index) {
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    const PinfoldLayerReport *layer = report->layers[l];
    if (index < layer->file_count)
      return layer->files[index];
    index -= layer->file_count;
    if (index < layer->linked_count)
      return layer->linked[index].path;
    index -= layer->linked_count;
  }
  return NULL;
}

void watch_follow(Watch *watch, const PinfoldReport *report) {
  size_t count = 0;
  while (path_at(report, count))
    count++;
  Watched *files = watch->descriptor >= 0 ? calloc(count + 1, sizeof *files) : NULL;
  if (!files)
    return;
  for (size_t i = 0; i < count; i++) {
    const char *path = path_at(report, i);
    Watched *old = i < watch->count ? &watch->files[i] : NULL;
    // What is known of it stays, as it may have changed during the load.
    if (old && old->path && strcmp(old->path, path) == 0) {
      files[i] = *old;
      *old = (Watched){0};
    } else {
      files[i] = (Watched){.path = strdup(path), .handle = -1};
      look_up(watch, &files[i]);
    }
  }
  free_files(watch->files, watch->count);
  watch->files = files;
  watch->count = count;
  watch->failed = report->status;
  watch->ticks_to_retry = report->status ? MAX(watch->ticks_to_retry, TICKS_TO_RETRY) : 0;
}

/// A new link is complete as it is; a new plain file is about to be written.
static bool starts_writing(const Watched *file, uint32_t mask) {
  if (!(mask & IN_CREATE))
    return mask & IN_MODIFY;
  struct stat status;
  return lstat(file->real, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1 &&
         status.st_size == 0;
}

static void note_change(Watch *watch) {
  watch->changed = true;
  watch->quiet = false;
}

static void handle(Watch *watch, const struct inotify_event *event) {
  const bool overflow = event->mask & IN_Q_OVERFLOW;
  for (Watched *file = watch->files; file < watch->files + watch->count; file++) {
    if (overflow || (file->handle == event->wd && (event->mask & IN_IGNORED))) {
      // The next look-up takes it for new: a file made in its place may get the same inode.
      *file = (Watched){.path = file->path, .real = file->real, .handle = -1};
    } else if (file->handle == event->wd && event->len &&
               strcmp(basename(file->real), event->name) == 0) {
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
  for (size_t i = 0; i < MIN(watch->count, LOOKUPS_PER_TICK); i++)
    if (look_up(watch, &watch->files[watch->next++ % watch->count]))
      note_change(watch);
  bool writing = false;
  for (size_t i = 0; i < watch->count; i++)
    writing |= watch->files[i].writing;
  const bool due = watch->changed && watch->quiet && !writing;
  watch->changed &= !due;
  watch->quiet = true;
  return due;
}

bool watch_retry_due(Watch *watch, bool loading) {
  if (!watch->failed || watch->changed)
    return false;
  if (loading)
    watch->ticks_to_retry = MIN(watch->ticks_to_retry + TICKS_OF_REST, MOST_TICKS_TO_RETRY);
  return !loading && watch->ticks_to_retry > 0 && --watch->ticks_to_retry == 0;
}
