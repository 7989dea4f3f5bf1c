"""The methods that sum marks on a grid."""
