/* The decompositions of batches of small matrices, which stay on the device. */
#ifndef OPS_LINALG_SMALL_H
#define OPS_LINALG_SMALL_H

#include "clune/linalg.h"
#include "ops/linalg/matrices.h"

bool suits_small_decomposition(const Matrices *matrices, clune_decomposition kind);

/* Sets as many of `made` as clune_decompose gives, to arrays that are held. */
clune_status decompose_small(Held *held, clune_array *array, Matrices matrices,
                             clune_decomposition kind, bool complete, clune_array **made);

#endif
