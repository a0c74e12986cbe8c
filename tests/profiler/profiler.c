/* A profiler that prints NVTX's ranges. NVTX loads it when NVTX_INJECTION64_PATH names it. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static nvtxDomainHandle_t create_domain(const char *name) { return (nvtxDomainHandle_t)name; }

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *range) {
  const int readable =
      range->size == sizeof *range && range->messageType == NVTX_MESSAGE_TYPE_ASCII;
  fprintf(stderr, "push %s: %s\n", (const char *)domain, readable ? range->message.ascii : "?");
  return 0;
}

static int pop(nvtxDomainHandle_t domain) {
  fprintf(stderr, "pop %s\n", (const char *)domain);
  return 0;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  const NvtxExportTableCallbacks *callbacks = export_table(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable table;
  unsigned size;
  if (!callbacks || !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size))
    return 0;
  *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
  *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
  return 1;
}
