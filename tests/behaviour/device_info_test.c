/* mc_device_info as a C program calls it. */
#include <string.h>

#include "support/scenario.h"

SCENARIO(DeviceInfo, IsAMacroAndAPlainFunction) {
  const mc_device_properties by_macro = mc_device_info(exec), plain = (mc_device_info)(exec);
  CHECK(by_macro.status == MC_OK && by_macro.kind == exec.kind);
  CHECK(memcmp(&by_macro, &plain, sizeof plain) == 0);
  CHECK(sizeof plain == 512);
  if (exec.kind == MC_EXEC_CUDA) CHECK(strcmp(mc_device_info(0).name, plain.name) == 0);
}

SCENARIO(DeviceInfo, AnUnusableExecutorIsAnErrorAtTheUsersLine) {
  mc_device_properties info;
  CHECK_FAILS(info = mc_device_info(mc_host_threads(-2)), VALUE, "mc_device_info");
  CHECK(info.status == MC_ERROR_VALUE && !info.kind && !info.features && !info.name[0]);
  CHECK_FAILS(mc_device_info((mc_exec){0}), VALUE, "not from mc_host");
}
