// SPDX-License-Identifier: ISC
#include "sofa_files.h"

enum { FRAMES = 4 };

const char *save_cdl(const char *text) {
  static unsigned count;
  char name[32];
  (void)snprintf(name, sizeof name, "set-%u.sofa", count++);
  const char *path = test_scratch(name);
  if (!run_program((const char *[]){"ncgen", "-k", "nc4", "-o", path,
                                    test_scratch_text("set.cdl", text), NULL}))
    skip_because("ncgen is not installed");
  return path;
}

static const char *either(const char *given, const char *otherwise) {
  return given ? given : otherwise;
}

static void put_taps(FILE *cdl, const SofaFile *file) {
  static const char letters[] = "MREN";
  const uint32_t sizes[] = {file->m, file->r, strchr(file->axes, 'E') ? file->e : 1, FRAMES};
  for (uint32_t i = 0; i < sizes[0] * sizes[1] * sizes[2] * FRAMES; i++) {
    uint32_t at[4] = {0}, rest = i;
    for (size_t a = strlen(file->axes); a--;) {
      const ptrdiff_t axis = strchr(letters, file->axes[a]) - letters;
      at[axis] = rest % sizes[axis];
      rest /= sizes[axis];
    }
    (void)fprintf(cdl, "%s%u", i ? "," : "", at[3] < 3 ? at[at[3]] + 1 : 1);
  }
}

const char *save_sofa(SofaFile file) {
  file.axes = either(file.axes, "MRN");
  file.r = file.r ? file.r : 2;
  file.e = file.e ? file.e : 1;
  char *text;
  size_t size;
  FILE *cdl = open_memstream(&text, &size);
  (void)fprintf(cdl, "netcdf set { dimensions: I = 1; C = 3; M = %u; R = %u; E = %u; N = %d;\n",
                file.m, file.r, file.e, FRAMES);
  (void)fprintf(cdl, "variables: %s Data.IR(", either(file.sample, "double"));
  for (const char *axis = file.axes; *axis; axis++)
    (void)fprintf(cdl, "%c%s", *axis, axis[1] ? "," : ");\n");
  (void)fprintf(cdl,
                "double Data.SamplingRate(%s); %s\n:Conventions = \"SOFA\"; :DataType = \"%s\";"
                ":SOFAConventions = \"%s\"; :SOFAConventionsVersion = \"1.0\";\n"
                "data: %s Data.SamplingRate = %s; Data.IR = %s",
                file.rates ? "M" : "I", either(file.declare, ""), either(file.type, "FIR"),
                either(file.convention, "SimpleFreeFieldHRIR"), either(file.data, ""),
                either(file.rates, "48000"), either(file.taps, ""));
  if (!file.taps)
    put_taps(cdl, &file);
  (void)fputs("; }\n", cdl);
  (void)fclose(cdl);
  const char *path = save_cdl(text);
  free(text);
  return path;
}

void assert_takes(const char *path, uint32_t inputs, const char *settings, const char *expected,
                  const char *warning) {
  PinfoldIr *ir = must_load(OPTIONS(path, .inputs = inputs, .motion = moved(settings)));
  const PinfoldBankInfo *bank = ir->bank;
  char taken[256] = "";
  for (const PinfoldChosenSet *set = bank->chosen; set < bank->chosen + bank->chosen_count; set++) {
    const size_t used = strlen(taken);
    (void)snprintf(taken + used, sizeof taken - used, "%s%u.%u", used ? " " : "", set->set,
                   set->emitter);
    for (uint32_t r = 0; r < bank->receivers; r++)
      assert_path(ir->filter, set->input, r,
                  TAPS((float)set->set, (float)r + 1, (float)set->emitter, 1));
  }
  if (strcmp(taken, expected) != 0 || (warning ? !has_warning(ir, warning) : ir->warning_count))
    fail_msg("'%s' takes %s, and should take %s; %s", settings, taken, expected,
             ir->warning_count ? ir->warnings[0] : "no warning");
  assert_dimensions(ir, (uint32_t)bank->chosen_count, bank->receivers,
                    (uint32_t)bank->chosen_count * bank->receivers);
  pinfold_ir_free(ir);
}
