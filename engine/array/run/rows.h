/* The row kernel: a team of items works out the totals of a row, and goes on to use them. */
#ifndef ARRAY_RUN_ROWS_H
#define ARRAY_RUN_ROWS_H

#include "array/run/plan.h"

/* For a plan that has totals. */
bool rows_arrange(Plan *plan);
clune_status rows_launch(const Plan *plan, const char *label);
void rows_write_source(const Plan *plan, Text *text);

#endif
