"""The maths, written once, and the CPU and CUDA ways of running it."""
