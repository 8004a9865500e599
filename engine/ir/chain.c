// SPDX-License-Identifier: ISC
#include "ir/chain.h"

#include "base/numbers.h"
#include "ir/chains/fold.h"
#include "ir/stage.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Matrix matrix;
  bool takes_any_inputs;
  bool has_rate; ///< Its files say which.
} Stage;

typedef struct {
  const Load *whole;
  Formulas *formulas;
  ChainGuess *guess;
  Stage done; ///< All the stages so far.
} Chain;

static PinfoldStatus check_formulas(const Chain *chain, const char *path, PinfoldError *why) {
  const Formulas *formulas = chain->formulas;
  return formulas->status ? FAIL(why, formulas->status, "%s: %s", path, formulas->error.message)
                          : PINFOLD_OK;
}

static PinfoldStatus read_recipe(const Chain *chain, const Load *load, Stage *stage,
                                 PinfoldError *why) {
  const PinfoldStatus status = stage_write_recipe(load, false, why);
  if (status)
    return status;
  const PinfoldIr *ir = &load->report->ir;
  matrix_of_recipe(chain->formulas, &stage->matrix, load->recipe);
  stage->takes_any_inputs = load->recipe->sum_count == 1 && ir->layout == PINFOLD_LAYOUT_PARALLEL;
  stage->has_rate = ir->file_rate;
  // For a plugin, a mono file is left as one path.
  const uint32_t inputs = load->options->inputs;
  if (stage->takes_any_inputs && inputs > stage->matrix.inputs)
    matrix_fit(chain->formulas, &stage->matrix, inputs, inputs, load->path, load->report);
  return PINFOLD_OK;
}

static PinfoldStatus read_circuit(const Chain *chain, const Load *load, const Dialect *dialect,
                                  Stage *stage, PinfoldError *why) {
  PinfoldIr *ir = &load->report->ir;
  load->recipe->clips.memory = load->memory;
  Circuit circuit = {0};
  PinfoldStatus status = stage_check_own_routing(load, why);
  if (!status)
    status = dialect_read(dialect, load, chain->formulas, &stage->matrix, &circuit, why);
  stage_count_clips(load);
  ir->layout = PINFOLD_LAYOUT_CONF;
  ir->format = dialect->format;
  ir->file_rate = ir->file_rate ? ir->file_rate : circuit.own_rate;
  stage->takes_any_inputs = circuit.takes_any_inputs;
  stage->has_rate = ir->file_rate;
  return status;
}

/// Reads the files of `options`, which hold one stage. The caller frees its paths, also on failure.
static PinfoldStatus read_stage(const Chain *chain, const PinfoldIrOptions *options, size_t number,
                                const Dialect *dialect, Stage *stage, PinfoldError *why) {
  Named named;
  stage_find_named(options, 0, &named);
  const Load load = {options,
                     named.name.text,
                     named.path,
                     formulas_add_recipe(chain->formulas),
                     chain->whole->report,
                     number,
                     chain->whole->memory};
  if (!load.recipe)
    return stage_blame(&load, FAIL_NO_MEMORY(why), why);
  const PinfoldStatus status = dialect ? read_circuit(chain, &load, dialect, stage, why)
                                       : read_recipe(chain, &load, stage, why);
  return status ? status : check_formulas(chain, load.path, why);
}

static PinfoldStatus read_one_of_several(const Chain *chain, const PinfoldIrOptions *options,
                                         size_t index, Stage *all, PinfoldError *why) {
  const PinfoldIrOptions own = {.files = options->files + index,
                                .file_count = 1,
                                .inputs = 1,
                                .rate = all->matrix.rate,
                                .ir_rate = options->ir_rate,
                                .moved = options->moved,
                                .moved_count = options->moved_count};
  Named named;
  stage_find_named(&own, 0, &named);
  const Dialect *dialect;
  Stage one = {0};
  PinfoldStatus status = file_stat(named.path, &(struct stat){0}, why);
  if (!status)
    status = dialect_of_file(named.path, options->ir_format, &dialect, why);
  const size_t files = chain->whole->report->ir.file_count;
  if (!status && dialect)
    status = read_stage(chain, &own, 0, dialect, &one, why);
  if (!status && (one.matrix.inputs != 1 || one.matrix.outputs != 1 || one.matrix.dry.band > 0 ||
                  chain->whole->report->ir.file_count > files))
    status = FAIL(why, PINFOLD_BAD_LAYOUT,
                  "%s: beside a configuration can stand only lists of filters, each for one "
                  "channel: use --then for what follows in series",
                  named.path);
  if (!status)
    *matrix_at(&all->matrix, (uint32_t)index % all->matrix.inputs, (uint32_t)index) =
        one.matrix.paths[0];
  free(one.matrix.paths);
  return status;
}

