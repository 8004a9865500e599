// SPDX-License-Identifier: ISC
#include "browser.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void browser_init(Browser *browser, Model *model, UserLists *lists, const char *bundle) {
  browser->model = model;
  browser->lists = lists;
  browser->rows = 1;
  snprintf(browser->bundle, sizeof browser->bundle, "%s", bundle ? bundle : "");
}

static void stop_opening(Browser *browser) {
  task_drop((Task *)browser->opening);
  browser->opening = NULL;
}

static void clear_list(Browser *browser) {
  task_drop((Task *)browser->walk);
  entries_clear(&browser->entries);
  free((void *)browser->shown);
  browser->walk = NULL;
  browser->shown = NULL;
  browser->own_count = 0;
  browser->shown_count = browser->first_row = 0;
  browser->picked = -1;
  browser->cut_short = browser->unheard = false;
}

void browser_close(Browser *browser, bool keep) {
  if (browser->auditioned && keep)
    model_note_load(browser->model, browser->layer, &browser->before);
  else if (browser->auditioned)
    model_name(browser->model, browser->layer, &browser->before);
  browser->open = browser->auditioned = browser->enter_owed = false;
  stop_opening(browser);
  clear_list(browser);
}

/// Whether the search field holds a path, and not words.
static bool has_path(const Browser *browser) {
  return browser->search.text[0] == '/' || browser->search.text[0] == '~';
}

static bool is_searching(const Browser *browser) {
  return *browser->query.words;
}

/// Adds what the search lets through, of the entries from `first` on.
static void sift(Browser *browser, size_t first) {
  const size_t end = is_searching(browser) ? browser->entries.count : browser->own_count;
  const Entry **shown = reallocarray((void *)browser->shown, end + 1, sizeof(Entry *));
  if (!shown)
    return;
  browser->shown = shown;
  for (size_t i = first; i < end; i++)
    if (query_finds(&browser->query, browser->entries.at[i]))
      shown[browser->shown_count++] = browser->entries.at[i];
  if (is_searching(browser) && browser->picked < 0 && browser->shown_count > 0) {
    browser->picked = 0;
    browser->unheard = true;
  }
}

/// Shows the list afresh. Where no search picks the first row, the one called `name` is picked.
static void sift_all(Browser *browser, const char *name) {
  query_set(&browser->query, has_path(browser) ? "" : browser->search.text);
  browser->shown_count = browser->first_row = 0;
  browser->picked = -1;
  browser->unheard = false;
  browser->reveal = true;
  sift(browser, 0);
  for (int row = 0; row < browser->shown_count && browser->picked < 0; row++)
    if (!strcmp(text_file_name(browser->shown[row]->path), name))
      browser->picked = row;
}

static const char *sounding(const Browser *browser) {
  return layer_home(&browser->model->named[browser->layer]);
}

static void clear_search(Browser *browser) {
  field_set(&browser->search, "");
  browser->enter_owed = false;
  if (is_searching(browser))
    sift_all(browser, text_file_name(sounding(browser)));
}

/// Shows `folder` once it has been read, with `name` picked.
static void go(Browser *browser, const char *folder, const char *name) {
  Walk *walk = walk_start(folder);
  snprintf(browser->wanted, sizeof browser->wanted, "%s", name);
  stop_opening(browser);
  browser->opening = walk;
  browser->fallbacks = 0;
  browser->trouble = words("%s", walk ? "" : strerror(ENOMEM));
}

void browser_go_to(Browser *browser, const char *folder) {
  go(browser, folder, text_file_name(sounding(browser)));
  clear_search(browser);
}

/// Shows the folder that holds `path`.
static void go_beside(Browser *browser, const char *path) {
  char folder[PATH_MAX];
  text_folder(folder, sizeof folder, path);
  go(browser, folder, text_file_name(path));
  clear_search(browser);
}

