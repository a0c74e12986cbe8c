/* What the host executor says about itself. mci_backend says what these do. */
#ifndef MATC_EXEC_HOST_INFO_H
#define MATC_EXEC_HOST_INFO_H

#include "exec/backend.h"

mc_status mci_host_properties(mci_device *device, mc_device_properties *properties);
mc_status mci_host_report(mci_text *text);

#endif
