#include "runtime/hopper.h"

#include <string.h>

bool hopper_amend(const char *ptx, Text *amended) {
  static const char target[] = ".target sm_90";
  const char *rest = strstr(ptx, target);
  if (!rest || !strstr(rest, HOPPER_MARK)) return false;
  rest += strlen(target);
  text_add_bytes(amended, ptx, (size_t)(rest - ptx));
  if (*rest != 'a') text_add(amended, "a");
  for (const char *mark = NULL; (mark = strstr(rest, HOPPER_MARK));
       rest = mark + strlen(HOPPER_MARK))
    text_add_bytes(amended, rest, (size_t)(mark - rest));
  text_add(amended, rest);
  return true;
}
