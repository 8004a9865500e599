// SPDX-License-Identifier: ISC
#include "ir/motion/sofa.h"

PinfoldStatus sofa_open(const Load *load, Bank *bank, PinfoldError *why) {
  (void)bank;
  return FAIL(why, PINFOLD_UNAVAILABLE, "%s: this Pinfold was built without HDF5, which SOFA needs",
              load->path);
}
