"""The waves, foam and spray that bodies make, on patches that travel with them."""
