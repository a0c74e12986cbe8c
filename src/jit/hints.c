#include "jit/compiler.h"

void mci_apply_hints(mci_compiler *compiler) { (void)compiler; }
