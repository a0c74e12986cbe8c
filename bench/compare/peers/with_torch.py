"""PyTorch in eager mode."""

from collections.abc import Iterator

import torch

from formulas import CONTRACTIONS, Array, contraction
from peers import THREADS, Call
from peers.in_place import InPlace
from signals import Signals

torch.set_num_threads(THREADS)
_INFERENCE = torch.inference_mode()
_INFERENCE.__enter__()  # for the life of the process


class WithTorch(InPlace):
    """Where PyTorch has one operator for what takes NumPy two."""

    def quickstart(self, a: Array, b: Array, out: Array) -> None:
        torch.abs(a, out=out).addcmul_(a, a).add_(b, alpha=0.5)

    def fft_filter(self, a: Array, h: Array, out: Array) -> Array:
        # With out=, PyTorch's FFT computes into a temporary and copies it.
        return torch.fft.ifft(torch.fft.fft(a).mul_(h))

    def fft_rows(self, x: Array, out: Array) -> Array:
        return torch.fft.fft(x)

    def fft_columns(self, x: Array, out: Array) -> Array:
        return torch.fft.fft(x, dim=0)

    def affine(self, x: Array, scale: Array, shift: Array, out: Array) -> None:
        torch.addcmul(shift, x, scale, out=out)

    def row_dot(self, a: Array, b: Array, out: Array) -> None:
        torch.linalg.vecdot(a, b, out=out)

    def mix(self, a: Array, b: Array, out: Array) -> None:
        torch.add(b, a, alpha=3, out=out).bitwise_xor_(a >> 2)

    def normalize(self, x: Array, out: Array) -> None:
        torch.div(x, torch.linalg.vector_norm(x, dim=1, keepdim=True), out=out)

    def sin_cos_tanh(self, a: Array, b: Array, out: Array) -> None:
        torch.tanh(a, out=out).addcmul_(torch.sin(a), torch.cos(b))


class TorchSignals(Signals):
    library = torch

    def frames(self, x: Array, length: int, hop: int) -> Array:
        return x.unfold(0, length, hop)

    def power(self, z: Array) -> Array:
        return (z.real * z.real).addcmul_(z.imag, z.imag)


def calls(formula: str, inputs: list[Array], out: Array) -> Iterator[Call]:
    if hasattr(TorchSignals, formula):
        yield Call(getattr(TorchSignals(), formula), tuple(map(torch.from_numpy, inputs)))
        return
    if formula in CONTRACTIONS:
        yield Call(contraction(torch, CONTRACTIONS[formula]), tuple(map(torch.from_numpy, inputs)))
        return
    function = getattr(WithTorch(torch, torch.special.ndtr), formula)
    yield Call(function, tuple(torch.from_numpy(x) for x in (*inputs, out)))
