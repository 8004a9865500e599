// SPDX-License-Identifier: ISC
#include "ir/configs/circuit_files.h"

#include "base/numbers.h"
#include "ir/common/text.h"

#include <dirent.h>
#include <stdlib.h>

/// Follows a relative name as Windows does, in any letter case.
static bool find_in(const char *folder, const char *name, Path *path) {
  path_join(path, folder, name);
  if (path_is_file(path->text))
    return true;
  Path parts, next;
  path_format(&parts, "%s", name);
  path_format(path, "%s", folder);
  for (char *rest = parts.text, *part; (part = strsep(&rest, "/"));) {
    path_join(&next, path->text, part);
    struct stat status;
    DIR *entries = stat(next.text, &status) ? opendir(path->text[0] ? path->text : ".") : NULL;
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
      if (ascii_equal(entry->d_name, part))
        path_join(&next, path->text, entry->d_name);
    if (entries)
      closedir(entries);
    *path = next;
  }
  return path_is_file(path->text);
}

/// Beside the configuration or, as that may be a link, beside the file itself.
static bool find_at_home(const Circuit *circuit, const char *name, Path *path) {
  Path home, real;
  path_folder(&home, circuit->path);
  if (find_in(home.text, name, path))
    return true;
  path_folder(&home, realpath(circuit->path, real.text) ? real.text : circuit->path);
  return find_in(home.text, name, path);
}

static bool is_absolute(const char *name) {
  return name[0] == '/' || name[0] == '~' || (name[0] && ascii_starts(name + 1, ":/"));
}

static bool search(Circuit *circuit, const char *name, Path *path) {
  if (!is_absolute(name) && find_at_home(circuit, name, path))
    return true;
  path_format(path, "%s", name);
  if (path_is_file(name))
    return true;
  for (const char *end = name; is_absolute(name) && (end = strchr(end, '/'));) {
    if (*++end != '/' && find_at_home(circuit, end, path)) {
      circuit_warn(circuit, "%s is not there, so %s is used", name, path->text);
      return true;
    }
  }
  path_folder(path, is_absolute(name) ? "" : circuit->path);
  path_join(path, path->text, name);
  PinfoldError cause = {"appeared while it was looked for"};
  (void)file_stat(path->text, &(struct stat){0}, &cause);
  circuit_adopt(circuit, PINFOLD_IO_ERROR, &cause);
  return false;
}

bool circuit_find(Circuit *circuit, const char *folder, const char *spelling, Path *name,
                  Path *path) {
  Path slashed;
  path_format(&slashed, "%s", spelling);
  for (char *c = slashed.text; (c = strchr(c, '\\'));)
    *c = '/';
  if (!slashed.text[0])
    circuit_fail(circuit, "the file's name is missing, or too long");
  if (!circuit_ok(circuit))
    return false;
  // The name comes from the text alone, so it is the same wherever the files have gone.
  path_join(name, is_absolute(slashed.text) ? "" : folder, slashed.text);
  file_name_in_stage(name, circuit->load->stage);
  const char *moved = file_moved_to(circuit->load->options, name->text);
  if (moved)
    path_format(path, "%s", moved);
  return moved || search(circuit, slashed.text, path);
}

const Clip *circuit_open(Circuit *circuit, const char *folder, const char *spelling,
                         const Coding *coding) {
  const Load *load = circuit->load;
  Path name, path;
  if (!circuit_find(circuit, folder, spelling, &name, &path))
    return NULL;
  ClipCache *cache = &load->recipe->clips;
  Clip *clip;
  PinfoldError cause;
  const PinfoldStatus status =
      coding
          ? clip_cache_open_coded(cache, name.text, path.text, coding, load->report, &clip, &cause)
          : clip_cache_open(cache, name.text, path.text, load->options->ir_format, load->report,
                            &clip, &cause);
  circuit_adopt(circuit, status, &cause);
  return status ? NULL : clip;
}
