"""One module for each command, named after it. Whatever is slow to import is imported when the command runs."""
