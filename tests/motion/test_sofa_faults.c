// SPDX-License-Identifier: ISC
// SOFA files that are damaged, or that hold something else.
#include "sofa_files.h"

#include <fcntl.h>
#include <hdf5.h>
#include <sys/stat.h>
#include <unistd.h>

static void a_refusal_gives_the_cause(void **state) {
  (void)state;
  const struct {
    const char *path, *words;
  } files[] = {
      {test_scratch_text("cut.sofa", "\x89HDF\r\n\x1a\n"), "damaged"},
      {save_cdl("netcdf x { variables: int weather; }"), "no Data.IR"},
      {save_cdl("netcdf x { :DataType = \"TF\"; :SOFAConventions = \"SimpleFreeFieldHRTF\"; }"),
       "holds TF data (SimpleFreeFieldHRTF)"},
      {save_cdl(
           "netcdf x { dimensions: M = 9999999; N = 9999; variables: float Data.IR(M, N, N); }"),
       "holds no samples"},
      {SOFA(.m = 1, .taps = "1,0,0,0, 0,0,NaN,0"),
       "receiver 2 holds a NaN or an infinity at tap 2"},
      {SOFA(.m = 1, .taps = "1"), "an impossible value"},
      {SOFA(.m = 1, .rates = "12"), "12 Hz"},
      {SOFA(.m = 1, .declare = "double SourcePosition(M, C); SourcePosition:Type = \"polar\";",
            .data = "SourcePosition = 0,0,1;"),
       "SourcePosition is of the type 'polar'"},
      {SOFA(.m = 2, .declare = "double Data.Delay(N, R);", .data = "Data.Delay = 0;"),
       "Data.Delay has the dimensions NR"},
      {SOFA(.m = 2, .declare = CARTESIAN("ListenerView", "M, C"), .data = "ListenerView = 1,0,0;"),
       "ListenerView is not a number in measurement 2"}};
  for (size_t i = 0; i < COUNT_OF(files); i++)
    must_refuse(OPTIONS(files[i].path), PINFOLD_BAD_FILE, files[i].words);
  must_refuse(OPTIONS(SOFA(.m = 1, .r = 257)), PINFOLD_TOO_LARGE, "257 receivers");
}

/// Plain HDF5, with no names for its dimensions. Only the first chunk of 1 x 2 x 4 is written.
static const char *save_plain(const char *name, hsize_t frames, const char *outside) {
  const char *path = test_scratch(name);
  const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hsize_t chunk[] = {1, 2, 4};
  const hid_t space = H5Screate_simple(3, (hsize_t[]){1, 2, frames}, NULL);
  const hid_t block = H5Screate_simple(3, chunk, NULL), storage = H5Pcreate(H5P_DATASET_CREATE);
  if (outside)
    H5Pset_external(storage, outside, 0, H5F_UNLIMITED);
  else
    H5Pset_chunk(storage, 3, chunk);
  const hid_t data =
      H5Dcreate2(file, "Data.IR", H5T_IEEE_F32LE, space, H5P_DEFAULT, storage, H5P_DEFAULT);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[3]){0}, NULL, chunk, NULL);
  assert_true(H5Dwrite(data, H5T_NATIVE_FLOAT, block, space, H5P_DEFAULT,
                       (float[]){1, 1, 1, 1, 1, 2, 1, 1}) >= 0);
  H5Dclose(data);
  H5Pclose(storage);
  H5Sclose(block);
  H5Sclose(space);
  H5Fclose(file);
  return path;
}

static void a_file_holds_its_own_data(void **state) {
  (void)state;
  const char *plain = save_plain("plain.sofa", 4, NULL), *link = test_scratch("link.sofa");
  assert_takes(plain, 0, "", "1.1", NULL);
  must_refuse(OPTIONS(save_plain("hollow.sofa", 1u << 26, NULL)), PINFOLD_BAD_FILE,
              "134217728 values, but only 32 bytes");
  must_refuse(OPTIONS(save_plain("outside.sofa", 4, test_scratch("taps"))), PINFOLD_BAD_FILE,
              "other files");
  const hid_t file = H5Fcreate(link, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_external(plain, "Data.IR", file, "Data.IR", H5P_DEFAULT, H5P_DEFAULT);
  H5Fclose(file);
  must_refuse(OPTIONS(link), PINFOLD_BAD_FILE, "other files");
  assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_DATASET | H5F_OBJ_ATTR), 0);
}

static void a_damaged_type_is_refused(void **state) {
  (void)state;
  // A float's offset and precision in bits, and the places and sizes of its exponent and mantissa.
  static const char fields[] = {0, 0, 32, 0, 23, 8, 0, 23};
  size_t size;
  char *bytes = test_file_bytes(save_plain("plain.sofa", 4, NULL), &size);
  char *type = memmem(bytes, size, fields, sizeof fields);
  assert_non_null(type);
  type[3] = 0x7f;
  must_refuse(OPTIONS(test_scratch_bytes("type.sofa", bytes, size)), PINFOLD_BAD_FILE, "");
  free(bytes);
}

static void a_cut_file_is_refused_and_nothing_is_printed(void **state) {
  (void)state;
  size_t size;
  char *bytes =
      test_file_bytes(SOFA(.m = 3, .declare = THREE_SOURCES, .data = THREE_PLACES), &size);
  const char *log = test_scratch_text("log", "");
  const int own = dup(STDERR_FILENO), other = open(log, O_WRONLY | O_CLOEXEC);
  dup2(other, STDERR_FILENO);
  for (size_t kept = 8; kept < size; kept += size / 50)
    must_refuse(OPTIONS(test_scratch_bytes("cut.sofa", bytes, kept)), PINFOLD_BAD_FILE,
                "truncated");
  struct stat printed, by_host;
  fstat(other, &printed);
  H5Fopen(log, H5F_ACC_RDONLY, H5P_DEFAULT);
  fstat(other, &by_host);
  dup2(own, STDERR_FILENO);
  close(own);
  close(other);
  free(bytes);
  assert_true(printed.st_size == 0 && by_host.st_size > 0);
}

static void text_of_variable_length_is_read_with_care(void **state) {
  (void)state;
  const char *path = SOFA(.m = 3, .data = THREE_PLACES,
                          .declare = "double SourcePosition(M, C);"
                                     "string SourcePosition:Type = \"spherical\";");
  assert_takes(path, 2, "", "3.1 2.1", NULL);
  size_t size;
  char *bytes = test_file_bytes(path, &size), *text = memmem(bytes, size, "spherical", 9);
  assert_non_null(text);
  text[-5] = 0x7f; // The highest byte of its length, which makes HDF5 1.10 crash.
  must_refuse(OPTIONS(test_scratch_bytes("heap.sofa", bytes, size)), PINFOLD_BAD_FILE, "damaged");
  free(bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_refusal_gives_the_cause),
      cmocka_unit_test(a_file_holds_its_own_data),
      cmocka_unit_test(a_damaged_type_is_refused),
      cmocka_unit_test(a_cut_file_is_refused_and_nothing_is_printed),
      cmocka_unit_test(text_of_variable_length_is_read_with_care),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
