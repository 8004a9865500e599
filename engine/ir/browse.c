// SPDX-License-Identifier: ISC
// Other IRs near a file: its neighbours in the folder, and its partners by name.
#include "ir/readers/file.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/list.h"
#include "ir/common/text.h"

#include <dirent.h>
#include <string.h>

void pinfold_file_list_free(PinfoldFileList *list) {
  if (!list)
    return;
  for (size_t i = 0; i < list->count; i++)
    free((void *)list->paths[i]);
  free((void *)list->paths);
  free(list);
}

static bool append(PinfoldFileList *list, const char *path) {
  char **paths = list_grow((void *)list->paths, list->count, sizeof *paths);
  if (!paths)
    return false;
  list->paths = (const char *const *)paths;
  paths[list->count] = strdup(path);
  if (!paths[list->count])
    return false;
  list->count++;
  return true;
}

static PinfoldStatus give_up(PinfoldFileList **list, PinfoldError *why) {
  pinfold_file_list_free(*list);
  *list = NULL;
  return FAIL_NO_MEMORY(why);
}

/// Runs of digits count as numbers, case does not count, and a name goes before its longer kin.
static int compare_naturally(const char *first, const char *second) {
  const char *a = path_base(first), *b = path_base(second);
  const char *a_end = path_extension(a), *b_end = path_extension(b);
  while (a < a_end && b < b_end) {
    if (is_digit(*a) && is_digit(*b)) {
      a += strspn(a, "0");
      b += strspn(b, "0");
      const size_t a_digits = strspn(a, "0123456789"), b_digits = strspn(b, "0123456789");
      const int order = a_digits == b_digits  ? strncmp(a, b, a_digits)
                        : a_digits < b_digits ? -1
                                              : 1;
      if (order)
        return order;
      a += a_digits;
      b += b_digits;
    } else if (ascii_lower(*a++) != ascii_lower(*b++)) {
      return (unsigned char)ascii_lower(a[-1]) - (unsigned char)ascii_lower(b[-1]);
    }
  }
  const int longer = (a < a_end) - (b < b_end);
  return longer ? longer : strcmp(path_base(first), path_base(second));
}

static int compare_entries(const void *a, const void *b) {
  return compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

static bool list_folder(DIR *folder, const char *prefix, const char *own, PinfoldFileList *list) {
  for (const struct dirent *entry; (entry = readdir(folder));) {
    const char *name = entry->d_name;
    if (strcmp(name, own) != 0 && (name[0] == '.' || !file_has_ir_extension(name)))
      continue;
    Path path;
    path_join(&path, prefix, name);
    if ((entry->d_type == DT_REG || path_is_file(path.text)) && !append(list, path.text))
      return false;
  }
  return true;
}

PinfoldStatus pinfold_ir_neighbours(const char *path, PinfoldFileList **list, PinfoldError *why) {
  *list = NULL;
  const bool is_folder = path_is_folder(path);
  const char *own = is_folder ? "" : path_base(path);
  Path prefix;
  path_format(&prefix, "%.*s", (int)(strlen(path) - strlen(own)), path);
  DIR *folder = opendir(prefix.text[0] ? prefix.text : ".");
  if (!folder)
    return file_fail(prefix.text, why);
  *list = calloc(1, sizeof **list);
  const bool listed = *list && list_folder(folder, prefix.text, own, *list);
  closedir(folder);
  if (!listed)
    return give_up(list, why);
  PinfoldFileList *made = *list;
  if (made->count)
    qsort((void *)made->paths, made->count, sizeof *made->paths, compare_entries);
  while (made->position < made->count && compare_naturally(made->paths[made->position], own) < 0)
    made->position++;
  made->found =
      made->position < made->count && strcmp(path_base(made->paths[made->position]), own) == 0;
  return PINFOLD_OK;
}

/// A place in a path that says left or right.
typedef struct {
  size_t at, length;
  const char *const *sides;
  bool numbered;
} Mark;

enum { MAX_MARKS = 16 };

static bool is_small_letter(char c) {
  return c >= 'a' && c <= 'z';
}

/// Finds the last marks of the name, from its end.
static size_t find_marks(const char *path, Mark *marks) {
  static const char *const words[][2] = {{"Left", "Right"}, {"left", "right"}, {"LEFT", "RIGHT"},
                                         {"L", "R"},        {"l", "r"},        {"1", "2"}};
  size_t count = 0;
  for (const char *at = path_extension(path); at > path_base(path) && count < MAX_MARKS;) {
    at--;
    for (size_t w = 0; w < 2 * COUNT_OF(words); w++) {
      const char *word = words[w / 2][w % 2];
      const size_t length = strlen(word);
      if (strncmp(at, word, length) != 0)
        continue;
      const bool starts_word =
          length == 1 && is_small_letter(at[1]) && !(strchr("lr", at[1]) && !is_letter(at[2]));
      if (!starts_word)
        marks[count++] = (Mark){(size_t)(at - path), length, words[w / 2], is_digit(*at)};
      break;
    }
  }
  return count;
}

/// Member `index` of the set that varies in `late` and, unless it is NULL, in `early`.
static void name_member(Path *member, const char *path, const Mark *early, const Mark *late,
                        size_t index) {
  path_format(member, "%.*s%s%s", (int)late->at, path, late->sides[index % 2],
              path + late->at + late->length);
  if (early)
    path_format(member, "%.*s%s%s", (int)early->at, path, early->sides[index / 2],
                member->text + early->at + early->length);
}

static bool is_set(const char *path, const Mark *early, const Mark *late) {
  // Numbers count only as in "1-2", or every two takes would be a pair.
  if (late->numbered != (early && early->numbered) ||
      (late->numbered && (late->at != early->at + 2 || is_digit(path[early->at + 1]))) ||
      (early && early->at + early->length > late->at))
    return false;
  for (size_t index = 0; index < (early ? 4U : 2U); index++) {
    Path member;
    name_member(&member, path, early, late, index);
    if (!path_is_file(member.text))
      return false;
  }
  return true;
}

static PinfoldStatus list_set(const char *path, const Mark *early, const Mark *late,
                              PinfoldFileList **list, PinfoldError *why) {
  for (size_t index = 0; index < (early ? 4U : 2U); index++) {
    Path member;
    name_member(&member, path, early, late, index);
    if (!append(*list, member.text))
      return give_up(list, why);
    if (strcmp(member.text, path) == 0)
      (*list)->position = index;
  }
  (*list)->found = true;
  return PINFOLD_OK;
}

PinfoldStatus pinfold_ir_partners(const char *path, PinfoldFileList **list, PinfoldError *why) {
  *list = calloc(1, sizeof **list);
  if (!*list)
    return FAIL_NO_MEMORY(why);
  Mark marks[MAX_MARKS];
  const size_t count = path_is_file(path) ? find_marks(path, marks) : 0;
  for (size_t late = 0; late < count; late++)
    for (size_t early = late + 1; early < count; early++)
      if (is_set(path, &marks[early], &marks[late]))
        return list_set(path, &marks[early], &marks[late], list, why);
  for (size_t late = 0; late < count; late++)
    if (is_set(path, NULL, &marks[late]))
      return list_set(path, NULL, &marks[late], list, why);
  return PINFOLD_OK;
}
