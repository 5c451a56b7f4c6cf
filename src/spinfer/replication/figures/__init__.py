"""One function for each kind of figure. They read tables and compute no science."""