/// REW exports a list for each loudspeaker. They stand side by side as mono files do.
static PinfoldStatus read_lists(const Chain *chain, const PinfoldIrOptions *options, Stage *stage,
                                PinfoldError *why) {
  const uint32_t count = (uint32_t)options->file_count;
  stage->matrix.rate = options->rate ? options->rate : file_assumed_rate(options);
  PinfoldStatus status =
      stage_blame(chain->whole, filter_check_dimensions(1, count, stage->matrix.rate, why), why);
  if (!status)
    status = stage_check_own_routing(chain->whole, why);
  if (!status &&
      !matrix_init(chain->formulas, &stage->matrix, options->inputs == 1 ? 1 : count, count))
    return check_formulas(chain, chain->whole->path, why);
  for (size_t i = 0; !status && i < count; i++)
    status = read_one_of_several(chain, options, i, stage, why);
  return status;
}

static PinfoldIrStage describe(const Chain *chain, const char *name, const Matrix *matrix) {
  Report *report = chain->whole->report;
  PinfoldIrStage stage = {report_text(report, "%s", name), report->ir.format,
                          matrix->map ? report->bank_inputs : matrix->inputs, matrix->outputs, 0};
  for (uint32_t cell = 0; cell < matrix->inputs * matrix->outputs; cell++)
    if (matrix->paths[cell])
      stage.frames = MAX(stage.frames, matrix->paths[cell]->length);
  return stage;
}

static PinfoldStatus start_again(Chain *chain, uint32_t *guessed, uint32_t value) {
  *guessed = value;
  chain->guess->is_new = true;
  return PINFOLD_BAD_LAYOUT;
}

/// `before` names the stage before it.
static PinfoldStatus append(Chain *chain, const Stage *next, const char *path, const char *before,
                            PinfoldError *why) {
  const PinfoldIrOptions *options = chain->whole->options;
  Stage *done = &chain->done;
  const uint32_t inputs = next->matrix.inputs, outputs = done->matrix.outputs;
  const bool adapts = done->takes_any_inputs && done->matrix.inputs == outputs;
  if (inputs != outputs && adapts && !chain->guess->inputs &&
      (!options->inputs || options->outputs))
    return start_again(chain, &chain->guess->inputs, inputs);
  if (inputs != outputs)
    return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: takes %u input%s, but %s before it has %u output%s",
                path, inputs, inputs == 1 ? "" : "s", before, outputs, outputs == 1 ? "" : "s");
  const uint32_t rate = chain->whole->report->ir.file_rate;
  if (!done->has_rate && next->has_rate && rate != done->matrix.rate && !chain->guess->rate &&
      !options->rate)
    return start_again(chain, &chain->guess->rate, rate);
  done->has_rate |= next->has_rate;
  done->takes_any_inputs &= next->takes_any_inputs;
  matrix_then(chain->formulas, &done->matrix, &next->matrix);
  return check_formulas(chain, path, why);
}

/// The first stage gives the layout, the format and the input ports. The output ports are the last
/// that were named, unless the channels have changed since.
typedef struct {
  PinfoldIr ir;
  PinfoldIrPort inputs[PINFOLD_MAX_CHANNELS], outputs[PINFOLD_MAX_CHANNELS];
} Kept;

static void keep(Report *report, Kept *kept) {
  kept->ir = report->ir;
  memcpy(kept->inputs, report->input_ports, sizeof kept->inputs);
  memcpy(kept->outputs, report->output_ports, sizeof kept->outputs);
  memset(report->output_ports, 0, sizeof report->output_ports);
}

static void restore(Report *report, const Kept *kept, const Matrix *matrix) {
  PinfoldIr *ir = &report->ir;
  ir->layout = kept->ir.layout;
  ir->format = kept->ir.format;
  ir->file_rate = kept->ir.file_rate ? kept->ir.file_rate : ir->file_rate;
  memcpy(report->input_ports, kept->inputs, sizeof kept->inputs);
  bool changed = matrix->inputs != matrix->outputs;
  for (uint32_t o = 0; o < matrix->outputs; o++)
    changed |= report->output_ports[o].name != NULL;
  if (!changed)
    memcpy(report->output_ports, kept->outputs, sizeof kept->outputs);
}

