"""Runs a program through libmatc's interface for other languages."""

import ctypes
from ctypes import c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any

import dtypes
import numpy as np
from dtypes import Array, Shape
from program import Buffer, Node, Program, Tensor, dense_strides, tensors_of, walk


class Failure(Exception):
    """matc did something other than what the model says."""


class List(ctypes.Structure):
    _fields_ = (("rank", c_int), ("dim", c_int64 * 16))


class Option(ctypes.Structure):
    _fields_ = (
        ("key", c_int32),
        ("reserved", c_int32),
        ("integer", c_int64),
        ("real", c_double * 2),
        ("list", List),
        ("operands", c_uint64 * 2),
        ("pointer", c_void_p),
    )


class Executor(ctypes.Structure):
    _fields_ = (
        ("kind", c_int32),
        ("threads", c_int32),
        ("stream", c_void_p),
        ("reserved", c_uint64 * 2),
    )


class Counters(ctypes.Structure):
    _fields_ = (
        *((name, c_uint64) for name in "kernels interpreted library_calls compilations".split()),
        *((name, c_uint64) for name in "temporary_bytes bytes_transferred live_tensors".split()),
        ("others", c_uint64 * 17),
    )


# A struct of one integer is passed as that integer is.
Handle = c_uint64
Handler = ctypes.CFUNCTYPE(None, c_int, c_char_p, c_void_p)
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "mc_bool": (Handle, c_bool),
    "mc_int": (Handle, c_int64),
    "mc_uint": (Handle, c_uint64),
    "mc_float": (Handle, c_double),
    "mc_complex_float": (Handle, c_double, c_double),
    "mc_call": (Handle, c_char_p, c_char_p, c_void_p, c_size_t, c_void_p, c_size_t),
    "mc_new": (Handle, c_int, List, c_void_p, c_size_t),
    "mc_wrap": (Handle, c_void_p, c_bool, c_int, List, c_void_p, c_size_t),
    "mc_temp": (Handle, Handle),
    "mc_scope_begin": (Handle,),
    "mc_scope_end": (c_int, Handle),
    "mc_status_of": (c_int, Handle),
    "mc_dtype_of": (c_int, Handle),
    "mc_shape_of": (List, Handle),
    "mc_read": (c_int, Handle, c_void_p, c_size_t),
    "mc_write": (c_int, Handle, c_void_p, c_size_t),
    "mc_run_all_n": (c_int, Executor, c_void_p, c_size_t),
    "mc_plan_create": (c_void_p, Executor, Handle, c_void_p, c_size_t),
    "mc_plan_run": (c_int, c_void_p),
    "mc_plan_free": (c_int, c_void_p),
    "mc_sync": (c_int, Executor),
    "mc_host": (Executor,),
    "mc_cuda": (Executor, c_void_p),
    "mc_last_error": (c_char_p,),
    "mc_on_error": (None, Handler, c_void_p),
    "mc_stats": (Counters,),
}
POSITIONAL_KEYS = {int: 1, tuple: 2, str: 3}
NAMED_KEYS = {"axis": 4, "keepdims": 5, "n": 6, "step": 8, "strides": 9, "fixed_shape": 10}
NAMED_KEYS |= {"normal": 15, "range": 16, "seed": 17, "substream": 18, "workspace_minimum": 39}
NAMED_KEYS |= {"combine": 35}

GUARD_BYTES = 256
GUARD_VALUE = 0xA5
ALIGNMENT = 64


def to_list(items: Shape) -> List:
    return List(len(items), items)


def to_option(key: int, value: Any) -> Option:
    if key == NAMED_KEYS["range"]:
        return Option(key, real=value)
    if isinstance(value, tuple):
        return Option(key, list=to_list(value))
    return Option(key, integer=dtypes.NAMES.index(value) if isinstance(value, str) else value)


def to_options(arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, int]:
    options = [to_option(POSITIONAL_KEYS[type(value)], value) for value in arguments]
    options += [to_option(NAMED_KEYS[name], value) for name, value in named.items()]
    return (Option * len(options))(*options), len(options)


class GuardedMemory:
    """Aligned, so that a seed gives the same alignments on every run."""

    def __init__(self, contents: Array) -> None:
        self.block = np.full(contents.nbytes + 2 * GUARD_BYTES + ALIGNMENT, GUARD_VALUE, np.uint8)
        self.start = GUARD_BYTES + -self.block.ctypes.data % ALIGNMENT
        self.end = self.start + contents.nbytes
        self.address = self.block.ctypes.data + self.start
        self.cells = self.block[self.start : self.end].view(contents.dtype)
        self.cells[:] = contents

    def guards_are_intact(self) -> bool:
        sides = (self.block[: self.start], self.block[self.end :])
        return all((side == GUARD_VALUE).all() for side in sides)


