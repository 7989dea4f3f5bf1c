"""From a field sheet as it was typed to one true bearing a row, sorted into fixes."""
