"""The time of each row: stamps and their units, timecodes, frame counters, and rows out of order."""
