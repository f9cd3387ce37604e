"""The document stage: a table of all the pairs in a window, which scores them at any distance."""
