"""From layers and services to arrays."""
