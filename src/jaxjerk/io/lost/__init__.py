"""Find the samples that a tracker lost, by its scores, states and placeholders."""
