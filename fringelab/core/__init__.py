"""What runs a search loop as plain Python. It needs only networkx and NumPy.

docs/development.md gives the order in which to read these files.
"""
