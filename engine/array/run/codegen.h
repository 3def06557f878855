/* Writes a plan as OpenCL C. The text may depend only on what is in the key.
 *
 * Step k is the variable vk. Statements that reach a port use a FusedAt named `at`. */
#ifndef ARRAY_RUN_CODEGEN_H
#define ARRAY_RUN_CODEGEN_H

#include "array/run/plan.h"
#include "base/text.h"

/* Room for an expression that names one element. */
typedef struct Snippet {
  char text[128];
} Snippet;

/* Types, parameters and the functions that the steps call. */
void codegen_prelude(const Plan *plan, Text *text);
/* FUSED_SIZE, FUSED_COLUMN (the member of FusedAt), FUSED_ROW_LENGTH, fused_locate and places. */
void codegen_part(const Plan *plan, int index, Text *text);

/* For a vector that lies within a row. A load declares nothing. */
void codegen_load(const Plan *plan, const Part *part, int port, Text *text);
void codegen_store(const Plan *plan, const Part *part, int index, const char *value, Text *text);

/* For a vector at any position `i`, which a constant `whole` may promise to be inside. The first
 * declares and loads all that the part reads; the second stores steps in ports. */
void codegen_fetch(const Plan *plan, const Part *part, Text *text);
void codegen_deliver(const Plan *plan, const Part *part, int first_port, int end_port, Text *text);

/* Declares a step, and works it out unless it is a load or a total. */
void codegen_step(const Plan *plan, const Part *part, int index, Text *text);
/* Loads, then the other steps. */
void codegen_compute(const Plan *plan, const Part *part, Text *text);
void codegen_functions(const Plan *plan, Text *text);
/* Whether a step may change along the part's last axis. Fills one flag for each step. */
void codegen_find_varying(const Plan *plan, const Part *part, bool *varies);

/* All that array/fusion.h promises a template. */
void codegen_for_template(const Plan *plan, Text *text);

/* A vector of `width` copies of `element`. */
void codegen_splat(Text *text, const char *element, clune_dtype dtype, int width);
/* For NONE, the `v` that a template stores. */
Snippet codegen_variable(int step);
Snippet codegen_constant(const Plan *plan, int constant);

#endif
