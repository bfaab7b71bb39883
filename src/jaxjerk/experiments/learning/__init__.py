"""The study that learns the skew and the misfit of a set of trials, by maximising their evidence."""
