"""Compiled training kernels, a network per SIMD lane: arrays in, arrays out."""
