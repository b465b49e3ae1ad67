"""Serial routines that run on the CPU only."""
