// SPDX-License-Identifier: ISC
// Estimates in nanoseconds. They steer how work is cut up and shared out, never what it yields.
#ifndef PINFOLD_CPU_COSTS_H
#define PINFOLD_CPU_COSTS_H

#include "lane/cost_model.h"
#include "lane/spectra_table.h"

/// In the time domain, one frame of one path costs one dot product, plus so much for each tap.
#define COST_OF_DOT 6.0
#define COST_OF_TAP 0.12

/// [any thread]
const CostModel *cpu_cost_model(void);

/// [any thread]
double cost_of_transform(uint32_t size);

/// That many bins of the level's products. [any thread]
double cost_of_products(const SpectraTable *table, double bins);

#endif
