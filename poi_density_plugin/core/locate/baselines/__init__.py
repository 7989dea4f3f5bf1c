"""The methods that cluster cameras or crossings: the paper's rivals."""
