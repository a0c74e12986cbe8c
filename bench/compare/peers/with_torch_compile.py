"""torch.compile, with its default back end and the sizes baked in."""

import warnings
from collections.abc import Callable, Iterator

import torch

from formulas import Array, Formulas
from peers import THREADS, Call

torch.set_num_threads(THREADS)
_INFERENCE = torch.inference_mode()
_INFERENCE.__enter__()  # for the life of the process
warnings.filterwarnings("ignore", "Torchinductor does not support code generation for complex")


def compile_formula(formula: str) -> Callable[..., Array]:
    compute = getattr(Formulas(torch, torch.erf, torch.permute), formula)

    def row_major(*tensors: Array) -> Array:
        # PyTorch would otherwise answer a permutation with permuted strides, and move nothing.
        return compute(*tensors).contiguous()

    torch.compiler.reset()
    compiled: Callable[..., Array] = torch.compile(row_major, fullgraph=True, dynamic=False)
    return compiled


def calls(formula: str, inputs: list[Array], out: Array) -> Iterator[Call]:
    yield Call(compile_formula(formula), tuple(torch.from_numpy(x) for x in inputs))
