/* Finds where threads may disagree about reaching a barrier. CUDA's hardware lets that pass; OpenCL
 * would give wrong answers. */
#include "cuda/syntax.h"

typedef struct FlowEdge {
  Flow *to;
  struct FlowEdge *next;
} FlowEdge;

void cu_feed(Unit *unit, Flow *from, Flow *to) {
  if (!from || !to || from == to) return;
  FlowEdge *edge = CU_NEW(unit, FlowEdge);
  *edge = (FlowEdge){to, from->edges};
  from->edges = edge;
}

Flow *cu_join(Unit *unit, Flow *a, Flow *b) {
  if (!a || !b || a == b) return a ? a : b;
  Flow *both = CU_NEW(unit, Flow);
  cu_feed(unit, a, both);
  cu_feed(unit, b, both);
  return both;
}

void cu_spread_variance(Unit *unit) {
  Flow *last = unit->file->thread;
  last->varies = true;
  for (const Flow *flow = last; flow; flow = flow->next_reached) {
    for (const FlowEdge *edge = flow->edges; edge; edge = edge->next) {
      if (edge->to->varies) continue;
      edge->to->varies = true;
      last = last->next_reached = edge->to;
    }
  }
}

const Code *cu_meet(Unit *unit, Meeting meeting, const Code *call) {
  Frame *frame = unit->frame;
  meeting.slot = cu_code(unit, "$", call);
  meeting.conditional = frame->conditional > 0;
  if (meeting.conditional) unit->file->masks_branches = false;
  Meeting *kept = memcpy(CU_NEW(unit, Meeting), &meeting, sizeof meeting);
  *(frame->meetings ? &frame->last_meeting->next : &frame->meetings) = kept;
  frame->last_meeting = kept;
  frame->in_lockstep = !meeting.callee;
  cu_feed(unit, frame->control, frame->instance->divergent);
  cu_feed(unit, frame->exited, frame->instance->divergent);
  return meeting.slot;
}

Value cu_test_meetings(Unit *unit, Value condition, Meeting *before, Meeting *const *middle,
                       bool wanted) {
  Frame *frame = unit->frame;
  if (frame->last_meeting == before) return condition;
  Meeting **link = before ? &before->next : &frame->meetings, *test = CU_NEW(unit, Meeting);
  *test =
      (Meeting){condition.at, cu_code(unit, "$", condition.code), .is_test = true, .next = *link};
  cu_push_value(unit, &test->arguments, condition);
  *link = test;
  if (middle && *middle == before) wanted = !wanted;
  for (Meeting *meeting = test->next; meeting; meeting = meeting->next) {
    if (!meeting->test) meeting->wanted = wanted, meeting->test = test;
    if (middle && *middle == meeting) wanted = !wanted;
  }
  condition.code = test->slot;
  return condition;
}
