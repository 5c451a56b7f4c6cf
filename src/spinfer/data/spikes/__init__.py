"""Files of spike times, to trains or to bins."""
