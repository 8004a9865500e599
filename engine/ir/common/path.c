// SPDX-License-Identifier: ISC
#include "ir/common/path.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void path_format(Path *path, const char *format, ...) {
  Path built; // Apart, so that an argument may be the path that it replaces.
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(built.text, sizeof built.text, format, arguments);
  va_end(arguments);
  const size_t kept = length > 0 && length < PATH_MAX ? (size_t)length : 0;
  memcpy(path->text, built.text, kept);
  path->text[kept] = '\0';
}

void path_join(Path *path, const char *folder, const char *name) {
  if (name[0] == '/' || !folder[0])
    path_format(path, "%s", name);
  else
    path_format(path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

void path_absolute(Path *path, const char *name) {
  Path working;
  path_join(path, getcwd(working.text, sizeof working.text) ? working.text : "", name);
}

void path_folder(Path *path, const char *file) {
  path_format(path, "%.*s", (int)(path_base(file) - file), file);
}

const char *path_base(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
  const char *dot = strrchr(path_base(path), '.');
  return dot ? dot : path + strlen(path);
}

bool path_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}
