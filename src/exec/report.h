/* What matc-info prints: the devices, and what was found of the libraries and compilers. */
#ifndef MATC_EXEC_REPORT_H
#define MATC_EXEC_REPORT_H

#include <matc/device.h>

#include "core/text.h"

/* Text to free, or NULL after an error. A missing part is not an error, but a bad setting is. */
MCI_API char *mci_report(void);

/* For the executors' parts of it: an indented line, and the section for one device. */
void mci_report_line(mci_text *text, const char *label, const char *format, ...) MCI_PRINTF(3, 4);
void mci_report_device(mci_text *text, const mc_device_properties *device);

/* The line for a library that is loaded. `address` is anything in it, and gives its file. */
void mci_report_library(mci_text *text, const char *label, const char *version,
                        const void *address);

#endif