static void show_list(Browser *browser, Place place) {
  const Entries *list =
      &browser->lists->paths[place == PLACE_RECENT ? LIST_RECENT : LIST_FAVOURITES];
  stop_opening(browser);
  clear_list(browser);
  clear_search(browser);
  for (size_t i = 0; i < list->count; i++) {
    Entry *entry = entries_add(&browser->entries, list->at[i]->path, false);
    if (entry)
      entry_index(entry, 0);
  }
  browser->place = place;
  browser->own_count = browser->entries.count;
  browser->trouble = (Words){""};
  sift_all(browser, text_file_name(sounding(browser)));
}

void browser_go(Browser *browser, Place place) {
  if (place == PLACE_FAVOURITES || place == PLACE_RECENT)
    show_list(browser, place);
  else if (place == PLACE_HOME || place == PLACE_BUNDLE)
    browser_go_to(browser, place == PLACE_HOME ? text_home() : browser->bundle);
  else if (place == PLACE_UP && browser->place == PLACE_FOLDER)
    go_beside(browser, browser->folder);
  else
    browser_go_to(browser, *browser->folder ? browser->folder : text_home());
}

void browser_open(Browser *browser, unsigned layer) {
  browser_close(browser, true);
  browser->open = true;
  browser->layer = layer;
  browser->place = PLACE_FOLDER;
  browser->before = browser->model->named[layer];
  const char *file = sounding(browser);
  for (unsigned other = 0; other < LAYERS && !*file; other++)
    file = layer_home(&browser->model->named[other]);
  const Entries *recent = &browser->lists->paths[LIST_RECENT];
  if (*file || (!*browser->folder && recent->count))
    go_beside(browser, *file ? file : recent->at[0]->path);
  else
    browser_go(browser, PLACE_FOLDER);
  if (!*sounding(browser))
    *browser->wanted = '\0';
  browser->fallbacks = 3;
}

static void load(Browser *browser, const char *path) {
  LayerFiles files = {0};
  snprintf(files.files[0], PATH_MAX, "%s", path);
  browser->model->listen_when_loaded = browser->listens;
  model_name(browser->model, browser->layer, &files);
  browser->auditioned = true;
}

static void take_file(Browser *browser, const char *path) {
  if (strcmp(path, sounding(browser)) != 0 || *browser->model->error)
    load(browser, path);
  browser_close(browser, true);
}

static const Entry *entry_at(const Browser *browser, int row) {
  return row >= 0 && row < browser->shown_count ? browser->shown[row] : NULL;
}

void browser_audition(Browser *browser, int row) {
  const Entry *entry = entry_at(browser, row);
  if (!entry)
    return;
  browser->picked = row;
  browser->reveal = true;
  browser->unheard = false;
  if (!entry->is_folder)
    load(browser, entry->path);
}

void browser_step(Browser *browser, int steps) {
  // The first match has not been heard yet, so the first step stays on it.
  const bool stays = browser->unheard && steps == 1 && !browser->shown[0]->is_folder;
  const int row = (int)clamp(browser->picked + (stays ? 0 : steps), 0, browser->shown_count - 1);
  if (row != browser->picked || browser->unheard)
    browser_audition(browser, row);
}

void browser_take(Browser *browser, int row) {
  const Entry *entry = entry_at(browser, row);
  if (entry)
    (entry->is_folder ? browser_go_to : take_file)(browser, entry->path);
}

static void toggle(UserLists *lists, UserList list, const char *path) {
  user_lists_set(lists, list, path, !user_lists_has(lists, list, path));
}

void browser_mark(Browser *browser, int row) {
  const Entry *entry = entry_at(browser, row);
  if (entry)
    toggle(browser->lists, entry->is_folder ? LIST_BOOKMARKS : LIST_FAVOURITES, entry->path);
}

void browser_mark_folder(Browser *browser) {
  if (browser->place == PLACE_FOLDER && *browser->folder)
    toggle(browser->lists, LIST_BOOKMARKS, browser->folder);
}

