"""What is compared: the workloads with their targets, and the peers.

workloads.c defines the inputs and matc's side of each workload, under the same names.
"""

from dataclasses import dataclass
from enum import Enum

from formulas import CONTRACTIONS

GEOMETRIC_MEAN_TARGET = 1.5


class Group(Enum):
    MAIN = "Main workloads"  # the ones in the geometric mean
    SMALL = "Small run"
    OTHER = "Other expressions"
    CONTRACTIONS = "Contractions"
    SIGNALS = "Signals and order"


@dataclass(frozen=True)
class Workload:
    name: str
    formula: str  # the name of the function that computes it, for every peer
    expression: str
    target: float = 1.0  # for the fastest peer's time over matc's
    group: Group = Group.OTHER
    peer_tolerance: float | None = None  # in place of the usual one, to which matc is still held


@dataclass(frozen=True)
class Peer:
    title: str
    module: str  # in peers/


PEERS = (
    Peer("NumPy", "with_numpy"),
    Peer("numexpr", "with_numexpr"),
    Peer("Numba", "with_numba"),
    Peer("JAX", "with_jax"),
    Peer("PyTorch", "with_torch"),
    Peer("torch.compile", "with_torch_compile"),
)

_QUICKSTART = "a*a + b/2.0 + abs(a)"

_MAIN = (
    ("quickstart_16k", "quickstart", _QUICKSTART, 1.0),
    ("quickstart_16m", "quickstart", _QUICKSTART, 0.95),
    ("blackscholes", "blackscholes", "the price of a call option", 1.6),
    ("softmax", "softmax", "exp(x - rowmax) / rowsum", 1.3),
    ("layernorm", "layernorm", "(x - mean) / sqrt(var + eps) by rows", 1.2),
    ("sum_100x4", "sum_all", "sum(x)", 0.9),
    ("colsum_sqdiff", "colsum_sqdiff", "sum((a-b) * (a-b), 0)", 1.0),
    ("nearest", "nearest", "the least squared distance to a centre", 8.0),
    ("transpose_add", "transpose_add", "a + transpose(b)", 2.5),
    ("stencil", "stencil", "the mean of four shifted slices", 1.1),
    ("fft_filter", "fft_filter", "ifft(fft(a) * h)", 1.5),
    ("matmul", "matmul", "matmul(b + 2, d)", 0.95),
)

_OTHER = (
    ("odd_affine", "affine", "x*scale + shift"),
    ("odd_row_dot", "row_dot", "sum(a*b, 1)"),
    ("exp_log_f64", "exp_log", "exp(a) * log(b)"),
    ("softmax_f64", "softmax", "exp(x - rowmax) / rowsum"),
    ("multiply_c64", "multiply", "a * b"),
    ("abs_c64", "magnitude", "abs(a)"),
    ("mix_i32", "mix", "(a*3 + b) ^ (a >> 2)"),
    ("average_u8", "average", "(a & b) + ((a ^ b) >> 1)"),
    ("normalize_nx3", "normalize", "x / sqrt(sum(x*x, 1))"),
    ("add_nx3", "add", "x + offset"),
    ("sum_nx4", "sum_rows", "sum(x, 1)"),
    ("every_other", "every_other", "x[0::2] * x[1::2]"),
    ("permute_3d", "permute", "permute(x, (2, 0, 1)) * 2"),
    ("argmin_rows", "argmin_rows", "argmin(x, 1)"),
    ("sin_cos_tanh", "sin_cos_tanh", "sin(a) * cos(b) + tanh(a)"),
    ("fft_long", "fft_rows", "fft(x)"),
    ("fft_columns", "fft_columns", "fft(x) along axis 0"),
    ("matmul_4x4", "matrix_product", "matmul(a, b)"),
)

_SIGNALS = (
    ("radar", "radar", "pulse compression, canceller, Doppler FFT and CFAR", 1.5),
    ("spectrogram", "spectrogram", "spectrogram(x)", 1.5),
    ("resample", "resample_by_three_quarters", "resample(x, 3 * n / 4)", 0.9),
    ("convolve", "convolve", "convolve(x, taps)", 0.9),
    ("sort", "sort", "sort(x)", 0.9),
)

WORKLOADS = {
    workload.name: workload
    for workload in (
        *(Workload(*row, Group.MAIN) for row in _MAIN),
        Workload("quickstart_16", "quickstart", _QUICKSTART, group=Group.SMALL),
        *(Workload(*row) for row in _OTHER),
        *(
            Workload(name, name, text, group=Group.CONTRACTIONS)
            for name, text in CONTRACTIONS.items()
        ),
        *(Workload(*row, Group.SIGNALS) for row in _SIGNALS),
        # A plain running sum in f32 drifts, and should set the bar all the same.
        Workload("cumsum", "cumsum", "cumsum(x)", 0.9, Group.SIGNALS, peer_tolerance=1e-2),
    )
}
