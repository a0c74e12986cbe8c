"""The FFT family and the cosine transforms, against scipy.fft."""

import numpy as np
import pytest
import scipy.fft
from harness import COMPLEX, REAL, Int, check, mc, raises, sample, variants

NORMS = ("backward", "ortho", "forward")


def same(name, x, s=None, axes=None, **options):
    found = getattr(mc, name)(x, sizes=s, axis=axes, **options)
    sizes = {} if s is None and axes is None else {"s": s, "axes": axes}
    check(found, getattr(scipy.fft, name)(x, **sizes, **options))


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
def test_norms(name):
    for norm in NORMS:
        for n in (1, 7, 64, 263):
            x = sample(np.float64, 3, 64)
            check(getattr(mc, name)(x, n=n, norm=norm), getattr(scipy.fft, name)(x, n, norm=norm))


def test_batches_of_short_real_rows():
    for n in (32, 64, 128, 256):
        for x in (
            sample(np.float32, 2, 41, n + 2)[:, 1:, :n],
            sample(np.float32, 41, n + 1)[:, :n],
        ):
            check(mc.rfft(x), scipy.fft.rfft(x))


def test_large_batches_of_columns():
    x = sample(np.float32, 2, 130, 263)
    check(mc.irfft(mc.rfft(x, n=140, axis=1), axis=1), np.pad(x, ((0, 0), (0, 10), (0, 0))))


@variants()
def test_two_axes(variant):
    x = variant.sample(7, 12)
    real = ["rfft2"] if variant.dtype in REAL else []
    for name in ["fft2", "ifft2", "irfft2", *real]:
        same(name, x, norm="ortho")
    same("irfft2", x, s=(9, 11), axes=(-1, -2), norm="forward")


def test_several_axes():
    x = sample(np.float64, 5, 6, 7)
    for name in ("fftn", "ifftn", "rfftn", "irfftn"):
        same(name, x)
        same(name, x, s=(8, -1))
        same(name, x, axes=(2, 0))
    same("fftn", sample(np.int32, 1, 6, 1))
    check(mc.fftn(x, axis=()), x.astype(np.complex128))
    assert mc.fft2(sample(np.float16, 0, 5, 6)).numpy().dtype == np.complex64


@variants((np.int32, np.complex64))
def test_shifts(variant):
    for shape in ((7, 12), (1, 0), (1, 7)):
        x = variant.sample(*shape)
        check(mc.fftshift(x), scipy.fft.fftshift(x))
        check(mc.ifftshift(x, Int(-2)), scipy.fft.ifftshift(x, -2))


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_cosine_types(kind):
    for n in (1, 2, 7, 64, 263)[kind == 1 :]:
        x = sample(np.float64, n)
        for norm in NORMS:
            check(mc.dct(x, type=kind, norm=norm), scipy.fft.dct(x, kind, norm=norm))
            check(mc.idct(x, type=kind, norm=norm), scipy.fft.idct(x, kind, norm=norm))


@variants((np.int32, np.float32, COMPLEX[0], np.float16))
def test_cosine_layouts(variant):
    x = variant.sample(9, 6)
    check(mc.dct(x, n=12, axis=-2), scipy.fft.dct(x, n=12, axis=-2))
    check(mc.idct(x, n=5), scipy.fft.idct(x, n=5))


def test_next_fast_len():
    for target in (*range(200), 65551, 10**12 + 1):
        assert mc.next_fast_len(target) == scipy.fft.next_fast_len(target, real=True)
    with raises(mc.ERROR_SHAPE, "at least 1"):
        mc.next_fast_len(-1)


def test_errors():
    x = sample(np.float64, 5, 6)
    with raises(mc.ERROR_OPTION, "1 sizes for 2 axes"):
        mc.fft2(x, sizes=(4,))
    with raises(mc.ERROR_AXIS, "axis"):
        mc.fftn(x, axis=(0, 0))
    with raises(mc.ERROR_AXIS, "axis"):
        mc.fft2(x[0])
    with raises(mc.ERROR_SHAPE, "at least 1"):
        mc.dct(x[:, :0])
    with raises(mc.ERROR_DTYPE, "real signal"):
        mc.rfftn(x * 1j)
    with raises(mc.ERROR_OPTION, "from 1 to 4"):
        mc.dct(x, type=5)
    with raises(mc.ERROR_SHAPE, "at least 2"):
        mc.dct(x[:, :1], type=1)
