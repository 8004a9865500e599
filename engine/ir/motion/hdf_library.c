// SPDX-License-Identifier: ISC
#include "ir/motion/hdf_library.h"

#include "base/fork.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HdfLibrary h5;
static bool is_loaded;

/// The host may use the library too, and gets its own way of reporting errors back.
static H5E_auto2_t printer;
static void *printer_context;

/// A program that is linked to HDF5 has its own copies of these, and the library then uses those.
static hid_t *find_id(void *library, const char *name) {
  hid_t *id = dlsym(library, name);
  return id && *id > 0 ? id : dlsym(RTLD_DEFAULT, name);
}

static bool load(void) {
  void *library = dlopen(HDF5_SONAME, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
#define FIND(name) &&(h5.name = (__typeof__(name) *)dlsym(library, #name))
  if (!(library HDF_FUNCTIONS(FIND)))
    return false;
#undef FIND
  // Its clean-up at exit would race with a load, and prints after a damaged file.
  h5.H5dont_atexit();
#define FIND(name) &&(h5.name = find_id(library, #name))
  return h5.H5open() >= 0 HDF_IDS(FIND);
#undef FIND
}

const HdfLibrary *hdf_enter(void) {
  fork_safe_lock(&lock);
  is_loaded = is_loaded || load();
  if (!is_loaded) {
    fork_safe_unlock(&lock);
    return NULL;
  }
  h5.H5Eget_auto2(H5E_DEFAULT, &printer, &printer_context);
  h5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  return &h5;
}

void hdf_leave(void) {
  h5.H5Eset_auto2(H5E_DEFAULT, printer, printer_context);
  fork_safe_unlock(&lock);
}
