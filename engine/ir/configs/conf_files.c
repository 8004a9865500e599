// SPDX-License-Identifier: ISC
#include "ir/configs/conf_files.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

/// The folder of the .conf and, as that may be a link, the folder of the file itself.
typedef struct {
  Path folders[2];
} Homes;

static void find_homes(const char *conf, Homes *homes) {
  Path real;
  path_folder(&homes->folders[0], conf);
  path_folder(&homes->folders[1], realpath(conf, real.text) ? real.text : conf);
}

static bool find_folder(const Load *load, const Homes *homes, const Spellings *spellings,
                        Path *folder) {
  const char *const starts[] = {homes->folders[0].text, homes->folders[1].text, "."};
  for (size_t s = 0; s < COUNT_OF(starts); s++) {
    for (size_t w = 0; w < spellings->count; w++) {
      file_expand_name(folder, spellings->ways[w].text, load->options);
      path_join(folder, starts[s], folder->text);
      if (path_is_folder(folder->text))
        return true;
    }
  }
  return false;
}

static bool find_in(const Load *load, const char *folder, const Spellings *file, bool base_only,
                    Path *path) {
  for (size_t w = 0; w < file->count; w++) {
    Path name;
    file_expand_name(&name, file->ways[w].text, load->options);
    path_join(path, folder, base_only ? path_base(name.text) : name.text);
    if (path_is_file(path->text))
      return true;
  }
  return false;
}

static bool find_at_home(const Load *load, const Homes *homes, const Spellings *file,
                         bool base_only, Path *path) {
  return find_in(load, homes->folders[0].text, file, base_only, path) ||
         find_in(load, homes->folders[1].text, file, base_only, path);
}

static PinfoldStatus fail_missing(const Load *load, const char *folder, const Spellings *file,
                                  PinfoldError *why) {
  Path path, other;
  file_expand_name(&path, file->ways[0].text, load->options);
  path_join(&path, folder, path.text);
  FileFacts facts;
  if (file_examine(path.text, PINFOLD_RAW_NONE, &facts, why) == PINFOLD_OK)
    error_format(why, "%s: appeared while it was looked for", path.text);
  // Collections have gone from WAV to FLAC under their configurations.
  path_format(&other, "%.*s.flac", (int)(path_extension(path.text) - path.text), path.text);
  if (path_is_file(other.text))
    error_format(why, "%s: no such file, but there is %s", path.text, path_base(other.text));
  return PINFOLD_IO_ERROR;
}

static PinfoldStatus search(const Load *load, const Folder *cd, const Spellings *file,
                            uint32_t line, Path *path, PinfoldError *why) {
  Homes homes;
  find_homes(load->path, &homes);
  const char *home = homes.folders[0].text;
  const char *slashed = file->ways[1].text;
  const bool absolute = slashed[0] == '/' || (slashed[0] && strncmp(slashed + 1, ":/", 2) == 0);
  if (absolute) {
    if (find_in(load, "", file, false, path))
      return PINFOLD_OK;
    if (!find_at_home(load, &homes, file, true, path))
      return fail_missing(load, "", file, why);
    report_warn(load->report, "%s:%u: %s is not there, so the file beside the .conf is used",
                load->path, line, file->ways[0].text);
    return PINFOLD_OK;
  }
  Path folder;
  if (cd->spellings.count && find_folder(load, &homes, &cd->spellings, &folder))
    return find_in(load, folder.text, file, false, path)
               ? PINFOLD_OK
               : fail_missing(load, folder.text, file, why);
  if (!find_at_home(load, &homes, file, false, path)) {
    const PinfoldStatus status = fail_missing(load, home, file, why);
    return cd->spellings.count ? FAIL(why, status, "%s (nor is the folder %s of line %u there)",
                                      why->message, cd->spellings.ways[0].text, cd->line)
                               : status;
  }
  if (cd->spellings.count)
    report_warn(load->report, "%s:%u: there is no folder %s, so the folder of the .conf is used",
                load->path, cd->line, cd->spellings.ways[0].text);
  return PINFOLD_OK;
}

PinfoldStatus conf_open(const Load *load, const Folder *folder, const Spellings *file,
                        uint32_t line, Clip **clip, PinfoldError *why) {
  // The name comes from the text alone, so it is the same wherever the files have gone.
  Path name, path;
  path_join(&name, folder->spellings.count ? folder->spellings.ways[0].text : "",
            file->ways[0].text);
  const bool at_stream_rate = file_expand_name(&name, name.text, load->options);
  file_name_in_stage(&name, load->stage);
  *clip = clip_cache_find(&load->recipe->clips, name.text);
  if (*clip)
    return PINFOLD_OK;
  const char *moved = file_moved_to(load->options, name.text);
  PinfoldStatus status = moved ? PINFOLD_OK : search(load, folder, file, line, &path, why);
  if (!status)
    status = clip_cache_open(&load->recipe->clips, name.text, moved ? moved : path.text,
                             load->options->ir_format, load->report, clip, why);
  if (!status && at_stream_rate && !(*clip)->rate)
    (*clip)->rate = load->options->rate;
  return status;
}
