"""What runs a search loop, compiled or interpreted, and what it returns."""
