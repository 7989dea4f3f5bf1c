"""What every algorithm is built on."""
