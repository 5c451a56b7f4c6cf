"""The report and its short copy for the repository: tables and pictures into templates."""
