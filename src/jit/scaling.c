#include "jit/compiler.h"

void mci_fold_into_products(mci_compiler *compiler) { (void)compiler; }
