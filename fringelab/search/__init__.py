"""The algorithms, one file for each family. They are written in the steps of `fringelab.kit`."""
