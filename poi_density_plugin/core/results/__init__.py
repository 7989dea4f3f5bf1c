"""The columns of every output, for the toolbox and for Python alike."""