static PinfoldIrOptions options_of_stage(const PinfoldIrOptions *whole, size_t number) {
  return (PinfoldIrOptions){.files = whole->then + number - 1,
                            .file_count = 1,
                            .inputs = whole->inputs,
                            .rate = whole->rate,
                            .ir_rate = whole->ir_rate,
                            .ir_format = whole->ir_format,
                            .moved = whole->moved,
                            .moved_count = whole->moved_count,
                            .motion = whole->motion};
}

static PinfoldStatus add_stage(Chain *chain, size_t number, PinfoldIrStage *stages,
                               PinfoldError *why) {
  Report *report = chain->whole->report;
  PinfoldIrOptions options = options_of_stage(chain->whole->options, number);
  options.inputs = chain->done.matrix.outputs;
  options.rate = chain->done.matrix.rate;
  Named named;
  stage_find_named(&options, 0, &named);
  const char *before = stages[number - 1].name;
  Kept kept;
  keep(report, &kept);
  Stage next = {0};
  const Dialect *dialect;
  PinfoldStatus status = dialect_of_file(named.path, options.ir_format, &dialect, why);
  if (!status)
    status = read_stage(chain, &options, number, dialect, &next, why);
  if (status == PINFOLD_BAD_LAYOUT)
    error_format(why, "after the %u output%s of %s: %s", options.inputs,
                 options.inputs == 1 ? "" : "s", before, why->message);
  if (!status)
    status = append(chain, &next, named.path, before, why);
  if (!status) {
    stages[number] = describe(chain, named.name.text, &next.matrix);
    restore(report, &kept, &next.matrix);
  }
  free(next.matrix.paths);
  return status;
}

static void report_named(const Chain *chain, const PinfoldIrOptions *options) {
  for (size_t i = 0; i < options->file_count; i++) {
    Named named;
    stage_find_named(options, i, &named);
    if (path_is_file(named.path))
      report_file(chain->whole->report, named.name.text, named.path);
  }
}

static PinfoldStatus read_first(Chain *chain, const Dialect *dialect, PinfoldIrStage *stages,
                                PinfoldError *why) {
  PinfoldIrOptions options = *chain->whole->options;
  report_named(chain, &options);
  for (size_t number = 1; number <= options.then_count; number++) {
    const PinfoldIrOptions further = options_of_stage(&options, number);
    // Only the stages before it show what a token stands for.
    if (!strstr(further.files[0], options.rate ? "$channels$" : "$"))
      report_named(chain, &further);
  }
  options.compensation = 0;
  options.rate = chain->guess->rate ? chain->guess->rate : options.rate;
  if (chain->guess->inputs) {
    options.inputs = chain->guess->inputs;
    options.outputs = 0;
  }
  const PinfoldStatus status = dialect && options.file_count > 1
                                   ? read_lists(chain, &options, &chain->done, why)
                                   : read_stage(chain, &options, 0, dialect, &chain->done, why);
  if (!status)
    stages[0] = describe(chain, chain->whole->name, &chain->done.matrix);
  return status;
}

PinfoldStatus chain_make(const Load *load, const Dialect *dialect, uint64_t memory,
                         ChainGuess *guess, PinfoldIrStage *stages, PinfoldFilter **filter,
                         PinfoldError *why) {
  const PinfoldIrOptions *options = load->options;
  Chain chain = {load, formulas_new(), .guess = guess};
  if (!chain.formulas)
    return stage_blame(load, FAIL_NO_MEMORY(why), why);
  Matrix *matrix = &chain.done.matrix;
  PinfoldStatus status = read_first(&chain, dialect, stages, why);
  for (size_t number = 1; !status && number <= options->then_count; number++)
    status = add_stage(&chain, number, stages, why);
  if (!status)
    status = stage_check_shape(load, matrix->inputs, matrix->outputs, why);
  if (!status && options->outputs) {
    matrix_fit(chain.formulas, matrix,
               options->inputs ? options->inputs : load->report->ir.own_inputs, options->outputs,
               stages[options->then_count].name, load->report);
    status = check_formulas(&chain, load->path, why);
  }
  if (!status)
    return stage_blame(load, fold_matrix(load, chain.formulas, matrix, memory, filter, why), why);
  free(matrix->paths);
  formulas_free(chain.formulas);
  return status;
}
