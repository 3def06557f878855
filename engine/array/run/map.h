/* The elementwise kernel: each part of a plan stores steps in its outputs. */
#ifndef ARRAY_RUN_MAP_H
#define ARRAY_RUN_MAP_H

#include "array/run/gaps.h"
#include "array/run/riders.h"

typedef struct Map {
  Plan *plan;
  const GapCopy *rim; /* done in the same launch; may be NULL */
  bool ordered;       /* one group takes the parts in turn */
  Carrier *carrier;   /* unless NULL, it holds the launch for riders to join */
} Map;

/* Sets the width that suits the plan, and seals it. */
bool map_arrange(const Map *map);
/* For an arranged plan with one target. */
bool map_can_carry(const Map *map);
clune_status map_launch(const Map *map);
void map_write_source(const Map *map, Text *text);

#endif
