"""What is compared on a GPU: the workloads with their targets, and the peers.

workloads.c defines the inputs and matc's side of each workload, under the same names.
"""

from dataclasses import dataclass

from catalogue import Peer
from formulas import CONTRACTIONS

COPY = "copy"  # Its bare call is the copy that bandwidths are measured against.
SMALL_RUN = "quickstart_16"  # It is the CPU's time that is measured.


@dataclass(frozen=True)
class Workload:
    name: str
    expression: str
    formula: str = ""  # the function that computes it for the peers, if they take part
    copy_share: float | None = None  # the least share of the copy's bandwidth
    bare_factor: float | None = None  # the most time, over that of the bare calls


PEERS = (
    Peer("CuPy", "with_cupy"),
    Peer("torch.compile", "with_torch_compile"),
    Peer("JAX", "with_jax"),
)

_QUICKSTART = "a*a + b/2.0 + abs(a)"

WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload(COPY, "x"),
        Workload(SMALL_RUN, _QUICKSTART, bare_factor=2),
        Workload("quickstart", _QUICKSTART, "quickstart", copy_share=0.95),
        Workload("blackscholes", "the price of a call option", "blackscholes", copy_share=0.9),
        Workload("softmax", "exp(x - rowmax) / rowsum", "softmax", copy_share=0.9),
        Workload("layernorm", "(x - mean) / sqrt(var + eps) by rows", "layernorm", copy_share=0.9),
        Workload("sum", "sum(x)", "sum_all", copy_share=0.95),
        Workload("colsum_sqdiff", "sum((a-b) * (a-b), 0)", "colsum_sqdiff", copy_share=0.85),
        Workload("transpose_add", "a + transpose(b)", "transpose_add", copy_share=0.85),
        Workload("stencil", "the mean of four shifted slices", "stencil", copy_share=0.85),
        Workload("fft", "fft(x)", "fft_rows", bare_factor=1.03),
        Workload("fft_filter", "ifft(fft(a) * h)", "fft_filter"),
        Workload("resample", "1000 to 1, by rfft, slice and irfft", "resample", bare_factor=1.03),
        Workload("matmul_plain", "matmul(a, b)", "matrix_product", bare_factor=1.03),
        Workload("matmul", "matmul(b + 2, d)", "matmul"),
        Workload("nearest", "the least squared distance to a centre", "nearest"),
        *(Workload(name, subscripts, name) for name, subscripts in CONTRACTIONS.items()),
        Workload("sort", "sort(x)", "sort"),
        Workload("cumsum", "cumsum(x)", "cumsum"),
        Workload("lfilter", "a second-order recursive filter", "lfilter"),
    )
}
