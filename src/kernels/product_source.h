/* Where cuda/scaling.h finds the product that alpha multiplies. */
#ifndef MATC_KERNELS_PRODUCT_SOURCE_H
#define MATC_KERNELS_PRODUCT_SOURCE_H

typedef enum {
  MCI_NO_PRODUCT,      /* cuBLAS will add it. */
  MCI_STORED_PRODUCT,  /* cuBLAS has left it in the result's place. */
  MCI_COMPUTED_PRODUCT /* The addend is in that place, so the kernel adds up the terms. */
} mci_product_source;

#endif
