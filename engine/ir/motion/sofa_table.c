// SPDX-License-Identifier: ISC
#include "ir/motion/sofa_table.h"

#include <string.h>

static uint64_t *along(Dimensions *dimensions, char axis) {
  return axis == 'M'   ? &dimensions->m
         : axis == 'R' ? &dimensions->r
         : axis == 'E' ? &dimensions->e
         : axis == 'N' ? &dimensions->n
                       : &dimensions->c;
}

void sofa_table_name_axes(HdfFile *file, HdfVariable *variable, const char *usual) {
  char *axes = variable->axes;
  for (uint32_t a = 0; a < variable->rank; a++) {
    if (variable->sizes[a] == 1)
      axes[a] = 'I';
    else if (axes[a] == '?' && a < strlen(usual))
      axes[a] = usual[a];
    if (variable->sizes[a] != 1 && (!strchr(usual, axes[a]) || memchr(axes, axes[a], a)))
      hdf_fail(file, PINFOLD_BAD_FILE, "%s has the dimensions %s, but takes only those of %s",
               variable->name, axes, usual);
  }
}

Dimensions sofa_table_sizes(const HdfVariable *variable) {
  Dimensions sizes = {1, 1, 1, 1, 1};
  for (uint32_t a = 0; a < variable->rank; a++)
    if (variable->sizes[a] != 1)
      *along(&sizes, variable->axes[a]) = variable->sizes[a];
  return sizes;
}

Dimensions sofa_table_strides(const HdfVariable *variable, const uint64_t *counts) {
  Dimensions strides = {0};
  uint64_t stride = 1;
  for (uint32_t a = variable->rank; a--; stride *= counts[a])
    if (variable->sizes[a] != 1)
      *along(&strides, variable->axes[a]) = stride;
  return strides;
}

SofaTable sofa_table_read(HdfFile *file, const char *name, const char *usual, Dimensions sizes) {
  SofaTable table = {hdf_variable(file, name), {0}, NULL};
  HdfVariable *variable = &table.variable;
  if (!variable->count)
    return table;
  sofa_table_name_axes(file, variable, usual);
  for (uint32_t a = 0; a < variable->rank; a++) {
    const uint64_t size = variable->sizes[a], wanted = *along(&sizes, variable->axes[a]);
    if (size != 1 && size != wanted)
      hdf_fail(file, PINFOLD_BAD_FILE, "%s has %llu values along %c, where %llu belong", name,
               (unsigned long long)size, variable->axes[a], (unsigned long long)wanted);
  }
  table.strides = sofa_table_strides(variable, variable->sizes);
  if (strchr(usual, 'C') && !table.strides.c)
    hdf_fail(file, PINFOLD_BAD_FILE, "%s does not have three coordinates", name);
  table.values = hdf_read_doubles(file, variable);
  return table;
}
