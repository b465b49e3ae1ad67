"""What a .blend stores about a water."""