static void opening_failed(Browser *browser) {
  const Walk *walk = browser->opening;
  const char *const others[] = {"/", text_home(), browser->folder};
  const int left = browser->fallbacks - 1;
  if (left >= 0) {
    go(browser, others[left], "");
    browser->fallbacks = left;
  } else if (walk->failure == ENOTDIR && has_path(browser)) {
    take_file(browser, walk->folder);
  } else {
    browser->trouble = words("%s", strerror(walk->failure));
    browser->enter_owed = false;
    stop_opening(browser);
  }
}

static void show_opened(Browser *browser) {
  Walk *walk = browser->opening;
  browser->opening = NULL;
  clear_list(browser);
  browser->walk = walk;
  browser->place = PLACE_FOLDER;
  memcpy(browser->folder, walk->folder, sizeof browser->folder);
  entries_move(&browser->entries, &walk->found);
  browser->own_count = browser->entries.count;
  if (has_path(browser) && *browser->wanted == '/') // It was typed, and has served.
    field_set(&browser->search, "");
  sift_all(browser, browser->wanted);
}

static void enter(Browser *browser) {
  const char *typed = browser->search.text;
  char path[PATH_MAX];
  browser->enter_owed = false;
  if (has_path(browser) && text_expand_home(path, sizeof path, typed))
    go(browser, path, "/");
  else if (browser->opening || (browser->picked < 0 && browser_is_busy(browser)))
    browser->enter_owed = true;
  else
    browser_take(browser, browser->picked);
}

bool browser_is_busy(const Browser *browser) {
  const Walk *walk = browser->walk;
  return browser->opening || (walk && is_searching(browser) && // Its fields are not ours meanwhile.
                              (walk->task.running || walk_has_more(walk)));
}

bool browser_tick(Browser *browser) {
  bool news = browser->opening && task_finish(&browser->opening->task);
  if (news)
    (browser->opening->failure ? opening_failed : show_opened)(browser);
  Walk *walk = browser->walk;
  if (walk && task_finish(&walk->task)) {
    const size_t first = browser->entries.count;
    entries_move(&browser->entries, &walk->found);
    browser->cut_short = walk->next < walk->queue.count && !walk_has_more(walk);
    sift(browser, first);
    news = true;
  }
  if (walk && is_searching(browser) && !walk->task.running && walk_has_more(walk))
    task_start(&walk->task);
  if (news && browser->enter_owed)
    enter(browser);
  return news;
}

static void edit_search(Browser *browser, const Event *event) {
  const Field before = browser->search;
  field_edit(&browser->search, event);
  if (!strcmp(before.text, browser->search.text))
    return;
  browser->trouble = (Words){""};
  browser->enter_owed = false;
  sift_all(browser, text_file_name(sounding(browser)));
}

bool browser_key(Browser *browser, const Event *event) {
  const bool typed = *browser->search.text;
  const int ends = typed ? 0 : browser->shown_count;
  const int steps[] = {[KEY_UP] = -1,
                       [KEY_DOWN] = 1,
                       [KEY_HOME] = -ends,
                       [KEY_END] = ends,
                       [KEY_PAGE_UP] = -browser->rows,
                       [KEY_PAGE_DOWN] = browser->rows};
  if (steps[event->key]) {
    browser_step(browser, steps[event->key]);
  } else if (event->key == KEY_ESCAPE) {
    browser_close(browser, false);
  } else if (event->key == KEY_ENTER) {
    enter(browser);
  } else if (event->key == KEY_BACKSPACE && !typed) {
    browser_go(browser, PLACE_UP);
  } else if (event_is_shortcut(event, "d")) {
    browser_mark(browser, browser->picked);
  } else if (event_is_shortcut(event, "b")) {
    browser_mark_folder(browser);
  } else if (event->key == KEY_TEXT && (event->control ? !typed || !event_is_shortcut(event, "a")
                                                       : !typed && !strcmp(event->text, " "))) {
    return false; // Auditioning needs the host's transport and shortcuts.
  } else {
    edit_search(browser, event);
  }
  return true;
}
