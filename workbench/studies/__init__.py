"""What the shipped notebooks compute, so that they hold no algorithm of their own."""
