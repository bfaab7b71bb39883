"""Read recordings, and write tables and exports.

pandas, SciPy and Beautiful Soup are imported inside the functions that use them. Reading a plain CSV file needs
neither of the first two, and they take longer to load than it takes to fit.
"""
