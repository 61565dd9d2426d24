"""The search loops, one file for each family, and what runs them."""
