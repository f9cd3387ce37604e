"""Writing safely: aside first, one command at a time, and never over a file of the user's."""
