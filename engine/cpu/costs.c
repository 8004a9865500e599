// SPDX-License-Identifier: ISC
#include "cpu/costs.h"

#include "base/numbers.h"

// Measured with AVX2 on a 2.5 GHz Zen 3. They lean towards live use, where caches cool between
// calls.
static const CostModel model = {
    .smallest_partition = 64, // Shorter calls are no dearer as parts of such a block.
    .largest_partition = 65536,
    .transform = 0.1,
    .product_cached = 0.33,
    .product = 0.6,
    .cache_bytes = 8 << 20,
    .job = 15000,
    .collect = 0.5,
};

const CostModel *cpu_cost_model(void) {
  return &model;
}

double cost_of_transform(uint32_t size) {
  return model.transform * size * (log2_of(size) + 1);
}

double cost_of_products(const SpectraTable *table, double bins) {
  const double bytes = (double)table->stored * table->level.partition * 2 * sizeof(float);
  return bins * (bytes < model.cache_bytes ? model.product_cached : model.product);
}
