/* From the bytes of a table to numbers in host memory. */
#ifndef IO_TABLE_PARSE_H
#define IO_TABLE_PARSE_H

#include "io/formats.h"

typedef struct Table {
  clune_shape shape;
  Text elements;
  clune_names *names;
  clune_names **labels; /* for each of the descriptor's */
  size_t label_count;
} Table;

/* `desc->dtype` is not CLUNE_AUTO. The contents may be changed. Call table_free afterwards,
 * whatever the status. CLUNE_FILE messages follow the file's name. */
clune_status table_parse(Text *contents, Format format, const clune_load_desc *desc, Table *table,
                         Error *error);
void table_free(Table *table);

#endif
