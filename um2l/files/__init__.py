"""Tables and HDF5 files."""
