"""What the stages share: running a job, seeds, timing, and the layout of the files."""
