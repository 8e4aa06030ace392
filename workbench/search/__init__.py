"""The searches that families are built from: depth first, and level by level."""