class Library:
    def __init__(self, path: str, on_device: bool, plans: bool) -> None:
        self.on_device, self.plans = on_device, plans
        self.api = ctypes.CDLL(path)
        for name, (result, *parameters) in SIGNATURES.items():
            getattr(self.api, name).restype = result
            getattr(self.api, name).argtypes = parameters
        self.quiet_handler = Handler(lambda status, message, context: None)
        self.api.mc_on_error(self.quiet_handler, None)
        self.executor = self.api.mc_cuda(None) if on_device else self.api.mc_host()

    def counters(self) -> Counters:
        counters: Counters = self.api.mc_stats()
        return counters

    def check(self, status: int) -> None:
        if status != 0:
            raise Failure(f"error {status}: {self.api.mc_last_error().decode()}")

    def synchronize(self) -> None:
        self.check(self.api.mc_sync(self.executor))

    def make_tensor(self, tensor: Tensor, memory: GuardedMemory) -> int:
        head = dtypes.NAMES.index(tensor.dtype), to_list(tensor.shape)
        options: dict[str, Any] = {"fixed_shape": True} if tensor.fixed_shape else {}
        if tensor.buffer.owned:
            handle = self.api.mc_new(*head, *to_options((), options))
            count = tensor.buffer.length // tensor.cells_per_element
            # A tensor that was never written has no memory yet, and must read as zeros.
            if memory.cells.view(np.uint8).any():
                self.check(self.api.mc_write(handle, memory.address, count))
        else:
            if tensor.strides != dense_strides(tensor.shape):
                options["strides"] = tensor.strides
            offset = tensor.offset * tensor.cells_per_element * memory.cells.itemsize
            handle = self.api.mc_wrap(
                memory.address + offset, False, *head, *to_options((), options)
            )
        self.check(self.api.mc_status_of(handle))
        return int(self.api.mc_temp(handle))

    def make_scalar(self, node: Node) -> int:
        (value,) = node.arguments
        if node.dtype == "c128":
            return int(self.api.mc_complex_float(value.real, value.imag))
        name = {"bool": "mc_bool", "i64": "mc_int", "u64": "mc_uint", "f64": "mc_float"}[node.dtype]
        return int(getattr(self.api, name)(value))

    def make_call(self, node: Node, operands: list[int]) -> int:
        handle: int = self.api.mc_call(
            None,
            node.name.encode(),
            (Handle * len(operands))(*operands),
            len(operands),
            *to_options(node.arguments, node.options),
        )
        self.check(self.api.mc_status_of(handle))
        if node.dtype != "statement":
            shape = self.api.mc_shape_of(handle)
            found = dtypes.NAMES[self.api.mc_dtype_of(handle)], tuple(shape.dim[: shape.rank])
            if found != (node.dtype, node.shape):
                raise Failure(f"{node.name} gives {found}, not {(node.dtype, node.shape)}")
        return handle

    def run_as_plan(self, statement: Handle, runs: int) -> None:
        options = to_options((), {"workspace_minimum": True})
        plan = self.api.mc_plan_create(self.executor, statement, *options)
        try:
            self.check(0 if plan else -1)
            for _ in range(runs):
                self.check(self.api.mc_plan_run(plan))
        finally:
            self.api.mc_plan_free(plan)

    def execute(self, program: Program, memory: dict[Buffer, GuardedMemory]) -> None:
        tensors = {
            tensor: self.make_tensor(tensor, memory[tensor.buffer])
            for tensor in tensors_of(program.statement)
        }
        handles: dict[Node, int] = {}
        for node in walk(program.statement):
            if node.name == "tensor":
                handles[node] = tensors[node.arguments[0]]
            elif node.weak:
                handles[node] = self.make_scalar(node)
            else:
                handles[node] = self.make_call(node, [handles[each] for each in node.operands])
        statement = Handle(handles[program.statement])
        # A plan for a device does not take wrapped memory.
        if self.plans and (not self.on_device or all(each.buffer.owned for each in tensors)):
            self.run_as_plan(statement, program.runs)
        else:
            for _ in range(program.runs):
                self.check(self.api.mc_run_all_n(self.executor, ctypes.byref(statement), 1))
        for tensor, handle in tensors.items():
            if tensor.buffer.owned:
                count = tensor.buffer.length // tensor.cells_per_element
                self.check(self.api.mc_read(handle, memory[tensor.buffer].address, count))
        self.synchronize()

    def run(self, program: Program, initial: dict[Buffer, Array]) -> dict[Buffer, Array]:
        """What each buffer holds afterwards."""
        memory = {
            buffer: GuardedMemory(dtypes.encode(data, buffer.dtype))
            for buffer, data in initial.items()
        }
        scope = self.api.mc_scope_begin()
        try:
            self.execute(program, memory)
        finally:
            self.api.mc_scope_end(scope)
        if not all(each.guards_are_intact() for each in memory.values()):
            raise Failure("the guard bytes round a buffer were overwritten")
        if self.counters().live_tensors:
            raise Failure("tensors outlived their scope")
        return {buffer: dtypes.decode(each.cells, buffer.dtype) for buffer, each in memory.items()}
