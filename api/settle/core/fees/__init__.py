"""The fee audit: what a platform took, against what our own contract allows."""
