"""What every other folder of the simulation uses."""
