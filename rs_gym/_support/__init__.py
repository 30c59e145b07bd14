"""Plumbing that the packages share. None of it is public."""

from rs_gym._support.arrays import Bools, Floats, Ints, Keys
from rs_gym._support.compiling import batch_kernel, inlined, kernel

__all__ = ["Bools", "Floats", "Ints", "Keys", "batch_kernel", "inlined", "kernel"]
