/* FFTs on the host: each problem gets one of the methods in fft_methods.h. */
#ifndef MATC_EXEC_HOST_FFT_H
#define MATC_EXEC_HOST_FFT_H

#include "exec/backend.h"

bool mci_host_takes_fft(const mci_fft *fft);
mc_status mci_host_plan_fft(mci_device *device, const mci_fft *fft, mci_fft_plan **plan);
mc_status mci_host_fft(const mci_executor *executor, mci_fft_plan *plan, void *input, void *output,
                       void *scratch);

#endif
