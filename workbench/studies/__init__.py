"""The data, published values, figures and long calculations that the shipped notebooks use."""
