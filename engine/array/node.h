/* From arrays to nodes of the graph. Each function returns a new reference. */
#ifndef ARRAY_NODE_H
#define ARRAY_NODE_H

#include "array/array.h"

clune_status node_of_array(clune_array *array, Node **node);
/* An array converted as by astype, or a number, which must fit. */
clune_status node_of_operand(clune_context *context, const clune_operand *operand,
                             clune_dtype dtype, Node **node);
/* Replaces the node by its cast, or on failure by NULL. */
clune_status node_convert(Node **node, clune_dtype dtype);

#endif
